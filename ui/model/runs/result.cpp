#include "ui/model/runs/result.h"

#include <QStringList>
#include <algorithm>

#include "ui/model/support/words.h"

namespace parfocal::ui {

std::uint64_t Result::kept_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [iteration, layer] : kept) bytes += layer.volumes.size() * voxels(layer.box.shape) * sizeof(float);
    return bytes;
}

Index Result::iterations() const {
    return finished() ? std::ranges::max(record.volumes, {}, &Record::Solved::iterations).iterations
                      : last_seen.iteration;
}

const Record::Solved* Result::solved(const VolumeId& volume) const {
    if (!finished() || !latest.has(volume)) return nullptr;
    const Selection part = job.selection();
    const auto place = [](const std::vector<Index>& all, Index one) {
        return std::ranges::lower_bound(all, one) - all.begin();
    };
    return &record.volumes.at(image->info().number({place(part.times, volume.t), place(part.channels, volume.c)}));
}

Index Result::shown_iteration(const VolumeId& volume) const {
    return solved(volume) != nullptr ? std::min(solved(volume)->iterations, shown_iteration()) : 0;
}

bool Result::depends_on_voxel_size(const VoxelSize& entered) const {
    const VoxelSize size = overridden(job.image->info().calibration.voxel_um, entered);
    if (size == job.scanned_info().calibration.voxel_um) return false;
    // A PSF that states its size is resampled to the image's, unless the two agree or the image's is unknown.
    const auto resampled_otherwise = [&](const auto& psf) {
        const VoxelSize& own = psf->info().calibration.voxel_um;
        const VoxelSize then = overridden(own, record.voxel_um);
        const VoxelSize now = overridden(own, size);
        return std::ranges::any_of(std::array{kAxisZ, kAxisY, kAxisX}, [&](int axis) {
            return own[axis] && std::abs(*now[axis] / *then[axis] - 1) > 0.02;
        });
    };
    return job.settings.prior().kind != kNoPrior || job.psfs.empty() ||
           (!job.settings.psf_as_is && std::ranges::any_of(job.psfs, resampled_otherwise));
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
    const std::optional<Index>& wanted = job.settings.iterations;
    const QString how = stopped ? " (stopped)" : wanted ? "" : " (auto)";
    QStringList parts{finished() || wanted ? counted(finished() ? iterations() : *wanted, "iteration") + how
                                           : "Automatic"};
    parts << changed_settings(job.settings, [this](const Setting& setting) {
        // A preview's box and device are not the user's settings.
        return setting.name != "iterations" && !setting.of_image && (id != kPreviewLayer || setting.name != "device");
    });
    if (id != kPreviewLayer && job.settings.crop != Crop()) parts << "cropped";
    if (!job.settings.channels.empty()) parts << "channels " + qt(format_picks(job.settings.channels));
    if (job.mask) parts << "mask " + file_name(job.mask->info().name);
    return parts.join(", ");
}

std::map<Index, FittedPsf> picture_fits(const Job& job, const Record& record) {
    std::map<Index, FittedPsf> pictures;
    for (Index c = 0; c < std::ssize(record.psfs); ++c) {
        const PsfUsed& psf = record.psfs[c];
        if (!psf.fitted) continue;
        const Zyx<double> voxel_um = voxel_for_model(job.upright_voxel_um());
        pictures.emplace(job.selection().channels[c], FittedPsf{{model_psf(*psf.stated, psf.shape, voxel_um), {}},
                                                                {model_psf(*psf.fitted, psf.shape, voxel_um), {}},
                                                                qt(fit_words(*psf.stated, *psf.fitted)),
                                                                *psf.fitted});
    }
    return pictures;
}

QString psf_names(const Job& job) {
    if (job.psfs.empty()) return "modelled";
    QStringList names;
    for (const auto& psf : job.psfs) names << file_name(psf->info().name);
    return names.join(", ");
}

QString step_names(const std::vector<FilterStep>& steps) {
    QStringList names;
    for (const FilterStep& step : steps) {
        QStringList files;
        for (const std::string& file : step.files()) files << file_name(file);
        const bool aligns = step.name == "shift" && step.text("per") == "channel";
        names << (aligns ? "Alignment of the channels" : qt(find_filter(step.name).label)) +
                     (files.isEmpty() ? "" : " (" + files.join(", ") + ')');
    }
    return names.join(" and ");
}

QStringList changed_settings(const Settings& settings, const std::function<bool(const Setting&)>& counts) {
    QStringList parts;
    for (const Setting& setting : all_settings()) {
        const std::string value = setting.format(settings);
        if (!counts(setting) || value == setting.usual) continue;
        const auto choice = std::ranges::find(setting.choices, value, &Option::Choice::value);
        QString part = qt(setting.label);
        if (part[1].isLower()) part[0] = part[0].toLower();
        if (choice != setting.choices.end()) {
            part += ' ' + qt(choice->label);
        } else if (setting.type == Option::Type::Steps) {
            part += ' ' + step_names(settings.before);
        } else if (setting.type != Option::Type::Flag) {
            part += ' ' + (setting.type == Option::Type::Number ? local(value) : qt(value));
        }
        parts << part;
    }
    return parts;
}

}  // namespace parfocal::ui
