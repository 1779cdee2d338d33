// Lists the OpenCL platforms and devices of this computer, with their limits and with ids that stay the same.
#pragma once

#include <string>
#include <vector>

#include "core/compute/device.h"
#include "core/opencl/api.h"

namespace parfocal::opencl {

/// Says what one work-group may use.
struct GroupLimits {
    int work_items = 0;
    int local_bytes = 0;
    int rows = 1;  ///< This limits the second axis. No group has more than one work-item along the third.
};

struct ClDevice {
    Device description;
    cl_platform_id platform = nullptr;
    cl_device_id handle = nullptr;
    GroupLimits limits;
    cl_uint vendor = 0;
    std::string slot;                   ///< This says where the card is plugged in, if its driver tells.
    bool compiles_side_by_side = true;  ///< If set, its compiler may be called from several threads.
};

struct Platform {
    std::string name;
    std::string version;
    int devices = 0;
    std::string problem;  ///< This says why its devices could not be listed, and is empty if they could.
    cl_platform_id handle = nullptr;
};

struct Survey {
    std::vector<Platform> platforms;
    std::vector<ClDevice> devices;
};

/// Finds every platform and device, also those that cannot be used. A driver that fails hides no other.
Survey survey(const Api& api);

}  // namespace parfocal::opencl
