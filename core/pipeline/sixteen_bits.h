// Chooses the factors by which a result is multiplied before it is rounded to 16 bits.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/monitor.h"
#include "core/image/image_info.h"

namespace parfocal {

/// Fills `values` from a result whose volumes lie end to end, beginning with its voxel number `first`.
using RunReader = std::function<void(Index first, std::span<float> values)>;

/// Gives a factor for each channel.
std::vector<double> scales_for_16_bits(const ImageInfo& result, const RunReader& read, const Monitor& monitor);
/// Gives them as a record states them, which is only once if they are all alike.
std::vector<double> as_recorded(std::vector<double> scales);

}  // namespace parfocal
