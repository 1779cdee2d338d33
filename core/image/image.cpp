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
    write({}, reader_of(volume.view()));
}

Image Image::load(const Source& source, const Monitor& monitor) {
    Image image(source.info());
    const ImageInfo& info = image.info_;
    const Blocks slabs{info.shape, {source.block().z, info.shape.y, info.shape.x}};
    const Index count = info.volumes() * slabs.count();
    for (Index i = 0; i < count; ++i) {
        monitor.report({"Reading " + info.name, static_cast<double>(i) / static_cast<double>(count)});
        const VolumeId id = info.volume(i / slabs.count());
        const Box box = slabs[i % slabs.count()];
        source.read_samples(
            id, box,
            std::span(image.samples_)
                .subspan(image.offset(id, box.origin.z, 0), voxels(box.shape) * sample_bytes(info.type)));
    }
    image.sha256_ = source.sha256(monitor);
    return image;
}

Index Image::offset(const VolumeId& id, Index z, Index y) const {
    return ((info_.number(id) * info_.shape.z + z) * info_.shape.y + y) * info_.shape.x * sample_bytes(info_.type);
}

void Image::read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const {
    const Index bytes = sample_bytes(info_.type);
    for_each_row(box.shape, [&](Index z, Index y) {
        std::memcpy(samples.data() + number_at({z, y, 0}, box.shape) * bytes,
                    samples_.data() + offset(id, box.origin.z + z, box.origin.y + y) + box.origin.x * bytes,
                    box.shape.x * bytes);
    });
}

void Image::write(const VolumeId& id, const Reader& volume) {
    if (info_.type != SampleType::Float32) throw std::invalid_argument("only a float image can be written to");
    read_side_by_side(volume, View::dense(reinterpret_cast<float*>(samples_.data() + offset(id, 0, 0)), info_.shape));
}

}  // namespace parfocal
