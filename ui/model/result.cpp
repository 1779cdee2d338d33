#include "ui/model/result.h"

#include <QStringList>
#include <algorithm>

#include "ui/model/words.h"

namespace parfocal::ui {

std::uint64_t Result::kept_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [iteration, layer] : kept) bytes += layer.volumes.size() * voxels(layer.box.shape) * sizeof(float);
    return bytes;
}

Index Result::shown_iteration(const VolumeId& volume) const {
    const Selection part = job.selection();
    const auto place = [](const std::vector<Index>& all, Index one) {
        return std::ranges::lower_bound(all, one) - all.begin();
    };
    if (!latest.find(volume)) return 0;
    const Index number = image->info().number({place(part.times, volume.t), place(part.channels, volume.c)});
    return std::min(record.volumes.at(number).iterations, shown_iteration());
}

void Result::see(const Glimpse& glimpse) {
    last_seen = glimpse;
    last_seen.estimate.reset();
    if (glimpse.change) changes[glimpse.id][glimpse.iteration] = *glimpse.change;
    if (glimpse.estimate) latest.volumes[glimpse.id] = glimpse.estimate;
    if (!glimpse.keep) return;
    Layer& layer = kept[glimpse.iteration];
    layer.box = latest.box;
    layer.volumes[glimpse.id] = glimpse.estimate;
}

QString Result::name() const { return id == kPreviewLayer ? "Preview" : QString("Run %1").arg(id); }

QString Result::shown_name() const {
    return scrubbed ? QString("%1 at iteration %2").arg(name()).arg(*scrubbed) : name();
}

QString Result::summary() const {
    const Index wanted = job.settings.iterations;
    const bool stopped = finished() && record.volumes.back().iterations < wanted;
    QStringList parts{counted(finished() ? iterations() : wanted, "iteration") + (stopped ? " (stopped)" : "")};
    parts << changed_settings(job.settings, [this](const Setting& setting) {
        // A preview's box and device are not the user's settings.
        return setting.name != "iterations" && (id != kPreviewLayer || (!setting.of_image && setting.name != "device"));
    });
    if (job.mask) parts << "mask " + file_name(job.mask->info().name);
    return parts.join(", ");
}

QString psf_names(const Job& job) {
    QStringList names;
    for (const auto& psf : job.psfs) names << file_name(psf->info().name);
    return names.join(", ");
}

QStringList changed_settings(const Settings& settings, const std::function<bool(const Setting&)>& counts) {
    QStringList parts;
    for (const Setting& setting : all_settings()) {
        const std::string value = setting.format(settings);
        if (!counts(setting) || value == setting.format({})) continue;
        const auto choice = std::ranges::find(setting.choices, value, &Setting::Choice::value);
        QString part = qt(setting.label);
        part[0] = part[0].toLower();
        if (choice != setting.choices.end()) {
            part += ' ' + qt(choice->label);
        } else if (setting.type != Setting::Type::Flag) {
            part += ' ' + (setting.max > 0 && !setting.of_image ? local(value) : qt(value));
        }
        parts << part;
    }
    return parts;
}

}  // namespace parfocal::ui
