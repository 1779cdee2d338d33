#include "core/estimate/overshoot.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/image/statistics.h"

namespace parfocal {

Volume give_way(Volume& haze, const Measurement& data, const Volume& model, Sweeper& sweeper) {
    const Shape& shape = model.shape();
    const auto for_each_voxel = [&](const auto& visit) {
        sweeper.run(shape.z, [&](Index z, int) {
            for_each_point({1, shape.y, shape.x}, [&](const Point& at) { visit(Point{z, at.y, at.x}); });
        });
    };
    const auto level = [&](const Point& at) { return std::max(model[at] * data.scale, 1e-6); };
    Volume residual(shape);
    for_each_voxel([&](const Point& at) {
        const float value = data.values.view()[at];
        if (is_plain(value)) residual[at] = static_cast<float>(level(at)) - value;
    });
    Volume excess = smoothed(residual);
    std::vector<double> variances(shape.z);
    sweeper.run(shape.z, [&](Index z, int) {
        double sum = 0;
        for_each_point({1, shape.y, shape.x}, [&](Point at) {
            at.z = z;
            sum += std::pow(residual[at] - excess[at], 2) / level(at);
        });
        variances[z] = sum;
    });
    // The smoothing leaves about a quarter of the noise.
    const double noise =
        0.25 * std::sqrt(std::accumulate(variances.begin(), variances.end(), 0.0) / static_cast<double>(voxels(shape)));

    for_each_voxel([&](const Point& at) {
        // Where the core has much of the light, the misfit is that of the coarse grid itself.
        const double hazy = std::clamp((haze[at] / level(at) - 0.6) / 0.2, 0.0, 1.0);
        excess[at] =
            static_cast<float>(hazy * std::max(excess[at] - 2 * noise * std::sqrt(level(at)) - 0.01 * level(at), 0.0));
    });
    const Volume spread = smoothed(dilated(excess, {1, 4, 4}), 3);
    for_each_voxel([&](const Point& at) { haze[at] = std::max(haze[at] - 2.5F * spread[at], 0.0F); });
    return excess;
}

}  // namespace parfocal
