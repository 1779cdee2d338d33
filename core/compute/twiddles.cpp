#include "core/compute/twiddles.h"

#include <numbers>

namespace parfocal {

std::complex<float> root_of_unity(Index part, Index whole) {
    const double turn = static_cast<double>(wrap(part, whole)) / static_cast<double>(whole);
    return std::complex<float>(std::polar(1.0, 2 * std::numbers::pi * turn));
}

std::vector<std::complex<float>> fold_twists(Index length) {
    std::vector<std::complex<float>> twists(length);
    for (Index j = 0; j < length; ++j) twists[j] = root_of_unity(j, 4 * length);
    return twists;
}

}  // namespace parfocal
