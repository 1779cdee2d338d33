#include "core/image/source.h"

#include <algorithm>

namespace parfocal {
namespace {

template <class Out>
void read_as(const Source& source, const VolumeId& id, const Point& origin, BasicView<Out> out) {
    const Index width = source.info().shape.x;
    visit_type(source.info().type, [&]<class T>(T) {
        std::vector<T> rows(static_cast<std::size_t>(out.shape.y * width));
        for (Index z = 0; z < out.shape.z; ++z) {
            source.read_rows(id, origin.z + z, origin.y, std::as_writable_bytes(std::span(rows)));
            for (Index y = 0; y < out.shape.y; ++y) {
                const T* row = rows.data() + y * width + origin.x;
                std::transform(row, row + out.shape.x, out.row(z, y), [](T value) { return static_cast<Out>(value); });
            }
        }
    });
}

}  // namespace

void Source::read(const VolumeId& id, const Point& origin, View out) const { read_as(*this, id, origin, out); }

void Source::read(const VolumeId& id, const Point& origin, BasicView<double> out) const {
    read_as(*this, id, origin, out);
}

Volume Source::read(const VolumeId& id) const {
    Volume volume(info().shape);
    read(id, {}, volume.view());
    return volume;
}

}  // namespace parfocal
