#include "core/image/statistics.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace parfocal {
namespace {

template <class T>
void add_values(Statistics& total, std::span<const T> values) {
    double sum = 0;  // Summed apart, so that a large total does not swallow small values.
    for (const double value : values) {
        if (!std::isfinite(value)) {
            ++total.not_finite;
            continue;
        }
        total.min = std::min(total.min, value);
        total.max = std::max(total.max, value);
        sum += value;
        ++total.finite;
    }
    total.sum += sum;
}

}  // namespace

void Statistics::add(std::span<const float> values) { add_values(*this, values); }

void Statistics::add(std::span<const double> values) { add_values(*this, values); }

Statistics statistics(const Volume& volume) {
    Statistics total;
    total.add(volume.values());
    return total;
}

Statistics statistics(const Source& source, const Monitor& monitor) {
    const ImageInfo& info = source.info();
    const Shape plane_shape{1, info.shape.y, info.shape.x};
    std::vector<double> plane(static_cast<std::size_t>(voxels(plane_shape)));
    Statistics total;
    for (Index volume = 0; volume < info.volumes(); ++volume) {
        for (Index z = 0; z < info.shape.z; ++z) {
            monitor.check();
            source.read(info.volume(volume), {z, 0, 0}, BasicView<double>::dense(plane.data(), plane_shape));
            total.add(plane);
        }
    }
    return total;
}

DisplayRange display_range(const Volume& volume, double clipped) {
    const std::span<const float> values = volume.values();
    // An odd step does not lock on to the rows of a camera frame.
    const std::size_t step = (values.size() >> 20) | 1;
    std::vector<float> sample;
    for (std::size_t i = 0; i < values.size(); i += step) {
        if (std::isfinite(values[i])) sample.push_back(values[i]);
    }
    if (sample.empty()) return {};
    const auto quantile = [&](double share) {
        const auto nth = sample.begin() + std::lround(share * static_cast<double>(sample.size() - 1));
        std::ranges::nth_element(sample, nth);
        return *nth;
    };
    DisplayRange range{quantile(clipped), quantile(1 - clipped)};
    // A few beads in the dark are all within the clipped share.
    if (range.high <= range.low) range.high = static_cast<float>(statistics(volume).max);
    if (range.high <= range.low) range.high = range.low + std::max(1.0F, std::abs(range.low));
    return range;
}

Volume project_maximum(ConstView volume, int axis) {
    const int down = axis == kAxisZ ? kAxisY : kAxisZ;
    const int across = axis == kAxisX ? kAxisY : kAxisX;
    Volume plane({1, volume.shape[down], volume.shape[across]}, -std::numeric_limits<float>::infinity());
    for_each_point(volume.shape, [&](const Point& at) {
        float& brightest = plane[{0, at[down], at[across]}];
        brightest = std::max(brightest, volume[at]);
    });
    return plane;
}

}  // namespace parfocal
