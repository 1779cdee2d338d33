#include "core/settings/job.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/io/axes.h"
#include "core/io/open.h"

namespace parfocal {

namespace {

Settings with_deskew_options(const Job& job) {
    Settings settings = job.settings;
    if (!job.filter) return settings;
    if (job.filter->name == kDeskew) {
        for (const auto& [name, text] : job.filter->options) find_setting(name).set(settings, text);
    } else {
        settings.geometry = ResultGeometry::Skewed;
    }
    return settings;
}

VoxelSize scanned_voxel_um(const Job& job) {
    return overridden(job.image->info().calibration.voxel_um, job.settings.voxel_size);
}

}  // namespace

Job Job::for_volume(const VolumeId& id) const {
    const VolumeId source = selection().source(id);
    Job job = *this;
    job.part_of_all = settings.channels.size() != 1;
    job.settings.times = {source.t};
    job.settings.channels = {source.c};
    return job;
}

std::optional<Skew> Job::skew() const {
    const Settings given = with_deskew_options(*this);
    const Skew stated = image->info().skew.value_or(Skew());
    const Skew own{given.skew_deg.value_or(stated.degrees), given.skew_axis.value_or(stated.axis)};
    return own.degrees != kNotSkewed && image->info().shape.z > 1 ? std::optional(own) : std::nullopt;
}

std::optional<Shear> Job::shear() const {
    const std::optional<Skew> own = skew();
    if (!own) return std::nullopt;
    const VoxelSize size = scanned_voxel_um(*this);
    if (const std::optional<Shear> found = shear_of(*own, size)) return found;
    if (!size.z || !size[own->axis]) {
        throw Error(Fault::Usage,
                    fmt::format("{} is skewed, but does not give its whole voxel size.", image->info().name),
                    "Give the step of the scan and the pixel size with --voxel-size.");
    }
    throw Error(Fault::Usage,
                fmt::format("{} cannot have a skew of {} with voxels of {}.", image->info().name, format_skew(*own),
                            format_voxel_size(size)),
                "Give an angle of at least 5°, or none if the stack is upright, and a step of 0.05 to 200 pixels.");
}

VoxelSize Job::upright_voxel_um() const { return upright_voxel(skew(), scanned_voxel_um(*this)); }

std::optional<Deskewing> Job::deskewing() const {
    const std::optional<Skew> own = skew();
    const VoxelSize size = scanned_voxel_um(*this);
    const ResultGeometry geometry = own ? with_deskew_options(*this).geometry : ResultGeometry::Skewed;
    if (geometry == ResultGeometry::Skewed || !shear_of(*own, size)) return std::nullopt;
    return Deskewing(*own, size, geometry, image->info().shape, selection().box);
}

ImageInfo Job::result_info() const {
    const std::optional<Deskewing> upright = deskewing();
    return upright ? upright->describe(scanned_info()) : scanned_info();
}

ImageInfo Job::scanned_info() const {
    ImageInfo info = selection().describe(image->info());
    info.type = SampleType::Float32;
    info.skew = skew();
    info.series = 1;
    info.series_number = 0;
    info.bit_depth.reset();
    info.record.clear();
    info.files.clear();
    info.warnings.clear();
    if (settings.voxel_size != VoxelSize{}) info.calibration.length_unit = Calibration().length_unit;
    info.calibration.voxel_um = overridden(info.calibration.voxel_um, settings.voxel_size);
    return info;
}

bool Job::passes_on(Index channel) const {
    const ImageInfo& info = image->info();
    return !info.optics.empty() && info.optics.at(channel).transmitted &&
           (settings.channels.size() != 1 || part_of_all);
}

std::vector<std::string> Job::input_names() const {
    std::vector<std::string> names;
    std::vector<std::shared_ptr<const Source>> sources{image, mask};
    sources.insert(sources.end(), psfs.begin(), psfs.end());
    for (const auto& source : sources) {
        if (!source) continue;
        const ImageInfo& info = source->info();
        names.push_back(info.name);
        std::ranges::remove_copy(info.files, std::back_inserter(names), info.name);
    }
    for (const FilterStep& step : settings.before) std::ranges::copy(step.files(), std::back_inserter(names));
    if (filter) std::ranges::copy(filter->files(), std::back_inserter(names));
    return names;
}

Inputs Job::names(bool absolute) const {
    const auto name = [absolute](const Source& source) {
        const std::string& given = source.info().name;
        return absolute && !given.empty() ? to_utf8(std::filesystem::absolute(to_path(given))) : given;
    };
    Inputs all{name(*image), {}, mask ? name(*mask) : ""};
    for (const auto& psf : psfs) all.psfs.push_back(name(*psf));
    return all;
}

Reader Job::input(const VolumeId& id) const {
    const Selection part = selection();
    return [source = image, volume = part.source(id), corner = part.box.origin](const Point& origin, View out) {
        source->read(volume, corner + origin, out);
    };
}

Monitor Job::about_channel(Monitor monitor, Index channel) const {
    if (image->info().channels > 1 && monitor.on_warning)
        monitor.on_warning = [tell = monitor.on_warning, channel](const Warning& warning) {
            tell({warning.code, warning.message, channel});
        };
    return monitor;
}

std::unique_ptr<Source> open_input(const std::filesystem::path& path, const Settings& settings,
                                   const Monitor& monitor) {
    return with_axes(open_image(path, settings.series, monitor), settings.axes);
}

std::string Job::volume_name(const VolumeId& id) const { return source_name(selection().source(id)); }

std::string Job::source_name(const VolumeId& source) const {
    const ImageInfo& info = image->info();
    return info.volumes() > 1 ? fmt::format("{} ({})", info.name, info.describe(source)) : info.name;
}

Inputs Job::input_hashes(const Monitor& monitor) const {
    Inputs hashes{image->sha256(monitor), {}, mask ? mask->sha256(monitor) : ""};
    for (const auto& psf : psfs) hashes.psfs.push_back(psf->sha256(monitor));
    for (const FilterStep& step : settings.before) {
        for (const std::string& file : step.files())
            hashes.before.push_back(open_image(to_path(file))->sha256(monitor));
    }
    return hashes;
}

}  // namespace parfocal
