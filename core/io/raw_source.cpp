#include "core/io/raw_source.h"

#include <algorithm>

namespace parfocal {
namespace {

class RawSource final : public FileSource {
public:
    RawSource(InputPtr file, ImageInfo info, RawLayout layout)
        : FileSource(std::move(info)), file_(std::move(file)), layout_(std::move(layout)) {}

    Shape block() const override { return layout_.block(info().shape); }

private:
    void read_box(const VolumeId& id, const Point& origin, const SampleView& out) const override {
        gather(file_->file(), layout_.start(id) + offset_of(origin, layout_.strides), layout_.strides, layout_.storage,
               out);
    }

    InputPtr file_;
    RawLayout layout_;
};

}  // namespace

RawLayout RawLayout::of(const Storage& storage, const AxisOrder& axes, std::uint64_t first) {
    return {storage, axes.strides(), [axes, first](const VolumeId& id) { return first + axes.offset(id); }};
}

Shape RawLayout::block(const Shape& shape) const {
    // An axis that runs faster than X is read whole, or every read would fetch a single sample.
    if (shape.z > 1 && strides.z < strides.x) return {shape.z, 1, 1};
    return {1, strides.y < strides.x ? shape.y : 1, 1};
}

SourcePtr open_raw(InputPtr file, ImageInfo info, RawLayout layout) {
    info.type = layout.storage.type;
    const std::uint64_t end = std::min(layout.end, file->size());
    const Shape shape = info.shape;
    std::uint64_t claimed = 0;
    keep_whole_volumes(info, [&](const VolumeId& id, Index z) {
        // Strides that overlap could claim any number of voxels of a few bytes.
        claimed += shape.y * shape.x * layout.storage.bytes();
        const std::uint64_t start = layout.start(id);
        return claimed <= end && start <= end &&
               start + offset_of({z, shape.y - 1, shape.x - 1}, layout.strides) + layout.storage.bytes() <= end;
    });
    return std::make_unique<RawSource>(std::move(file), std::move(info), std::move(layout));
}

}  // namespace parfocal
