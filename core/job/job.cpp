#include "core/job/job.h"

#include <fmt/format.h>

namespace parfocal {

ImageInfo Job::result_info() const {
    ImageInfo info = selection().describe(image->info());
    info.type = SampleType::Float32;
    info.series = 1;
    info.warnings.clear();
    if (settings.voxel_size != VoxelSize{}) info.calibration.length_unit = Calibration().length_unit;
    info.calibration.voxel_um = overridden(info.calibration.voxel_um, settings.voxel_size);
    return info;
}

std::vector<std::string> Job::input_names() const {
    std::vector<std::string> names;
    for (const auto& source : {image, mask}) {
        if (source) names.push_back(source->info().name);
    }
    for (const auto& psf : psfs) names.push_back(psf->info().name);
    return names;
}

Volume Job::read_input(const VolumeId& id) const {
    const Selection part = selection();
    Volume volume(part.box.shape);
    image->read(part.source(id), part.box.origin, volume.view());
    return volume;
}

std::string Job::volume_name(const VolumeId& id) const {
    const ImageInfo& info = image->info();
    return info.volumes() > 1 ? fmt::format("{} ({})", info.name, info.describe(selection().source(id))) : info.name;
}

Record::Inputs Job::input_hashes(const Monitor& monitor) const {
    Record::Inputs hashes{image->sha256(monitor), {}, mask ? mask->sha256(monitor) : ""};
    for (const auto& psf : psfs) hashes.psfs.push_back(psf->sha256(monitor));
    return hashes;
}

}  // namespace parfocal
