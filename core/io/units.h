#pragma once

#include <optional>
#include <string_view>

namespace parfocal {

/// Micrometres in a unit of length, in any spelling that files use. Nothing for "pixel" and other non-lengths.
std::optional<double> micrometres_per(std::string_view unit);

/// `value` of `unit` in micrometres, or nothing unless that can be the size of a voxel.
std::optional<double> voxel_length(std::optional<double> value, std::string_view unit);

}  // namespace parfocal
