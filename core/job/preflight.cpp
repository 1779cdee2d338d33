#include "core/job/preflight.h"

#include <fmt/format.h>

#include <cmath>

#include "core/image/host_memory.h"
#include "core/image/text.h"
#include "core/psf/prepare.h"

namespace parfocal {
namespace {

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

bool differ(const VoxelSize& a, const VoxelSize& b) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::optional<double> first = a[axis];
        const std::optional<double> second = b[axis];
        if (first && second && std::abs(*first - *second) > 0.05 * *first) return true;
    }
    return false;
}

void check_psf_file(const ImageInfo& psf, const ImageInfo& image, const Monitor& monitor) {
    for (const Warning& warning : psf.warnings) monitor.warn(warning);
    if (psf.times > 1) {
        throw Error(Fault::File, fmt::format("The PSF {} is a series of {} time points.", psf.name, psf.times),
                    "If they are Z planes, correct that in Fiji under Image > Properties and save it again.");
    }
    require_host_memory(voxels(psf.shape) * sizeof(float), "Reading the PSF " + psf.name);
    if (differ(image.calibration.voxel_um, psf.calibration.voxel_um)) {
        monitor.warn(
            {"psf-voxel-size",
             fmt::format(
                 "The PSF {} has voxels of {} and the image of {}. It is not resampled, so the result is only right if "
                 "one of the two is mislabelled. Use a PSF with the image's voxel size.",
                 psf.name, format_voxel_size(psf.calibration.voxel_um),
                 format_voxel_size(image.calibration.voxel_um))});
    }
}

std::vector<Psf> read_psfs(const Job& job, const ImageInfo& image, const Monitor& monitor) {
    if (job.psfs.empty())
        throw Error(Fault::Usage, "No PSF was given.", "Give a stack of a bead or a modelled PSF, with --psf FILE.");
    Index count = 0;
    for (const auto& source : job.psfs) {
        check_psf_file(source->info(), image, monitor);
        count += source->info().channels;
    }
    if (count != 1 && count != image.channels) {
        throw Error(job.psfs.size() > 1 ? Fault::Usage : Fault::File,
                    fmt::format("{} has {} channel{}, but {} holds {} PSFs.", image.name, image.channels,
                                image.channels == 1 ? "" : "s",
                                job.psfs.size() > 1 ? "the list of PSF files" : job.psfs.front()->info().name, count),
                    "Give one PSF for all channels, or one for each.");
    }
    std::vector<Psf> psfs;
    for (const auto& source : job.psfs) {
        const ImageInfo& info = source->info();
        for (Index c = 0; c < info.channels; ++c) {
            const std::string name =
                info.channels > 1 ? fmt::format("{} ({})", info.name, info.describe({0, c})) : info.name;
            psfs.push_back(prepare_psf(source->read({0, c}), job.settings.psf_as_is, name));
        }
    }
    return psfs;
}

Zyx<double> spacing_of(const ImageInfo& image, const Settings& settings, const Monitor& monitor) {
    const VoxelSize& size = image.calibration.voxel_um;
    if (settings.tv > 0 && (!size.x || !size.y || (!size.z && image.shape.z > 1))) {
        monitor.warn({"voxel-size-unknown", fmt::format("{} does not give its whole voxel size, so regularization "
                                                        "takes the voxels as cubes. Enter the voxel size.",
                                                        image.name)});
    }
    return voxel_aspect(size);
}

}  // namespace

CheckedJob preflight(const Job& job, const Monitor& monitor) {
    validate(job.settings);
    const Settings& settings = job.settings;
    const ImageInfo result = job.result_info();
    ImageInfo image = job.image->info();
    image.calibration = result.calibration;
    for (const Warning& warning : image.warnings) monitor.warn(warning);
    if (job.mask) check_mask(job.mask->info(), image);

    CheckedJob checked{read_psfs(job, image, monitor),
                       {settings.method == Method::Accelerated, settings.boundary, settings.background, settings.tv,
                        spacing_of(image, settings, monitor)}};
    for (const Index channel : job.selection().channels) {
        checked.problems.push_back(
            pose(result.shape, checked.psf(channel), checked.parameters, job.mask || settings.saturation));
    }
    if (image.shape.z == 1 && image.times > 1 && checked.psfs.front().values.shape().z > 1) {
        monitor.warn({"single-planes", fmt::format("{} is a series of {} single planes, and each is deconvolved alone. "
                                                   "If they are Z planes, correct that in "
                                                   "Fiji under Image > Properties.",
                                                   image.name, image.times)});
    }
    return checked;
}

}  // namespace parfocal
