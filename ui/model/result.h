#pragma once

#include <QStringList>
#include <map>

#include "ui/model/watcher.h"

namespace parfocal::ui {

/// Layers are named by number. Runs count from 1.
constexpr int kRawLayer = 0, kPreviewLayer = -1;

/// A run or a preview, finished or on its way.
struct Result {
    int id = 0;
    Job job;
    Layer latest;
    std::map<Index, Layer> kept;                          ///< Earlier estimates, by iteration.
    std::optional<Index> scrubbed;                        ///< The one of them that is shown.
    std::map<VolumeId, std::map<Index, double>> changes;  ///< By iteration.
    Glimpse last_seen;
    std::shared_ptr<const Image> image;  ///< Null until it has finished.
    Record record;
    bool saved = false;

    bool finished() const { return image != nullptr; }
    /// That were done: fewer than its settings say if it was stopped.
    Index iterations() const { return finished() ? record.volumes.front().iterations : last_seen.iteration; }
    Index shown_iteration() const { return scrubbed.value_or(iterations()); }
    const Layer& shown() const { return scrubbed ? kept.at(*scrubbed) : latest; }
    std::uint64_t kept_bytes() const;
    void see(const Glimpse& glimpse);

    /// "Run 2"
    QString name() const;
    /// "20 iterations, regularization 0.002": its count, and whatever else is not the default.
    QString summary() const;
};

/// Each setting that is not at its default, as "label value".
QStringList changed_settings(const Settings& settings, const std::function<bool(const Setting&)>& counts);

}  // namespace parfocal::ui
