#include "core/image/deskewing.h"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>

namespace parfocal {
namespace {

/// Rounding must not add a plane to the result, nor move a whole number of pixels by a fraction.
constexpr double kSlack = 1e-6;

Index floored(double value) { return static_cast<Index>(std::floor(value + kSlack)); }

/// Collects the voxels that a range of coordinates touches.
struct Extent {
    double low = std::numeric_limits<double>::infinity(), high = -low;

    void add(double value) { std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value)); }
    void put(Box& box, int axis) const {
        box.origin[axis] = floored(low + 0.5);
        box.shape[axis] = -floored(0.5 - high) + 1 - box.origin[axis];
    }
};

/// Calls `visit(z, along)` for the four corners that a box has in the plane of Z and an axis.
template <class Visit>
void for_each_corner(const Box& box, int axis, Visit&& visit) {
    for (const Index z : {box.origin.z, box.origin.z + box.shape.z}) {
        for (const Index along : {box.origin[axis], box.origin[axis] + box.shape[axis]})
            visit(static_cast<double>(z) - 0.5, static_cast<double>(along) - 0.5);
    }
}

Box widened(Box box, int axis, Index by) {
    box.origin[axis] -= by;
    box.shape[axis] += 2 * by;
    return box;
}

/// Within a voxel the light rises evenly along the axis, which blurs far less than taking it as flat. The slope is
/// limited so that no part of the voxel is darker than its darkest neighbour.
void find_slopes(ConstView values, int axis, const Box& measured, View slopes) {
    const Box inner = widened(measured, axis, -1);
    if (measured.shape != values.shape) fill(slopes, 0);
    Box edge = measured;
    edge.shape[axis] = 1;
    for (const Index at : {measured.origin[axis], measured.origin[axis] + measured.shape[axis] - 1}) {
        edge.origin[axis] = at;
        fill(slopes.crop(edge.origin, edge.shape), 0);
    }
    if (inner.shape[axis] <= 0) return;
    const Index stride = axis == kAxisX ? 1 : values.row_stride;
    for_each_row(inner.shape, [&](Index z, Index y) {
        const float* own = &values[inner.origin + Point{z, y, 0}];
        float* slope = &slopes[inner.origin + Point{z, y, 0}];
        for (Index x = 0; x < inner.shape.x; ++x) {
            const float before = own[x - stride], after = own[x + stride];
            const float most = std::max(2 * (own[x] - std::min(before, after)), 0.0F);
            slope[x] = std::min(std::max((after - before) / 2, -most), most);
        }
    });
}

void transpose_plane(ConstView from, View to) {
    // Squares of four by four are turned within the vector registers.
    constexpr Index kSide = 4;
    const Index rows = to.shape.y / kSide * kSide, columns = to.shape.x / kSide * kSide;
    const bool wide = to.shape.x > to.shape.y;
    for_each_point({1, (wide ? columns : rows) / kSide, (wide ? rows : columns) / kSide}, [&](const Point& square) {
        const Index y = kSide * (wide ? square.x : square.y), x = kSide * (wide ? square.y : square.x);
        std::array<std::array<float, kSide>, kSide> taken;  // NOLINT(*-member-init): it is filled at once.
        for (Index i = 0; i < kSide; ++i) std::memcpy(taken[i].data(), from.row(0, x + i) + y, sizeof taken[i]);
        for (Index i = 0; i < kSide; ++i) {
            const std::array turned{taken[0][i], taken[1][i], taken[2][i], taken[3][i]};
            std::memcpy(to.row(0, y + i) + x, turned.data(), sizeof turned);
        }
    });
    for (Index y = 0; y < to.shape.y; ++y) {
        for (Index x = y < rows ? columns : 0; x < to.shape.x; ++x) to.row(0, y)[x] = from.row(0, x)[y];
    }
}

Shape transposed(const Shape& shape) { return {shape.z, shape.x, shape.y}; }

/// A polygon within a scanned voxel. Its coordinates run from -0.5 to 0.5, through the plane and along the axis.
using Polygon = std::vector<std::array<double, 2>>;

