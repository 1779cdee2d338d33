#include "core/compute/grid.h"

#include <limits>

namespace parfocal {
namespace {

std::optional<Index> cheapest_length(const Axis& axis, int number, const LengthCost& cost) {
    const Index fold = number == kAxisX ? 2 : 1;
    std::optional<Index> best;
    double least_time = std::numeric_limits<double>::infinity();
    const auto consider = [&](Index length) {
        const std::optional<double> per_point = cost(number, length);
        if (!per_point || *per_point * static_cast<double>(length) >= least_time) return;
        least_time = *per_point * static_cast<double>(length);
        best = length * fold;
    };
    // A periodic axis needs no padding if the transform wraps as it does. A folded row wraps with a change of sign.
    if (axis.periodic && fold == 1) consider(axis.image);
    const Index least = divide_up(axis.least_grid(), fold);
    for (Index length = least; length <= least + least / 3 + 2; ++length) consider(length);
    return best;
}

}  // namespace

std::optional<Problem> choose_grid(Problem problem, const LengthCost& cost) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::optional<Index> length = cheapest_length(problem.axes[axis], axis, cost);
        if (!length) return std::nullopt;
        problem.axes[axis].grid = *length;
    }
    return problem;
}

}  // namespace parfocal
