#include "core/opencl/fused_plan.h"

#include <algorithm>
#include <cmath>

#include "core/compute/fourier.h"
#include "core/compute/grid.h"

namespace parfocal::opencl {
namespace {

/// Those of kernels/butterflies.h.
constexpr std::array kRadices{1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14,
                              15, 16, 18, 20, 21, 22, 24, 25, 26, 27, 28, 30, 32};

bool is_radix(Index points) { return std::ranges::binary_search(kRadices, points); }

/// As the kernels declare it.
Index local_bytes(int axis, const LinePlan& plan, bool periodic) {
    const auto [first, middle, last] = plan.radices;
    const Index slots = Index{first} * middle * (last | 1);
    const Index second_copy = axis == kAxisZ ? slots : axis == kAxisX && periodic ? plan.length() : 0;
    return (slots + second_copy) * plan.lines * Index{sizeof(std::complex<float>)};
}

/// The share that is wasted when `count` is rounded up to `step`.
double waste(Index count, Index step) {
    return static_cast<double>(round_up(count, step)) / static_cast<double>(count) - 1;
}

/// This and column_cost() are fitted to timings on an H100 and an H200: see tests/bench/fused_tuning.cpp.
double row_cost(const LinePlan& plan) {
    const auto [first, middle, last] = plan.radices;
    const auto group = static_cast<double>(plan.group());
    double cost = middle > 1 ? 0.058 : 0;
    for (const int radix : plan.radices) {
        if (radix > 1) cost += 0.023 * waste(plan.length() / radix, plan.threads) + 0.002 * std::max(radix - 16, 0);
    }
    // The first stage moves the voxels, best with one small butterfly for every work-item and in whole sectors.
    const Index span = plan.length() / first;
    cost += (plan.threads != span ? 0.063 : 0) + 0.076 * waste(span, 8) + 0.029 * waste(plan.threads, 16);
    cost += 0.0053 * std::abs(first - 8) + 0.0036 * static_cast<double>(plan.length()) / plan.threads;
    // The last moves the spectrum, and needs several loads under way.
    cost += last > 1 ? 0.29 / last : 0;
    cost +=
        0.095 * group / 256 + 0.21 * waste(plan.group(), 32) - 0.14 / plan.lines + (group < 64 ? 16 / group - 0.25 : 0);
    // The other passes work on whole tiles. Tiny groups and first stages are slower than the terms above suggest.
    cost += 0.1 * waste(plan.length(), 16) + (first < 7 ? 0.05 : 0) + (group < 100 ? 0.04 : 0);
    return std::exp(cost);
}

double column_cost(int axis, const LinePlan& plan) {
    const auto [first, middle, last] = plan.radices;
    double cost = middle > 1 ? 1.1 : 1;
    for (const int radix : plan.radices) {
        if (radix > 1) cost += 0.1 * waste(plan.length() / radix, plan.threads) + 0.01 * std::max(radix - 16, 0);
    }
    cost += (axis == kAxisY ? 0.8 : 1.6) / (plan.lines * plan.lines);
    if (plan.group() < 128) cost += 16.0 / static_cast<double>(plan.group()) - 0.125;
    // Along Z the first stage does all the memory traffic, and a large one runs out of registers first.
    if (axis == kAxisZ) cost += (plan.threads != plan.length() / first ? 0.08 : 0) + 0.005 * std::max(first - 16, 0);
    return cost;
}

void add_groupings(int axis, const std::array<int, 3>& radices, bool periodic, const GroupLimits& limits,
                   std::vector<LinePlan>& plans) {
    LinePlan plan{radices};
    std::vector<Index> thread_counts;
    for (const int radix : radices) {
        if (radix > 1 || plan.length() == 1) thread_counts.push_back(plan.length() / radix);
    }
    const int most_items = std::min(limits.work_items, 256);
    for (plan.lines = 1; plan.lines <= std::min(64, most_items); plan.lines *= 2) {
        // Some drivers keep a little local memory for the arguments.
        if (local_bytes(axis, plan, periodic) + 64 > limits.local_bytes) break;
        std::vector<int> tried;
        for (const Index wanted : thread_counts) {
            // Too many for a group: the fewest that need no more rounds than the most would.
            plan.threads = static_cast<int>(divide_up(wanted, divide_up(wanted, most_items / plan.lines)));
            if (std::ranges::find(tried, plan.threads) != tried.end()) continue;
            tried.push_back(plan.threads);
            plan.cost = axis == kAxisX ? row_cost(plan) : column_cost(axis, plan);
            plans.push_back(plan);
        }
    }
}

}  // namespace

std::vector<LinePlan> line_plans(int axis, Index length, bool periodic, const GroupLimits& limits) {
    std::vector<LinePlan> plans;
    for (const int first : kRadices) {
        if (length % first != 0 || (first == 1 && length > 1)) continue;
        for (const int middle : kRadices) {
            if (length % (Index{first} * middle) != 0 || !is_radix(length / first / middle)) continue;
            const int last = static_cast<int>(length / first / middle);
            if (last > 1 || middle == 1) add_groupings(axis, {first, middle, last}, periodic, limits, plans);
        }
    }
    std::ranges::stable_sort(plans, {}, &LinePlan::cost);
    return plans;
}

std::optional<LinePlan> plan_line(int axis, Index length, const Problem& problem, const GroupLimits& limits) {
    const std::vector<LinePlan> plans = line_plans(axis, length, problem.periodic(), limits);
    if (plans.empty()) return std::nullopt;
    // The loads, the stores and the pointwise steps are all unrolled with the first stage.
    const auto code = [](const LinePlan& plan) {
        return 3 * std::max(plan.radices[0], 4) + 2 * (plan.radices[1] + plan.radices[2]);
    };
    return problem.brief ? std::ranges::min(plans, {}, code) : plans.front();
}

std::optional<FusedPlan> plan_fused(const Problem& fitted, const GroupLimits& limits) {
    FusedPlan plan;
    for (int axis = 0; axis < 3; ++axis) {
        const std::optional<LinePlan> line = plan_line(axis, transform_length(fitted.grid(), axis), fitted, limits);
        if (!line) return std::nullopt;
        plan[axis] = *line;
    }
    return plan;
}

std::vector<std::complex<float>> twiddle_table(const LinePlan& plan, bool folded) {
    const auto [first, middle, last] = plan.radices;
    const Index length = plan.length();
    const Index span = length / first;
    std::vector<std::complex<float>> table;
    for (Index r = 0; r < first; ++r) {
        for (Index j = 0; j < span; ++j) table.push_back(root_of_unity((folded ? j : 0) - 4 * j * r, 4 * length));
    }
    for (Index r = 0; r < middle; ++r) {
        for (Index j = 0; j < last; ++j) table.push_back(root_of_unity(-j * r, span));
    }
    for (Index r = 0; r < first; ++r) table.push_back(root_of_unity(r, 4 * Index{first}));
    return table;
}

}  // namespace parfocal::opencl
