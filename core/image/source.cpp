#include "core/image/source.h"

#include <algorithm>

namespace parfocal {
namespace {

template <class Out>
void read_as(const Source& source, const VolumeId& id, const Point& origin, BasicView<Out> out) {
    // One block's depth at a time, so that a whole volume is never held twice.
    const Index depth = source.block().z;
    visit_type(source.info().type, [&]<class T>(T) {
        std::vector<T> samples;
        const bool direct = std::is_same_v<T, Out> && out.row_stride == out.shape.x;
        for (Index z = 0, planes = 0; z < out.shape.z; z += planes) {
            planes = std::min(depth - (origin.z + z) % depth, out.shape.z - z);
            const Box box{origin + Point{z, 0, 0}, {planes, out.shape.y, out.shape.x}};
            if (direct && (planes == 1 || out.plane_stride == out.shape.y * out.shape.x)) {
                source.read_samples(id, box, std::as_writable_bytes(std::span(out.row(z, 0), voxels(box.shape))));
                continue;
            }
            samples.resize(voxels(box.shape));
            source.read_samples(id, box, std::as_writable_bytes(std::span(samples)));
            const auto read = BasicView<const T>::dense(samples.data(), box.shape);
            for_each_row(box.shape, [&](Index plane, Index y) {
                std::ranges::transform(read.span(plane, y), out.row(z + plane, y),
                                       [](T value) { return static_cast<Out>(value); });
            });
        }
    });
}

}  // namespace

void Source::read(const VolumeId& id, const Point& origin, View out) const { read_as(*this, id, origin, out); }

void Source::read(const VolumeId& id, const Point& origin, BasicView<double> out) const {
    read_as(*this, id, origin, out);
}

Blocks Source::pieces() const {
    const Shape size = block();
    const Shape taken =
        Blocks::runs(Blocks{info().shape, size}.counts(), divide_up(Index{1} << 18, voxels(size))).block;
    return {info().shape, {taken.z * size.z, taken.y * size.y, taken.x * size.x}};
}

Volume Source::read(const VolumeId& id) const {
    Volume volume(info().shape);
    read(id, {}, volume.view());
    return volume;
}

}  // namespace parfocal
