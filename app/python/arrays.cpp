#include "app/python/arrays.h"

#include <cstring>

namespace parfocal::python {
namespace {

template <class Array>
ImageInfo sizes_of(const Array& array) {
    const auto size = [&](std::size_t axis) { return static_cast<Index>(array.shape(axis)); };
    return {.times = size(0), .channels = size(1), .shape = {size(2), size(3), size(4)}};
}

class ArraySource final : public Source {
public:
    ArraySource(const AnyArray& array, const std::string& name) : array_(array), info_(sizes_of(array)) {
        info_.name = name;
        const auto is_own = [&](SampleType type) {
            return visit_type(type, [&]<class T>(T) { return array.dtype() == nanobind::dtype<T>(); });
        };
        for (info_.type = SampleType::Uint8; !is_own(info_.type);
             info_.type = static_cast<SampleType>(static_cast<int>(info_.type) + 1)) {
            if (info_.type == SampleType::Float64) throw Error(Fault::Usage, name + " does not hold real numbers.");
        }
    }

    const ImageInfo& info() const override { return info_; }
    std::string sha256(const Monitor& /*monitor*/) const override { return {}; }

    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const override {
        const Index width = sample_bytes(info_.type);
        const Index run = array_.stride(4) == 1 ? box.shape.x : 1;
        const auto* volume =
            static_cast<const std::byte*>(array_.data()) + (id.t * array_.stride(0) + id.c * array_.stride(1)) * width;
        for_each_point({box.shape.z, box.shape.y, box.shape.x / run}, [&](const Point& at) {
            const Point from = box.origin + at;
            std::memcpy(
                &samples[number_at(at, box.shape) * width],
                volume + (from.z * array_.stride(2) + from.y * array_.stride(3) + from.x * array_.stride(4)) * width,
                run * width);
        });
    }

private:
    AnyArray array_;
    ImageInfo info_;
};

}  // namespace

std::shared_ptr<Source> source_of(const AnyArray& array, const std::string& name) {
    return std::make_shared<ArraySource>(array, name);
}

ArraySink::ArraySink(const ResultArray& array, ImageInfo info) : first_(array.data()), info_(std::move(info)) {
    const ImageInfo own = sizes_of(array);
    if (own.shape != info_.shape || own.volumes() != info_.volumes())
        throw Error(Fault::Usage, "The array for the result has the wrong shape.");
}

void ArraySink::write(const VolumeId& id, const Reader& volume) {
    read_side_by_side(volume, View::dense(first_ + info_.number(id) * voxels(info_.shape), info_.shape));
}

}  // namespace parfocal::python
