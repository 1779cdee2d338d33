#pragma once

#include <functional>
#include <string_view>

#include "core/image/error.h"
#include "core/job/machine.h"

namespace parfocal::test {

/// Asked before each call that allocates, moves data, launches or waits. CL_SUCCESS lets the real call go ahead.
using FaultPlan = std::function<cl_int(std::string_view function)>;

/// The real drivers behind `plan`.
Drivers faulty_drivers(const FaultPlan& plan);

/// The real drivers, with `change` applied to the OpenCL functions.
Drivers altered_drivers(const std::function<void(opencl::Api&)>& change);

/// As on a computer with no OpenCL library.
Drivers drivers_without_opencl();

}  // namespace parfocal::test
