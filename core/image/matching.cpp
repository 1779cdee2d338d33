#include "core/image/matching.h"

#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace parfocal {
namespace {

/// Averages a square around each pixel, or as much of it as lies within the plane.
Volume box_mean(Volume planes, Index radius) {
    for (const int axis : {kAxisX, kAxisY}) {
        Shape lines = planes.shape();
        const Index length = std::exchange(lines[axis], 1), stride = axis == kAxisX ? 1 : planes.shape().x;
        std::vector<double> sums(length + 1);
        for_each_point(lines, [&](const Point& start) {
            float* line = &planes[start];
            for (Index i = 0; i < length; ++i)
                sums[i + 1] = sums[i] + (std::isfinite(line[i * stride]) ? line[i * stride] : 0);
            for (Index i = 0; i < length; ++i) {
                const Index first = std::max<Index>(i - radius, 0), end = std::min(i + radius + 1, length);
                line[i * stride] = static_cast<float>((sums[end] - sums[first]) / static_cast<double>(end - first));
            }
        });
    }
    return planes;
}

}  // namespace

Volume details_of(const Volume& planes, Index radius) {
    Volume details = box_mean(planes, 1);
    const Volume broad = box_mean(planes, radius);
    std::ranges::transform(details.values(), broad.values(), details.values().begin(), std::minus());
    return details;
}

double product_at(ConstView fixed, ConstView moved, const Point& shift, Index margin) {
    double sum = 0;
    for_each_row({fixed.shape.z, fixed.shape.y - 2 * margin, 1}, [&](Index z, Index y) {
        const float *one = fixed.row(z, y + margin), *other = moved.row(z, y + margin + shift.y);
        sum += std::transform_reduce(one + margin, one + fixed.shape.x - margin, other + margin + shift.x, 0.0F);
    });
    return sum;
}

}  // namespace parfocal
