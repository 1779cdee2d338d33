#include "core/deconv/measurement.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/compute/backend.h"

namespace parfocal {

Measurement measure(Volume image, const Volume* mask) {
    Measurement result{std::move(image)};
    const std::span<float> values = result.values.values();
    double sum = 0;
    float peak = 0;
    Index brightest = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const float value = values[i];
        const bool masked = mask != nullptr && !(std::abs(mask->values()[i]) > 0);
        if (!std::isfinite(value) || masked) {
            ++result.unmeasured;
            values[i] = kUnmeasured;
            continue;
        }
        values[i] = std::max(value, 0.0F);
        sum += values[i];
        if (value > peak) {
            peak = value;
            brightest = static_cast<Index>(i);
        }
    }
    const Shape& shape = result.values.shape();
    result.brightest = {brightest / (shape.y * shape.x), brightest / shape.x % shape.y, brightest % shape.x};
    if (sum == 0) return result;

    result.mean = sum / static_cast<double>(voxels(shape) - result.unmeasured);
    result.scale = std::ldexp(1.0, std::clamp(-std::ilogb(result.mean), -120, 120));
    const auto scale = static_cast<float>(result.scale);
    for (float& value : values) value = value < 0 ? kUnmeasured : value * scale;
    return result;
}

}  // namespace parfocal
