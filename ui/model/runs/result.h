// Holds a run or a preview, finished or on its way, with its estimates and the words that describe it to the user.
#pragma once

#include <QStringList>
#include <map>
#include <set>

#include "ui/model/document/document.h"
#include "ui/model/runs/watcher.h"

namespace parfocal::ui {

/// Layers are named by number. Runs count from 1.
constexpr int kRawLayer = 0, kPreviewLayer = -1;

struct FittedPsf {
    PsfPortrait ideal, fitted;
    QString words;
    PsfParameters parameters;
};

/// Pictures the PSFs that a run has fitted. It takes a moment, so it belongs on the run's own thread.
std::map<Index, FittedPsf> picture_fits(const Job& job, const Record& record);

struct Result {
    int id = 0;
    Job job;
    Document::Recipe recipe;
    Layer latest;
    std::map<Index, Layer> kept;                          ///< These are earlier estimates, by iteration.
    std::optional<Index> scrubbed;                        ///< If set, this kept iteration is shown.
    std::map<VolumeId, std::map<Index, double>> changes;  ///< Each volume has a value for each iteration.
    Layer trust, residual;                                ///< They are empty unless the result was checked.
    bool stopped = false;
    bool resumed = false;  ///< If set, its job is that of an interrupted or a saved run, and `recipe` did not make it.
    Glimpse last_seen;
    std::filesystem::path file;           ///< It is set if the result is written straight to the disk.
    std::shared_ptr<const Source> image;  ///< It is null until it has finished.
    Record record;
    std::map<Index, FittedPsf> fitted;  ///< It has an entry for each channel of the image whose PSF was fitted.
    std::set<Index> saved;              ///< These iterations have been saved.

    bool finished() const { return image != nullptr; }
    /// Returns the number of iterations of the volume that got the most.
    Index iterations() const;
    Index shown_iteration() const { return scrubbed.value_or(iterations()); }
    /// Returns the iteration that a finished result shows of a volume of the image, or zero if that was not
    /// deconvolved.
    Index shown_iteration(const VolumeId& volume) const;
    const Layer& shown() const { return scrubbed ? kept.at(*scrubbed) : latest; }
    std::uint64_t kept_bytes() const;
    /// Returns a finished result's record of a volume of the image, or null if that is no part of the result.
    const Record::Solved* solved(const VolumeId& volume) const;
    /// Tells whether it would have come out otherwise with that size entered.
    bool depends_on_voxel_size(const VoxelSize& entered) const;
    void see(const Glimpse& glimpse);

    /// Returns a name such as "Run 2".
    QString name() const;
    /// Returns "Run 2", or while an earlier iteration is shown "Run 2 at iteration 5".
    QString shown_name() const;
    /// Gives the count and whatever else is not the default, as in "20 iterations, regularization 0.002".
    QString summary() const;
};

/// Lists the job's PSF files without their folders, or gives "modelled" if there is none.
QString psf_names(const Job& job);

/// Lists the steps, as in "Flat field (flat.tif) and Shift".
QString step_names(const std::vector<FilterStep>& steps);

/// Lists each setting that is not at its default, as "label value".
QStringList changed_settings(const Settings& settings, const std::function<bool(const Setting&)>& counts);

}  // namespace parfocal::ui
