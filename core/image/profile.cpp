#include "core/image/profile.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace parfocal {

std::optional<double> full_width_at_half_maximum(std::span<const double> values) {
    if (values.empty() || !std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        return std::nullopt;
    const std::ptrdiff_t peak = std::ranges::max_element(values) - values.begin();
    const double half = (values[peak] + std::ranges::min(values)) / 2;
    const auto crossing = [&](std::ptrdiff_t step) -> std::optional<double> {
        for (std::ptrdiff_t at = peak + step; at >= 0 && at < std::ssize(values); at += step) {
            if (values[at] >= half) continue;
            const double overshoot = (half - values[at]) / (values[at - step] - values[at]);
            return static_cast<double>(at) - static_cast<double>(step) * overshoot;
        }
        return std::nullopt;
    };
    const std::optional<double> left = crossing(-1);
    const std::optional<double> right = crossing(1);
    return left && right ? std::optional(*right - *left) : std::nullopt;
}

}  // namespace parfocal