/// Keeps the part in which the product of a point with `normal` is at most `limit`.
Polygon clipped(const Polygon& polygon, const std::array<double, 2>& normal, double limit) {
    const auto excess = [&](const auto& point) { return point[0] * normal[0] + point[1] * normal[1] - limit; };
    Polygon kept;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const auto &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
        if (excess(from) <= 0) kept.push_back(from);
        if ((excess(from) <= 0) == (excess(to) <= 0)) continue;
        const double share = excess(from) / (excess(from) - excess(to));
        kept.push_back({std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share)});
    }
    return kept;
}

/// The light in a polygon is its area times the voxel's value, plus its moment times the voxel's slope.
struct Share {
    double area = 0, moment = 0;
};

Share share_of(const Polygon& polygon) {
    Share share;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const auto &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
        const double triangle = (from[0] * to[1] - to[0] * from[1]) / 2;
        share.area += triangle;
        share.moment += triangle * (from[1] + to[1]) / 3;
    }
    return share;
}

/// The same pixel of every plane lies at one height above the coverslip. This is the part of those voxels that falls
/// into one plane of the result.
class Column {
public:
    /// The middle of that plane lies `height` from the middle of the voxels. `up` and `along` give the result's
    /// coordinates from those within a voxel.
    Column(const std::array<double, 2>& up, const std::array<double, 2>& along, double height) {
        const Polygon voxel{{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}};
        const Polygon part = clipped(clipped(voxel, up, height + 0.5), {-up[0], -up[1]}, 0.5 - height);
        if (share_of(part).area < 1e-9) return;
        for (const auto& point : part) reach.add(point[0] * along[0] + point[1] * along[1]);
        for (int step = 0; step <= kSteps; ++step)
            before_.push_back(
                share_of(clipped(part, along, std::lerp(reach.low, reach.high, double{1} * step / kSteps))));
    }

    bool empty() const { return before_.empty(); }

    /// Gives the share that lies before this offset along the coverslip.
    Share before(double offset) const {
        const double step = std::clamp((offset - reach.low) / (reach.high - reach.low), 0.0, 1.0) * kSteps;
        const int below = std::min(static_cast<int>(step), kSteps - 1);
        const Share &low = before_[below], &high = before_[below + 1];
        return {low.area + (step - below) * (high.area - low.area),
                low.moment + (step - below) * (high.moment - low.moment)};
    }

    Extent reach;

private:
    static constexpr int kSteps = 64;

    std::vector<Share> before_;
};

}  // namespace

Deskewing::Deskewing(const Skew& skew, const VoxelSize& voxel_um, ResultGeometry geometry, const Shape& whole,
                     const Box& part)
    : skew_(skew), voxel_um_(voxel_um), axis_(skew.axis), rotates_(geometry == ResultGeometry::Coverslip), part_(part) {
    const double angle = skew.degrees * std::numbers::pi / 180, step = *voxel_um.z / *voxel_um[axis_];
    const double spacing = step * std::abs(std::sin(angle));
    // The smaller of the two turns that lay the scan flat keeps the specimen the same way up.
    const double turn = rotates_ ? std::remainder(angle, std::numbers::pi) : 0;
    const auto turned = [&](double deeper, double further) {
        return Place{(deeper * std::cos(turn) - further * std::sin(turn)) / spacing,
                     further * std::cos(turn) + deeper * std::sin(turn)};
    };
    per_plane_ = turned(step * std::sin(angle), step * std::cos(angle));
    per_pixel_ = turned(0, 1);
    through_plane_ = turned(spacing, 0);
    const Point first = upright_box({{}, whole}).origin;
    corner_ = {static_cast<double>(-first.z), static_cast<double>(-first[axis_])};
    box_ = upright_box(part);
}

Deskewing::Place Deskewing::place_of(double plane, double pixel) const {
    return {corner_.z + plane * per_plane_.z + pixel * per_pixel_.z,
            corner_.along + plane * per_plane_.along + pixel * per_pixel_.along};
}

Box Deskewing::upright_box(const Box& scanned) const {
    Extent z, along;
    for (const Index plane : {scanned.origin.z, scanned.origin.z + scanned.shape.z - 1}) {
        for_each_corner({{0, scanned.origin.y, scanned.origin.x}, {1, scanned.shape.y, scanned.shape.x}}, axis_,
                        [&](double through, double pixel) {
                            const Place middle = place_of(static_cast<double>(plane), pixel);
                            z.add(middle.z + through * through_plane_.z);
                            along.add(middle.along + through * through_plane_.along);
                        });
    }
    Box box = scanned;
    z.put(box, kAxisZ);
    along.put(box, axis_);
    return box;
}

