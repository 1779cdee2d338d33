#pragma once

#include <optional>
#include <string_view>

#include "core/image/image_info.h"

namespace parfocal {

/// Micrometres in a unit of length, in any spelling that files use. Nothing for "pixel" and other non-lengths.
std::optional<double> micrometres_per(std::string_view unit);

/// `value` of `unit` in micrometres, or nothing unless that can be the size of a voxel.
std::optional<double> voxel_length(std::optional<double> value, std::string_view unit);

/// The time between frames in seconds, if it is known in a unit that is.
std::optional<double> frame_seconds(const Calibration& calibration);

}  // namespace parfocal
