#include "core/pipeline/sixteen_bits.h"

#include <algorithm>
#include <cmath>

#include "core/image/statistics.h"
#include "core/io/writer.h"

namespace parfocal {

std::vector<double> scales_for_16_bits(const ImageInfo& result, const RunReader& read, const Monitor& monitor) {
    const Index each = voxels(result.shape);
    std::vector<float> values;
    const auto for_each_piece = [&](const std::function<void(Index channel)>& visit) {
        for (Index number = 0; number < result.volumes(); ++number) {
            for (Index first = 0; first < each; first += std::ssize(values)) {
                monitor.check();
                values.resize(std::min(each - first, Index{1} << 18));
                read(number * each + first, values);
                visit(result.volume(number).c);
            }
        }
    };
    std::vector<Statistics> exact(result.channels), rounded(result.channels);
    for_each_piece([&](Index c) { exact[c].add(values); });
    const double shared = scale_for_16_bits(std::ranges::max(exact, {}, &Statistics::max).max);
    for_each_piece([&](Index c) {
        for (float& value : values) value = std::rint(static_cast<float>(value * shared));
        rounded[c].add(values);
    });
    // A channel gets a scale of its own only if the shared one would round off a noticeable part of its light.
    std::vector<double> scales(result.channels, shared);
    for (Index c = 0; c < result.channels; ++c) {
        if (std::abs(rounded[c].sum - shared * exact[c].sum) > 0.005 * shared * exact[c].sum)
            scales[c] = std::max(std::exp2(std::floor(std::log2(65535 / exact[c].max))), shared);
    }
    return scales;
}

std::vector<double> as_recorded(std::vector<double> scales) {
    if (std::ranges::count(scales, scales.front()) == std::ssize(scales)) scales.resize(1);
    return scales;
}

}  // namespace parfocal