Box Deskewing::scanned_box(const Box& upright) const {
    const auto cross = [](const Place& a, const Place& b) { return a.z * b.along - a.along * b.z; };
    Extent planes, pixels;
    // Half a plane's thickness to either side, a place belongs to another pixel.
    const double spread = std::abs(cross(per_plane_, through_plane_) / cross(per_plane_, per_pixel_)) / 2;
    for_each_corner(upright, axis_, [&](double z, double along) {
        const Place from_corner{z - corner_.z, along - corner_.along};
        planes.add(cross(from_corner, per_pixel_) / cross(per_plane_, per_pixel_));
        for (const double side : {-spread, spread})
            pixels.add(cross(per_plane_, from_corner) / cross(per_plane_, per_pixel_) + (rotates_ ? side : 0));
    });
    Box box = upright;
    planes.put(box, kAxisZ);
    pixels.put(box, axis_);
    return overlap(box, part_);
}

ImageInfo Deskewing::describe(ImageInfo part) const {
    part.shape = box_.shape;
    part.type = SampleType::Float32;
    part.skew.reset();
    part.calibration.voxel_um = upright_voxel(skew_, voxel_um_);
    for (const int axis : {kAxisZ, axis_}) part.calibration.origin[axis] = static_cast<double>(-box_.origin[axis]);
    return part;
}

void Deskewing::read(const Reader& scanned, const Point& origin, View out) const {
    Buffers buffers;
    if (const std::scoped_lock lock(pool_->mutex); !pool_->idle.empty()) {
        buffers = std::move(pool_->idle.back());
        pool_->idle.pop_back();
    }
    const Blocks parts{out.shape, block()};
    for (Index i = 0; i < parts.count(); ++i) {
        const Box wanted{box_.origin + origin + parts[i].origin, parts[i].shape};
        const View to = out.crop(parts[i].origin, parts[i].shape);
        rotates_ ? rotate(scanned, wanted, to, buffers) : shift(scanned, wanted, to, buffers);
    }
    const std::scoped_lock lock(pool_->mutex);
    pool_->idle.push_back(std::move(buffers));
}

/// `wanted` lies in one plane, which is a scanned plane that has been moved.
void Deskewing::shift(const Reader& scanned, const Box& wanted, View out, Buffers& buffers) const {
    const double plane = std::round((static_cast<double>(wanted.origin.z) - corner_.z) / per_plane_.z);
    const double first = static_cast<double>(wanted.origin[axis_]) - place_of(plane, 0).along;
    const double fraction = first - static_cast<double>(floored(first));
    Box box = wanted;
    box.origin.z = std::llround(plane);
    box.origin[axis_] = floored(first) - 1;
    box.shape[axis_] += 3;
    Box measured = overlap(box, part_);
    if (voxels(measured.shape) == 0) return fill(out, 0);
    const View values = buffers.values.view(box.shape), slopes = buffers.slopes.view(box.shape);
    if (measured != box) fill(values, 0);
    scanned(measured.origin - part_.origin, values.crop(measured.origin - box.origin, measured.shape));
    measured.origin = measured.origin - box.origin;
    const Index stride = axis_ == kAxisX ? 1 : box.shape.x;
    if (fraction < kSlack) return copy(values.crop(point_at(stride, box.shape), out.shape), out);
    find_slopes(values, axis_, measured, slopes);
    const auto next = static_cast<float>(fraction), bend = next * (1 - next) / 2;
    for (Index y = 0; y < out.shape.y; ++y) {
        const float *value = values.row(0, y) + stride, *slope = slopes.row(0, y) + stride;
        float* row = out.row(0, y);
        for (Index x = 0; x < out.shape.x; ++x)
            row[x] = (1 - next) * value[x] + next * value[x + stride] + bend * (slope[x] - slope[x + stride]);
    }
}

