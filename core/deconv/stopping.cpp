#include "core/deconv/stopping.h"

#include <algorithm>
#include <cmath>

namespace parfocal {

bool search_is_over(const std::vector<double>& deviances, Index most, double toll) {
    if (deviances.empty()) return false;
    // Momentum makes the curve swing, so a rise has to last.
    const Index best = best_iteration(deviances, toll);
    return std::ssize(deviances) >= std::min(best + 3 + best / 6, most);
}

Index best_iteration(const std::vector<double>& deviances, double toll) {
    const auto cost = [&](const double& deviance) {
        return deviance * (1 + toll * static_cast<double>(&deviance - deviances.data()));
    };
    return std::ranges::min_element(deviances, {}, cost) - deviances.begin() + 1;
}

Index count_to_run(Index best, double psf_width) {
    // Fitted on phantoms of nuclei and of filaments, with widths from 1 to 2.7.
    return static_cast<Index>(
        std::ceil(static_cast<double>(best) * std::clamp(0.6 + 0.8 * (psf_width - 1.2), 0.6, 1.0)));
}

}  // namespace parfocal
