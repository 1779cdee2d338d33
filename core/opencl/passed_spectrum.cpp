#include "core/opencl/passed_spectrum.h"

#include <algorithm>
#include <cmath>

namespace parfocal::opencl {
namespace {

/// How many cycles of the line the frequency makes that kernels/line.cl stores at `place`.
Index cycles_at(const LinePlan& plan, Index place) {
    const auto [first, middle, last] = plan.radices;
    const Index blocks = Index{first} * middle, block = place % blocks;
    const Index frequency = block / middle + first * (block % middle) + place - block;
    return std::min(frequency, plan.length() - frequency);
}

}  // namespace

PassedSpectrum::PassedSpectrum(const FusedPlan& plan, Index tile, Index width, double passband) {
    const Index columns = plan.x.length(), rows = plan.y.length(), run = columns / plan.x.radices[2];
    // For each tile, this is the highest frequency along Y that one of its columns passes, or -1.
    std::vector<Index> highest(width / tile, -1);
    for (Index first = 0; first < columns; first += run) {
        const Index lowest = std::min(first, columns - (first + run - 1));
        const double room =
            passband * passband - std::pow(static_cast<double>(lowest) / static_cast<double>(columns), 2);
        if (room < 0) left_out |= 1U << (first / run);
        for (Index each = first / tile; room >= 0 && each * tile < first + run; ++each)
            highest[each] = std::max(highest[each], static_cast<Index>(std::sqrt(room) * static_cast<double>(rows)));
    }
    const auto add = [](auto& groups, Index group, Index limit) {
        if (groups.empty() || groups.back()[0] != group)
            groups.push_back({static_cast<std::int32_t>(group), static_cast<std::int32_t>(limit)});
    };
    for (Index each = 0; each < std::ssize(highest); ++each) {
        for (Index column = 0; highest[each] >= 0 && column < tile; column += plan.y.lines)
            add(y_groups, (each * tile + column) / plan.y.lines, highest[each]);
        for (Index row = 0; row < rows; ++row) {
            const bool passed = cycles_at(plan.y, row) <= highest[each];
            for (Index column = 0; passed && column < tile; column += plan.z.lines)
                add(z_groups, ((each * rows + row) * tile + column) / plan.z.lines, 0);
        }
    }
}

}  // namespace parfocal::opencl
