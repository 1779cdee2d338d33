#pragma once

#include <cstdint>
#include <vector>

#include "core/job/psfs.h"

namespace parfocal {

/// What run() would do.
struct Plan {
    Device device;
    Engine engine = Engine::Cpu;
    std::uint64_t needed_bytes = 0, available_bytes = 0;  ///< On the device.
    std::vector<Box> chunks;                              ///< Of a volume, in the image's voxels.
    double seconds = 0;  ///< Expected, from the device's last run or else from a short trial. Without compiling, and
                         ///< for an automatic stop with a usual count.
    std::vector<ChannelPsf> psfs;  ///< For each channel of the result.
    std::vector<Warning> warnings;
};

/// Looks at the middle of each channel at the first time point. Throws what run() would throw before its first
/// iteration.
Plan plan(const Job& job, Machine& machine, const Monitor& monitor = {});

}  // namespace parfocal
