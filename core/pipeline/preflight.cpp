#include "core/pipeline/preflight.h"

#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/estimate/lean.h"
#include "core/estimate/smoothing.h"
#include "core/psf/model.h"
#include "core/record/json.h"

namespace parfocal {
namespace {

std::vector<ChannelPsf> psfs_for(Job job, const Monitor& monitor) {
    // A model's size and depth are those of the whole volume.
    if (job.whole) job.settings.crop = crop_of(*job.whole);
    if (!job.batch) return make_psfs(job, monitor);
    ImageInfo info = job.image->info();
    // If the kind of microscope has to be told from the data, that holds for this file alone.
    // The warning of a channel that is passed on names its file too.
    const auto is_plain = [&](Index channel) {
        return !job.passes_on(channel) && (!job.psfs.empty() || optics_of(info, job.settings, channel).modality);
    };
    if (std::ranges::all_of(job.selection().channels, is_plain)) info.name.clear();
    info.series_name.clear();
    info.record.clear();
    info.warnings.clear();
    info.series_number = 0;
    Settings settings = job.settings;
    settings.series.reset();
    const std::string key = json_text({json_of(info), json_of(settings), info.step_may_be_one, job.names().psfs});
    if (job.batch->key != key) {
        PsfCache made{key};
        Monitor quiet = monitor;
        quiet.on_warning = [&](const Warning& warning) { made.warnings.push_back(warning); };
        made.psfs = make_psfs(job, quiet);
        *job.batch = std::move(made);
    }
    for (const Warning& warning : job.batch->warnings) monitor.warn(warning);
    return job.batch->psfs;
}

void check_mask(const ImageInfo& mask, const ImageInfo& image) {
    const auto fits = [](Index own, Index images) { return own == 1 || own == images; };
    if (mask.shape == image.shape && fits(mask.channels, image.channels) && fits(mask.times, image.times)) return;
    const auto sizes = [](const ImageInfo& info) {
        return fmt::format("{} x {} x {}", info.times, info.channels, format_shape(info.shape));
    };
    throw Error(
        Fault::File,
        fmt::format("The mask {} is {} (T, C, Z, Y, X), but the image is {}.", mask.name, sizes(mask), sizes(image)),
        "Give a mask of the image's size. One volume serves all channels and time points.");
}

void check_channel_settings(const Settings& settings, const ImageInfo& image) {
    for (const auto& [name, values] : settings.by_channel) {
        if (std::ssize(values) == image.channels) continue;
        throw Error(Fault::Usage,
                    fmt::format("--{} has {} values, but the channels of {} number {}.", name, values.size(),
                                image.name, image.channels),
                    "Give one for all, or one for each, with a point as the decimal separator.");
    }
    const std::vector<OtherPrior> others = settings.other_priors();
    for (Index channel = 0; channel < image.channels && !others.empty(); ++channel) {
        if (others.size() == 1 && settings.for_channel(channel).smoothing.value_or(0) == 0) continue;
        throw Error(Fault::Usage,
                    fmt::format("A run takes one prior, but both {} and {} are on.", others.front().name,
                                others.size() > 1 ? others[1].name : "smoothing"),
                    "Set one of the two to 0.");
    }
}

/// Judges by the optics if they are known, and otherwise by the PSF's width.
void check_sampling(const ImageInfo& image, const Optics& optics, const PsfUsed& psf, const Monitor& monitor) {
    if (optics.numerical_aperture && optics.immersion_index && *optics.numerical_aperture >= *optics.immersion_index) {
        monitor.warn({"na-above-index", fmt::format("The NA of {:g} is not below the immersion index of {:g}, which no "
                                                    "lens can do. Correct one of the two.",
                                                    *optics.numerical_aperture, *optics.immersion_index)});
    }
    if (psf.shape.z == 1 && image.shape.z > 1 && !psf.stated)
        monitor.warn({"psf-flat", fmt::format("The PSF {} has light in a single plane, so each plane is deconvolved "
                                              "alone and the haze stays. Use a stack.",
                                              psf.file)});
    const std::optional<Zyx<double>> most = nyquist_um(optics);
    std::vector<std::string> axes;
    for (const int axis : {kAxisX, kAxisY, kAxisZ}) {
        const std::optional<double>& size = image.calibration.voxel_um[axis];
        if (image.shape[axis] == 1) continue;
        if (most && size ? *size > 1.15 * (*most)[axis]
                         : psf.fwhm_voxels[axis].value_or(axis != kAxisZ && psf.shape[axis] == 1 ? 1 : 2) < 1.5)
            axes.emplace_back(1, "ZYX"[axis]);
    }
    if (axes.empty()) return;
    monitor.warn({"undersampled",
                  fmt::format("{} is undersampled along {}, so its finest detail was not recorded. Next time use {}.",
                              image.name, fmt::join(axes, ", "),
                              most ? fmt::format("pixels of at most {:.2g} µm and steps of {:.2g} µm", most->x, most->z)
                                   : "smaller voxels")});
}

}  // namespace

std::vector<ChannelPsf> preflight(const Job& job, const Monitor& monitor) {
    const Settings& settings = job.settings;
    ImageInfo image = job.image->info();
    image.calibration.voxel_um = job.upright_voxel_um();
    if (job.shear()) check_lean(job, monitor);
    if (!image.skew && !settings.skew_deg && (settings.skew_axis || settings.geometry == ResultGeometry::Coverslip)) {
        throw Error(Fault::Usage, image.name + " does not state the angle of its skew.",
                    "Give the angle with --skew-deg, or none if the stack is upright.");
    }
    if (is_restored(image))
        monitor.warn(
            {"already-processed",
             image.name + " is a result of Parfocal. Deconvolving it again gives false detail, so use the raw image."});
    if (job.mask) check_mask(job.mask->info(), image);
    check_channel_settings(settings, image);
    monitor.report({"Preparing the PSF"});
    std::vector<ChannelPsf> psfs = psfs_for(job, monitor);
    const VoxelSize& size = image.calibration.voxel_um;
    if (settings.tv > 0 && (!size.x || !size.y || (!size.z && image.shape.z > 1))) {
        monitor.warn({"voxel-size-unknown", fmt::format("{} does not give its whole voxel size, so total variation "
                                                        "takes the voxels as cubes. Enter the voxel size.",
                                                        image.name)});
    }
    for (std::size_t c = 0; c < psfs.size(); ++c) {
        if (job.passes_on(job.selection().channels[c])) continue;
        check_sampling(
            image,
            psfs[c].used.stated ? psfs[c].used.stated->optics : optics_of(image, settings, job.selection().channels[c]),
            psfs[c].used, monitor);
    }
    if (settings.method == Method::WienerButterworth && settings.iterations > most_iterations(settings.method)) {
        monitor.warn({"too-many-iterations", fmt::format("Past {} iterations, Wiener-Butterworth spoils the image from "
                                                         "its edges inwards. Use fewer, or another method.",
                                                         most_iterations(settings.method))});
    }
    if (image.shape.z == 1 && image.times > 1 && psfs.front().psf.values.shape().z > 1) {
        monitor.warn(
            {"single-planes", fmt::format("{} is a series of {} single planes, and each is deconvolved alone. "
                                          "If they are Z planes, say so with --axes ZCT, or with Axes in the window.",
                                          image.name, image.times)});
    }
    return psfs;
}

}  // namespace parfocal
