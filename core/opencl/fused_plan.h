// Chooses how the fused kernels split a transform into stages and work-groups, so that it fits a device and runs fast.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <vector>

#include "core/opencl/devices.h"

namespace parfocal::opencl {

/// Says how the kernels of kernels/line.cl transform along one axis.
struct LinePlan {
    std::array<int, 3> radices{1, 1, 1};  ///< There is one for each stage. A middle stage of 1 is left out.
    int threads = 1;                      ///< A line has this many work-items.
    int lines = 1;                        ///< A work-group has this many, a power of two along Y and Z.
    double cost = 0;                      ///< This is the relative time per point.

    Index length() const { return Index{radices[0]} * radices[1] * radices[2]; }
    Index twiddles() const { return length() + Index{radices[1]} * radices[2] + radices[0]; }
    Index group() const { return Index{threads} * lines; }
};

using FusedPlan = Zyx<LinePlan>;

/// Lists every way to transform `length` points along `axis` that fits the device, the cheapest first.
std::vector<LinePlan> line_plans(int axis, Index length, bool periodic, const GroupLimits& limits);

/// Returns the cheapest of those. For a brief problem that is the one with the least code, which compiles soonest.
std::optional<LinePlan> plan_line(int axis, Index length, const Problem& problem, const GroupLimits& limits);

/// Returns the cheapest plan for each axis of the problem's grid, or nothing if one does not fit.
std::optional<FusedPlan> plan_fused(const Problem& fitted, const GroupLimits& limits);

/// Makes the table that kernels/line.cl describes.
std::vector<std::complex<float>> twiddle_table(const LinePlan& plan, bool folded);

}  // namespace parfocal::opencl
