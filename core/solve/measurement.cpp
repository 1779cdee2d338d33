#include "core/solve/measurement.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/image/statistics.h"

namespace parfocal {
namespace {

struct Light {
    double sum = 0;
    float peak = 0;
    Point brightest;
    Index unmeasured = 0, padding = 0, saturated = 0;
};

Light light_of(const Band& band, const std::function<float(Index)>& ceiling) {
    Light light;
    band.for_each_row([&](const Point& first, std::span<const float> row) {
        RowSummary found = summarize(row, 0);
        float brightest = found.max;
        if (found.finite < std::ssize(row)) {
            const Index saturated = ceiling ? std::ranges::count(row, kSaturatedMark) : 0;
            light.saturated += saturated;
            light.padding += std::ranges::count(row, kPaddingMark);
            light.unmeasured += std::ssize(row) - found.finite - saturated;
            if (saturated > 0) {
                found.sum += static_cast<double>(saturated) * ceiling(first.z);
                found.max = std::max(found.max, ceiling(first.z));
                brightest = kSaturatedMark;
            }
        }
        light.sum += found.sum;
        if (found.max <= light.peak) return;
        light.peak = found.max;
        light.brightest = first + Point{0, 0, std::ranges::find(row, brightest) - row.begin()};
    });
    return light;
}

}  // namespace

Measurement Measurement::part_of(const Box& box) const {
    Measurement some = *this;
    some.part = {part.origin + box.origin, box.shape};
    return some;
}

Reader Measurement::reader() const {
    return [data = *this](const Point& origin, View out) { data.read(origin, out); };
}

Reader Measurement::haze_reader() const {
    return [whole = haze, corner = part.origin](const Point& origin, View out) { whole(corner + origin, out); };
}

Measurement measure(const Store& image, Sweeper& sweeper, const std::function<float(Index)>& ceiling,
                    std::optional<double> mean) {
    Measurement result{.values = image, .part = {{}, image.shape()}};
    double sum = 0;
    for (const Light& light : sweeper.gather(image, 0, [&](const Band& band) { return light_of(band, ceiling); })) {
        sum += light.sum;
        result.unmeasured += light.unmeasured;
        result.padding += light.padding;
        result.saturated += light.saturated;
        if (light.peak > result.peak) std::tie(result.peak, result.brightest) = std::tie(light.peak, light.brightest);
    }
    result.mean = mean.value_or(sum > 0 ? sum / static_cast<double>(voxels(image.shape()) - result.unmeasured) : 0);
    if (result.mean > 0) result.scale = std::ldexp(1.0, std::clamp(-std::ilogb(result.mean), -120, 120));

    sweeper.edit(image, [&, scale = static_cast<float>(result.scale)](const Band& band) {
        band.for_each_row([&](const Point& first, std::span<float> row) {
            const float saturated =
                ceiling ? std::max(ceiling(first.z) * scale * kSaturatedFactor, kLeastSaturated) : kUnmeasured;
            for (float& value : row) {
                const float scaled = std::max(value, 0.0F) * scale;
                const float special = value == kSaturatedMark ? saturated
                                      : value == kPaddingMark ? kPadding
                                                              : kUnmeasured;
                value = is_finite(value) ? scaled : special;
            }
        });
    });
    return result;
}

Measurement measure(Volume image) {
    Sweeper sweeper(1);
    return measure(Store(std::move(image)), sweeper);
}

}  // namespace parfocal
