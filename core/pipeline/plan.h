// The first stage of every run: check the job, prepare its PSFs, choose the devices and cut the work to fit them. The
// plan that a dry run or the window shows is the very one that run() then takes.
#pragma once

#include "core/devices/retry.h"
#include "core/pipeline/operation.h"
#include "core/settings/preset.h"

namespace parfocal {

/// It holds no device memory, and may be copied and kept.
struct Plan {
    /// Lays the work out anew on `devices`, and makes sure that they pass their self-test.
    void fit_to(const std::vector<DeviceUse>& devices, Machine& machine, const Monitor& monitor);

    Job job;
    std::shared_ptr<const Operation> operation;
    Workload workload;
    Layout layout;
    Retry retry;  ///< It knows the devices that are left if these fail.
    /// These stand in for devices that were named and then fail at work. One that fails to start is an error instead.
    std::vector<DeviceUse> spares;
    std::vector<Warning> warnings;
};

/// A plan that is run at once, and from the job's first volume on, may begin with that work while it is made.
enum class Start : std::uint8_t { Later, AtOnce };

Plan plan(Job job, Machine& machine, const Monitor& monitor = {}, Start start = Start::Later);

/// A plan, with what else can be told before it is run.
struct Forecast : Plan {
    /// The time is expected from the device's last run, or else from a short trial. It leaves out compiling, and takes
    /// a usual count for one that is still to be sought.
    double seconds = 0;
    std::vector<Warning> expected_warnings;  ///< These are the plan's, and those about the middle of each channel.
};

Forecast forecast(Plan planned, Machine& machine, const Monitor& monitor = {});
Json json_of(const Forecast& forecast);

}  // namespace parfocal
