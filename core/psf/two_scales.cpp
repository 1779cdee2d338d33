#include "core/psf/two_scales.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/image/statistics.h"
#include "core/psf/measure.h"
#include "core/psf/passband.h"

namespace parfocal {
namespace {

/// The haze reaches at most this many coarse voxels each way. What comes from further off is nearly even.
constexpr Shape kFarthestHaze{48, 32, 32};

/// It is 1 up to a half, and 0 from 1 on.
double taper(double distance) {
    return distance <= 0.5 ? 1 : distance >= 1 ? 0 : std::pow(std::cos(std::numbers::pi * (distance - 0.5)), 2);
}

/// Adds the light of `psf` to the coarse voxels that it falls on. A voxel on the border of two is shared between them.
void add_binned(const Psf& psf, const Shape& binning, Volume& coarse) {
    const Box all{{}, coarse.shape()};
    for_each_point(psf.values.shape(), [&](const Point& at) {
        Point first, count;
        for (int axis = 0; axis < 3; ++axis) {
            const Index halves = 2 * (at[axis] - psf.origin[axis]) + binning[axis], period = 2 * binning[axis];
            count[axis] = wrap(halves, period) == 0 ? 2 : 1;
            first[axis] = (halves - wrap(halves, period)) / period + 1 - count[axis] + middle(all.shape)[axis];
        }
        for_each_point(count, [&](const Point& step) {
            if (all.contains(first + step)) coarse[first + step] += psf.values[at] / static_cast<float>(voxels(count));
        });
    });
}

/// Returns the radius, in pixels, that holds half of the light of plane `z`.
double half_light_radius(const Psf& psf, Index z) {
    const Shape& shape = psf.values.shape();
    std::vector<double> light(shape.y + shape.x);
    for_each_point({1, shape.y, shape.x}, [&](const Point& at) {
        light[std::lround(std::hypot(at.y - psf.origin.y, at.x - psf.origin.x))] += psf.values[{z, at.y, at.x}];
    });
    std::partial_sum(light.begin(), light.end(), light.begin());
    return static_cast<double>(std::ranges::lower_bound(light, light.back() / 2) - light.begin());
}

}  // namespace

CoreWindow::CoreWindow(const Zyx<double>& widths, double spread, const Shape& image) {
    for (const int axis : {kAxisY, kAxisX}) {
        reach[axis] = std::clamp<Index>(std::llround(7.7 * widths[axis]), 10, 96);
        binning[axis] = 3 * reach[axis] / 10;
    }
    // The haze begins at half the reach, where the light must have spread over several coarse pixels.
    const double planes = std::max(3.2 * widths.z, 3.2 * static_cast<double>(binning.x) / spread);
    reach.z = std::llround(std::clamp(planes, 2.0, std::clamp(static_cast<double>(image.z - 1), 12.0, 64.0)));
    binning.z = std::max<Index>(reach.z / 5, 1);
}

double CoreWindow::operator()(const Zyx<double>& offset) const {
    const auto share = [&](int axis) { return offset[axis] / static_cast<double>(reach[axis] + 1); };
    const double deep = taper(std::abs(share(kAxisZ)));
    return deep == 0 ? 0 : deep * taper(std::sqrt(share(kAxisY) * share(kAxisY) + share(kAxisX) * share(kAxisX)));
}

Shape CoreWindow::coarse_box(const Shape& image) const {
    Shape box;
    for (int axis = 0; axis < 3; ++axis)
        box[axis] =
            2 * std::min(divide_up(std::max(image[axis] - 1, 2 * reach[axis]), binning[axis]), kFarthestHaze[axis]) + 1;
    return box;
}

CoarsePsf join_scales(const Psf& core, Volume haze, const Shape& binning) {
    CoarsePsf coarse{binning, haze, std::move(haze)};
    add_binned(core, binning, coarse.whole);
    const double sum = statistics(coarse.whole).sum;
    for (Volume* part : {&coarse.whole, &coarse.haze}) {
        for (float& value : part->values()) value = static_cast<float>(value / sum);
    }
    return coarse;
}

Psf in_two_scales(Psf whole, const Shape& image) {
    const Shape& shape = whole.values.shape();
    const Zyx<std::optional<double>> widths = psf_widths(whole.values, whole.origin);
    if (image.z == 1 || !widths.z || !widths.y || !widths.x) return whole;
    const Index away = std::min<Index>({std::llround(2 * *widths.z) + 1, whole.origin.z, shape.z - 1 - whole.origin.z});
    const double radius =
        std::min(half_light_radius(whole, whole.origin.z - away), half_light_radius(whole, whole.origin.z + away));
    const CoreWindow window({*widths.z, *widths.y, *widths.x}, (radius + 0.1) / static_cast<double>(away), image);
    const Box box = overlap({whole.origin - window.reach, window.box()}, {{}, shape});
    if (voxels(shape) < 6 * voxels(box.shape) || !box.contains(whole.source())) return whole;

    Psf core{Volume(box.shape), whole.origin - box.origin}, rest{whole.values, whole.origin};
    for_each_point(box.shape, [&](const Point& at) {
        const Point offset = at - core.origin;
        const double share =
            window({static_cast<double>(offset.z), static_cast<double>(offset.y), static_cast<double>(offset.x)});
        core.values[at] = static_cast<float>(share * whole.values[box.origin + at]);
        rest.values[box.origin + at] -= core.values[at];
    });
    const double light = statistics(core.values).sum;
    if (light > 0.75) return whole;
    Shape coarse;
    for (int axis = 0; axis < 3; ++axis)
        coarse[axis] =
            2 * divide_up(std::max(whole.origin[axis], shape[axis] - 1 - whole.origin[axis]), window.binning[axis]) + 1;
    Volume haze(overlap({{}, coarse}, {{}, kFarthestHaze + kFarthestHaze + Shape{1, 1, 1}}).shape);
    add_binned(rest, window.binning, haze);
    core.coarse = join_scales(core, std::move(haze), window.binning);
    for (float& value : core.values.values()) value = static_cast<float>(value / light);
    core.brightness = 1 / light;
    core.shift = whole.shift;
    core.passband = find_passband(core);
    return core;
}

}  // namespace parfocal
