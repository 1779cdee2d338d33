#pragma once

#include <vector>

#include "core/image/monitor.h"

namespace parfocal {

/// `monitor`, but passing on only the first warning of each code (but every fallback), and adding it to `seen`. A long
/// time series would otherwise repeat one thousands of times.
Monitor recording_warnings(const Monitor& monitor, std::vector<Warning>& seen);

}  // namespace parfocal
