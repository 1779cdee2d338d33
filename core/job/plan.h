#pragma once

#include <cstdint>
#include <vector>

#include "core/job/job.h"

namespace parfocal {

/// What run() would do.
struct Plan {
    Device device;
    Engine engine = Engine::Cpu;
    std::uint64_t needed_bytes = 0, available_bytes = 0;  ///< On the device.
    std::vector<Box> chunks;                              ///< Of a volume, in the image's voxels.
    double seconds = 0;  ///< Expected, from the device's last run or else from a short trial. Without compiling.
    std::vector<Warning> warnings;
};

/// Reads no voxel of the image. Throws what run() would throw before its first iteration.
Plan plan(const Job& job, Machine& machine, const Monitor& monitor = {});

}  // namespace parfocal
