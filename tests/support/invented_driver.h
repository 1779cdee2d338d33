#pragma once

#include <string>
#include <vector>

#include "core/devices/machine.h"

namespace parfocal::test {

struct InventedDevice {
    std::string name;
    cl_device_type type = CL_DEVICE_TYPE_GPU;
    bool integrated = false;
    cl_ulong memory_bytes = cl_ulong{2} << 30;
    cl_uint bus = 0;  ///< Zero if the driver does not tell.
    std::string version = "OpenCL 1.2 Invented";
    std::string platform = "Invented";
    cl_uint vendor = 1;
};

/// Describes these devices, each on a platform of its own, and fails to start any.
Drivers invented_drivers(std::vector<InventedDevice> devices);

}  // namespace parfocal::test
