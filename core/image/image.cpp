#include "core/image/image.h"

#include <cstring>
#include <stdexcept>
#include <utility>

#include "core/image/host_memory.h"

namespace parfocal {

Image::Image(ImageInfo info) : info_(std::move(info)) {
    require_host_memory(info_.bytes(), "Holding " + info_.name);
    samples_.resize(info_.bytes());
}

Image::Image(std::string name, const Volume& volume, const VoxelSize& voxel_um)
    : Image(ImageInfo{.name = std::move(name), .shape = volume.shape(), .calibration = {.voxel_um = voxel_um}}) {
    write({}, volume.view());
}

Image Image::load(const Source& source, const Monitor& monitor) {
    Image image(source.info());
    const ImageInfo& info = image.info_;
    const Index planes = info.volumes() * info.shape.z;
    const std::size_t plane_bytes = image.samples_.size() / static_cast<std::size_t>(planes);
    for (Index plane = 0; plane < planes; ++plane) {
        monitor.report({"Reading " + info.name, static_cast<double>(plane) / static_cast<double>(planes)});
        const VolumeId id = info.volume(plane / info.shape.z);
        const Index z = plane % info.shape.z;
        source.read_rows(id, z, 0, {image.samples_.data() + image.offset(id, z, 0), plane_bytes});
    }
    image.sha256_ = source.sha256(monitor);
    return image;
}

Index Image::offset(const VolumeId& id, Index z, Index y) const {
    return ((info_.number(id) * info_.shape.z + z) * info_.shape.y + y) * info_.shape.x * sample_bytes(info_.type);
}

void Image::read_rows(const VolumeId& id, Index z, Index y, std::span<std::byte> samples) const {
    std::memcpy(samples.data(), samples_.data() + offset(id, z, y), samples.size());
}

void Image::write(const VolumeId& id, ConstView volume) {
    if (info_.type != SampleType::Float32 || volume.shape != info_.shape) {
        throw std::invalid_argument("the volume does not match the image that it is written to");
    }
    copy(volume, View::dense(reinterpret_cast<float*>(samples_.data() + offset(id, 0, 0)), info_.shape));
}

}  // namespace parfocal
