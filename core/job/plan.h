#pragma once

#include <cstdint>
#include <vector>

#include "core/job/psfs.h"

namespace parfocal {

/// What run() would do.
struct Plan {
    std::vector<Record::DeviceUse> devices;
    Tiling tiling;  ///< Of the selected part of a volume.
    std::uint64_t host_bytes = 0, scratch_bytes = 0;
    /// How many times longer exact chunks are expected to take than blended ones, where both would do.
    std::optional<double> exact_slowdown;
    double seconds = 0;  ///< Expected, from the device's last run or else from a short trial. Without compiling, and
                         ///< for an automatic stop with a usual count.
    std::vector<ChannelPsf> psfs;  ///< For each channel of the result.
    std::vector<Warning> warnings;
};

/// Looks at the middle of each channel at the first time point. Throws what run() would throw before its first
/// iteration.
Plan plan(const Job& job, Machine& machine, const Monitor& monitor = {});

}  // namespace parfocal
