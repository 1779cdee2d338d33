#pragma once

#include "core/filters/correlation.h"
#include "core/filters/filter.h"

// The filters that are one correlation.
namespace parfocal {

std::unique_ptr<Filter> make_correlation(Weights weights, Border border, Summation summation);

/// With `alpha`, the last channel is the opacity, and each voxel lends its colour in proportion to that.
std::unique_ptr<Filter> make_blur(Weights weights, Border border, bool alpha);

enum class ShiftPer : std::uint8_t { Image, Time, Channel, Plane };

/// out[p] = in[p + shift], interpolated linearly, with `fill` past the edges. There is a shift for each of `per`.
std::unique_ptr<Filter> make_shift(std::vector<Zyx<double>> shifts, ShiftPer per, float fill);

}  // namespace parfocal