/// All voxels along the other axis have the same shares, so that axis is laid along the rows.
void Deskewing::rotate(const Reader& scanned, const Box& wanted, View out, Buffers& buffers) const {
    const Box needed = scanned_box(wanted);
    if (voxels(needed.shape) == 0) return fill(out, 0);
    const Box box = overlap(widened(needed, axis_, 1), part_);
    const bool transposes = axis_ == kAxisX;
    const View values = buffers.values.view(transposes ? transposed(box.shape) : box.shape),
               slopes = buffers.slopes.view(values.shape);
    if (transposes) {
        const View plane = buffers.plane.view({1, box.shape.y, box.shape.x});
        for (Index z = 0; z < box.shape.z; ++z) {
            scanned(box.origin - part_.origin + Point{z, 0, 0}, plane);
            transpose_plane(plane, values.crop({z, 0, 0}, transposed(plane.shape)));
        }
    } else {
        scanned(box.origin - part_.origin, values);
    }
    find_slopes(values, kAxisY, {{}, values.shape}, slopes);
    const Index length = wanted.shape[axis_], width = values.shape.x;
    const View sums = buffers.sums.view({transposes ? 1 : 0, length, width});

    for (Index height = 0; height < wanted.shape.z; ++height) {
        const View plane = out.crop({height, 0, 0}, {1, out.shape.y, out.shape.x}), sum = transposes ? sums : plane;
        fill(sum, 0);
        Box slice = wanted;
        std::tie(slice.origin.z, slice.shape.z) = std::pair(wanted.origin.z + height, 1);
        const Box strip = scanned_box(slice);
        std::vector<std::pair<Index, Column>> columns;
        for (Index pixel = strip.origin[axis_]; strip.holds(axis_, pixel); ++pixel) {
            Column column({through_plane_.z, per_pixel_.z}, {through_plane_.along, per_pixel_.along},
                          static_cast<double>(slice.origin.z) - place_of(0, static_cast<double>(pixel)).z);
            if (!column.empty()) columns.emplace_back(pixel, std::move(column));
        }
        for (Index z = strip.origin.z; strip.holds(kAxisZ, z); ++z) {
            for (const auto& [pixel, column] : columns) {
                const Point row{z - box.origin.z, pixel - box.origin[axis_], 0};
                const float *value = &values[row], *slope = &slopes[row];
                const double middle = place_of(static_cast<double>(z), static_cast<double>(pixel)).along -
                                      static_cast<double>(wanted.origin[axis_]);
                const Index first = std::max<Index>(floored(middle + column.reach.low + 0.5), 0);
                Share done = column.before(static_cast<double>(first) - 0.5 - middle);
                for (Index at = first; at < length && static_cast<double>(at) - 0.5 < middle + column.reach.high;
                     ++at) {
                    const Share upto = column.before(static_cast<double>(at) + 0.5 - middle);
                    const auto area = static_cast<float>(upto.area - done.area),
                               moment = static_cast<float>(upto.moment - done.moment);
                    float* to = sum.row(0, at);
                    for (Index x = 0; x < width; ++x) to[x] += area * value[x] + moment * slope[x];
                    done = upto;
                }
            }
        }
        if (transposes) transpose_plane(sum, plane);
    }
}

Reader Deskewing::reader(Reader scanned) const {
    return [*this, scanned = std::move(scanned)](const Point& origin, View out) { read(scanned, origin, out); };
}

Volume Deskewing::apply(const Volume& scanned) const {
    Volume upright(box_.shape);
    read_side_by_side(reader(reader_of(scanned.view())), upright.view());
    return upright;
}

Shape Deskewing::block() const {
    const Shape& whole = box_.shape;
    const Shape best = cuts_rows() ? Shape{16, 32, whole.x}
                       : rotates_  ? Shape{4, 64, whole.x}
                                   : Shape{1, std::max<Index>(kRunVoxels / whole.x, 16), whole.x};
    return overlap({{}, best}, {{}, whole}).shape;
}

DeskewedSource::DeskewedSource(std::shared_ptr<const Source> scanned, const Deskewing& deskewing)
    : scanned_(std::move(scanned)), deskewing_(deskewing), info_(deskewing.describe(scanned_->info())) {}

void DeskewedSource::read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const {
    deskewing_.read([&](const Point& origin, View out) { scanned_->read(id, origin, out); }, box.origin,
                    View::dense(reinterpret_cast<float*>(samples.data()), box.shape));
}

}  // namespace parfocal
