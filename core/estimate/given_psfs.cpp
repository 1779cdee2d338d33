#include "core/estimate/given_psfs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/host_memory.h"
#include "core/estimate/lean.h"
#include "core/io/metadata/annotation.h"
#include "core/psf/clean.h"
#include "core/psf/prepare.h"
#include "core/psf/shear.h"

namespace parfocal {
namespace {

/// Tells the shear of a PSF that was scanned at an angle too. Such a PSF shows how the image leans, whatever was
/// stated.
std::optional<Shear> own_shear(const GivenPsf& given, const Job& job, const Monitor& monitor) {
    const Skew stated = job.skew().value();
    const VoxelSize size = overridden(job.scanned_info().calibration.voxel_um, given.voxel_um);
    const Zyx<double> lean = lean_of(given.values);
    for (const Skew& skew : leans_like(stated)) {
        const std::optional<Shear> shear = shear_of(skew, size);
        if (!shear || std::abs(shear->pixels) < 0.1 || -lean[skew.axis] / shear->pixels < 0.6) continue;
        if (skew != stated) monitor.warn(wrong_lean("The PSF " + given.name, stated, skew));
        return shear;
    }
    return std::nullopt;
}

/// Adds so many copies of the background at both ends of an axis.
Volume padded(const Volume& values, int axis, Index margin, float background) {
    Point corner;
    corner[axis] = margin;
    Volume wide(values.shape() + corner + corner, background);
    copy(values.view(), wide.view().crop(corner, values.shape()));
    return wide;
}

/// Gives the shear that takes the PSF back to the image's grid.
Shear make_upright(GivenPsf& given, const Shear& own, const Job& job) {
    const Point peak = prepare_psf(given.values, false, given.name).origin;
    const Index planes = std::max(peak.z, given.values.shape().z - 1 - peak.z);
    // The margin keeps what wraps around away from the bead.
    const Index margin = std::min<Index>(std::llround(static_cast<double>(planes) * std::abs(own.pixels)) / 2,
                                         given.values.shape()[own.axis]);
    given.values =
        unsheared(padded(given.values, own.axis, margin, static_cast<float>(Pedestal(given.values, peak).level)), own,
                  given.keeps_shift ? middle(given.values.shape()).z : peak.z);
    given.voxel_um = upright_voxel(job.skew(), given.voxel_um);
    const double pixels =
        shear_of({job.skew()->degrees, own.axis}, job.scanned_info().calibration.voxel_um).value_or(own).pixels;
    return {std::copysign(pixels, own.pixels), own.axis, own.flipped};
}

}  // namespace

std::optional<Index> place_in_list(const ImageInfo& image, Index length, Index channel) {
    if (length == 1 || length == image.channels) return std::min(channel, length - 1);
    const auto fluorescent = [](const Optics& optics) { return !optics.transmitted; };
    if (image.optics.empty() || std::ranges::count_if(image.optics, fluorescent) != length) return std::nullopt;
    return std::min(std::count_if(image.optics.begin(), image.optics.begin() + channel, fluorescent), length - 1);
}

std::vector<GivenPsf> read_given(const Job& job, const Monitor& monitor) {
    std::vector<GivenPsf> given;
    for (const auto& source : job.psfs) {
        const ImageInfo& info = source->info();
        for (const Warning& warning : info.warnings) monitor.warn(warning);
        std::vector<Volume> volumes = read_psf_volumes(*source);
        for (Index c = 0; c < std::ssize(volumes); ++c)
            given.push_back({std::move(volumes[c]),
                             volumes.size() > 1 ? fmt::format("{} (channel {})", info.name, c + 1) : info.name,
                             info.calibration.voxel_um, keeps_channel_shift(info)});
    }
    const ImageInfo& image = job.image->info();
    if (place_in_list(image, std::ssize(given), 0)) return given;
    throw Error(
        job.psfs.size() > 1 ? Fault::Usage : Fault::File,
        fmt::format("{} has {} channel{}, but {} holds {} PSFs.", image.name, image.channels,
                    image.channels == 1 ? "" : "s",
                    job.psfs.size() > 1 ? "the list of PSF files" : job.psfs.front()->info().name, given.size()),
        "Give one PSF for all channels, or one for each.");
}

ChannelPsf prepare_given(GivenPsf given, const Job& job, const Monitor& monitor) {
    const VoxelSize voxel_um = job.scanned_info().calibration.voxel_um;
    std::optional<Shear> shear = job.shear();
    const std::optional<Shear> own = shear ? own_shear(given, job, monitor) : std::nullopt;
    if (!job.settings.psf_as_is) {
        if (own) shear = make_upright(given, *own, job);
        const ImageInfo& image = job.image->info();
        if (image.step_may_be_one && image.shape.z > 1 && !voxel_um.z && given.voxel_um.z &&
            std::abs(*given.voxel_um.z - 1) > 0.05) {
            throw Error(Fault::Usage,
                        fmt::format("{} states no Z step. ImageJ leaves it out both if it is 1 µm and if it was never "
                                    "set. The PSF has a step of {:.3g} µm.",
                                    image.name, *given.voxel_um.z),
                        fmt::format("Enter the image's Z step: --voxel-size 1,, if it is 1 µm, or --voxel-size "
                                    "{:.6g},, if it is the PSF's.",
                                    *given.voxel_um.z));
        }
        CleanedPsf cleaned =
            clean_psf(given.values, given.voxel_um, job.upright_voxel_um(), given.name, monitor, given.keeps_shift);
        if (shear)
            cleaned.steps.insert(cleaned.steps.begin(),
                                 own ? "found to be skewed like the image" : "found to be upright");
        return {std::move(cleaned.psf),
                {.file = given.name, .steps = std::move(cleaned.steps), .shift = cleaned.shift},
                shear};
    }
    if (shear && !own && std::abs(shear->pixels) > 0.3) {
        monitor.warn(
            {"psf-upright", fmt::format("The PSF {} is upright and the image is skewed, so it does not fit as it is. "
                                        "Let Parfocal prepare it (leave out --psf-as-is).",
                                        given.name)});
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (!given.voxel_um[axis] || !voxel_um[axis] || std::abs(*given.voxel_um[axis] / *voxel_um[axis] - 1) <= 0.05)
            continue;
        monitor.warn({"psf-voxel-size",
                      fmt::format("The PSF {} has voxels of {} and the image of {}. It is used as it is, which is only "
                                  "right if one of the two is mislabelled.",
                                  given.name, format_voxel_size(given.voxel_um), format_voxel_size(voxel_um))});
        break;
    }
    return {prepare_psf(std::move(given.values), true, given.name), {given.name, {"used as it is"}}};
}

bool keeps_channel_shift(const ImageInfo& psf) {
    const nlohmann::json record = parse_json<nlohmann::json>(psf.record);
    return record.is_object() && record.contains(kChannelShiftKey);
}

std::vector<Volume> read_psf_volumes(const Source& source) {
    const ImageInfo& info = source.info();
    if (info.times > 1 && info.shape.z > 1) {
        throw Error(Fault::File, fmt::format("The PSF {} is a series of {} stacks.", info.name, info.times),
                    "Save one of them, or their average, as a file of its own.");
    }
    require_host_memory(info.volumes() * voxels(info.shape) * sizeof(float) * 4, "Preparing the PSF " + info.name);
    std::vector<Volume> volumes;
    for (Index c = 0; c < info.channels; ++c) {
        const View planes = volumes.emplace_back(Shape{info.times * info.shape.z, info.shape.y, info.shape.x}).view();
        for (Index t = 0; t < info.times; ++t) source.read({t, c}, {}, planes.crop({t, 0, 0}, info.shape));
    }
    if (std::all_of(volumes.begin() + 1, volumes.end(), [&](const Volume& volume) {
            return std::ranges::equal(volume.values(), volumes.front().values());
        }))
        volumes.resize(1);
    return volumes;
}

}  // namespace parfocal
