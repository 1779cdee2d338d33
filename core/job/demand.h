#pragma once

#include "core/job/preflight.h"

namespace parfocal {

/// What the planner must find room and time for.
Demand demand_of(const Job& job, const CheckedJob& checked);

}  // namespace parfocal
