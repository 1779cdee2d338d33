#include "core/psf/shear.h"

#include <array>
#include <cmath>
#include <numbers>

#include "core/image/statistics.h"
#include "core/psf/clean.h"
#include "core/psf/prepare.h"

namespace parfocal {
namespace {

/// A cubic would widen a PSF that is only two pixels across, so this is the Lanczos kernel with so many lobes.
constexpr Index kLobes = 4;

/// Moves a plane by so many pixels along an axis. It wraps around in `to`, which may be wider.
void add_moved(ConstView from, View to, int axis, double by) {
    const double whole = std::floor(by);
    std::array<double, 2 * kLobes> weights{};
    double sum = 0;
    for (Index tap = 0; tap < 2 * kLobes; ++tap) {
        const double phase = std::numbers::pi * (static_cast<double>(tap + 1 - kLobes) - (by - whole));
        sum += weights.at(tap) =
            std::abs(phase) < 1e-6 ? 1 : kLobes * std::sin(phase) * std::sin(phase / kLobes) / (phase * phase);
    }
    for (Index tap = 0; tap < 2 * kLobes; ++tap) {
        const auto weight = static_cast<float>(weights.at(tap) / sum);
        Point offset;
        offset[axis] = wrap(std::llround(whole) + tap + 1 - kLobes, to.shape[axis]);
        for (Index y = 0; y < from.shape.y; ++y) {
            const float* row = from.row(0, y);
            float* moved = to.row(0, (y + offset.y) % to.shape.y);
            const Index unwrapped = std::min(from.shape.x, to.shape.x - offset.x);
            for (Index x = 0; x < unwrapped; ++x) moved[x + offset.x] += weight * row[x];
            for (Index x = unwrapped; x < from.shape.x; ++x) moved[x - unwrapped] += weight * row[x];
        }
    }
}

template <class T>
BasicView<T> plane_of(BasicView<T> volume, Index z) {
    return volume.crop({z, 0, 0}, {1, volume.shape.y, volume.shape.x});
}

}  // namespace

Psf sheared(Psf upright, const Shear& shear) {
    const Volume values = std::move(upright.values);
    const Index last = values.shape().z - 1;
    Psf psf = std::move(upright);
    if (shear.flipped) std::tie(psf.origin.z, psf.shift.z) = std::pair(last - psf.origin.z, -psf.shift.z);
    const auto offset_of = [&, source = psf.origin.z - psf.shift.z](Index z) {
        return static_cast<double>(source - z) * shear.pixels;
    };
    const Index margin = 1 - std::llround(std::min(offset_of(0), offset_of(last))) + kLobes;
    Shape shape = values.shape();
    shape[shear.axis] += margin + std::llround(std::max(offset_of(0), offset_of(last))) + kLobes + 1;
    psf.values = Volume(shape);
    for (Index z = 0; z <= last; ++z) {
        add_moved(plane_of(values.view(), shear.flipped ? last - z : z), plane_of(psf.values.view(), z), shear.axis,
                  static_cast<double>(margin) + offset_of(z));
    }
    for (float& value : psf.values.values()) value = std::max(value, 0.0F);
    psf.values = prepare_psf(std::move(psf.values), true, "that was sheared").values;
    psf.shift[shear.axis] += std::llround(offset_of(psf.origin.z));
    psf.origin[shear.axis] += margin + std::llround(offset_of(psf.origin.z));
    return psf;
}

Volume unsheared(const Volume& scanned, const Shear& shear, Index fixed) {
    Volume upright(scanned.shape());
    const Index last = scanned.shape().z - 1;
    for (Index z = 0; z <= last; ++z) {
        add_moved(plane_of(scanned.view(), z), plane_of(upright.view(), shear.flipped ? last - z : z), shear.axis,
                  static_cast<double>(z - fixed) * shear.pixels);
    }
    return upright;
}

Zyx<double> lean_of(const Volume& psf) {
    const Volume calm = smoothed(psf);
    const Point peak = point_at(std::ranges::max_element(calm.values()) - calm.values().begin(), calm.shape());
    const double level = Pedestal(calm, peak).level, height = calm[peak] - level;
    Zyx<double> lean;
    double spread = 0;
    // Smoothing along Z would pull the planes together, so the centres are those of the PSF itself.
    const auto centre_of = [&](Index z, const Point& near, Index reach) -> std::optional<Zyx<double>> {
        const Box box = box_around({z, near.y, near.x}, {1, 2 * reach + 1, 2 * reach + 1}, psf.shape());
        const ConstView plane = psf.view().crop(box.origin, box.shape);
        double top = 0, sum = 0;
        for_each_point(box.shape, [&](const Point& at) { top = std::max(top, plane[at] - level); });
        if (top < (std::abs(z - peak.z) > 1 ? 0.5 : 0.1) * height) return std::nullopt;
        Zyx<double> centre;
        for_each_point(box.shape, [&](const Point& at) {
            const double above = std::max(plane[at] - level - 0.4 * top, 0.0);
            sum += above;
            for (const int axis : {kAxisY, kAxisX})
                centre[axis] += above * static_cast<double>(box.origin[axis] + at[axis]);
        });
        return Zyx<double>{0, centre.y / sum, centre.x / sum};
    };
    const std::optional<Zyx<double>> focus = height > 0 ? centre_of(peak.z, peak, 8) : std::nullopt;
    for (const Index way : {-1, 1}) {
        std::optional<Zyx<double>> last = focus;
        for (Index planes = way; last && peak.z + planes >= 0 && peak.z + planes < psf.shape().z; planes += way) {
            last = centre_of(peak.z + planes, {0, std::llround(last->y), std::llround(last->x)}, 12);
            if (!last) break;
            spread += static_cast<double>(planes * planes);
            for (const int axis : {kAxisY, kAxisX})
                lean[axis] += static_cast<double>(planes) * ((*last)[axis] - (*focus)[axis]);
        }
    }
    return spread > 0 ? Zyx<double>{0, lean.y / spread, lean.x / spread} : lean;
}

}  // namespace parfocal
