#include "core/filters/border.h"

namespace parfocal {
namespace {

View slice(View view, int axis, Index first, Index count = 1) {
    Point origin;
    Shape shape = view.shape;
    origin[axis] = first;
    shape[axis] = count;
    return view.crop(origin, shape);
}

struct Extended {
    Reader inner;
    Shape shape;
    Continuation beyond;
    float value;

    void operator()(const Point& origin, View out) const { read(kAxisZ, origin, out); }

    /// The box lies inside along the axes before `axis`.
    void read(int axis, const Point& origin, View out) const {
        if (axis > kAxisX) return inner(origin, out);
        const Index start = origin[axis], count = out.shape[axis];
        const Index first = std::clamp<Index>(-start, 0, count), end = std::clamp(shape[axis] - start, first, count);
        const auto read_at = [&](Index position, View part) {
            Point from = origin;
            from[axis] = position;
            read(axis + 1, from, part);
        };
        if (end > first) read_at(start + first, slice(out, axis, first, end - first));

        // Most of what lies outside repeats what was just read.
        std::vector<std::pair<Index, Index>> copies;
        for (Index i = first > 0 ? 0 : end; i < count; i = i + 1 == first ? end : i + 1) {
            const Index seen = beyond(axis, start + i);
            if (seen < 0) {
                fill(slice(out, axis, i), value);
            } else if (seen - start >= first && seen - start < end) {
                copies.emplace_back(seen - start, i);
            } else {
                read_at(seen, slice(out, axis, i));
            }
        }
        if (axis != kAxisX) {
            for (const auto& [from, to] : copies) copy(slice(out, axis, from), slice(out, axis, to));
            return;
        }
        for_each_row(out.shape, [&](Index z, Index y) {
            float* row = out.row(z, y);
            for (const auto& [from, to] : copies) row[to] = row[from];
        });
    }
};

}  // namespace

Index period_of(Border border, Index length) {
    return border == Border::Wrap      ? length
           : border == Border::Reflect ? 2 * length
           : border == Border::Mirror  ? std::max<Index>(2 * length - 2, 1)
                                       : 0;
}

Index voxel_at(Index position, Index length, Border border) {
    if (position >= 0 && position < length) return position;
    if (border == Border::Constant) return -1;
    if (border == Border::Nearest) return position < 0 ? 0 : length - 1;
    const Index period = period_of(border, length), within = wrap(position, period);
    return within < length ? within : period - within - (border == Border::Reflect ? 1 : 0);
}

Reader extended(Reader inner, const Shape& shape, Continuation beyond, float fill) {
    return Extended{std::move(inner), shape, std::move(beyond), fill};
}

Reader extended(Reader inner, const Shape& shape, Border border, float fill) {
    return extended(
        std::move(inner), shape, [=](int axis, Index position) { return voxel_at(position, shape[axis], border); },
        fill);
}

}  // namespace parfocal
