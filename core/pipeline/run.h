// Runs a plan: each volume is read, estimated, solved and written, on the devices and with the retries of the plan.
// Every front end comes through here. A cluster calls the two halves, estimate() and solve(), as separate tasks.
#pragma once

#include "core/devices/device_queue.h"
#include "core/pipeline/plan.h"
#include "core/record/record.h"

namespace parfocal {

class Journal;

/// What the devices are doing.
struct Activity {
    Tiling tiling;
    ChunkMarks marks;
    std::vector<DeviceUse> devices;  ///< Their bytes are those that they hold now.
};

/// A volume between two iterations. Positions are those of the result.
struct Iteration {
    VolumeId id;
    Index number = 0;  ///< So many iterations are done.
    Index count = 0;   ///< So many will be done.
    Point brightest;   ///< Where the input is brightest.
    /// Copies a box of the estimate. It is valid only during the call.
    std::function<void(const Point& origin, View out)> read;
};

/// Lets a caller watch the estimate. Each callback is optional, and they are called as a Monitor's are.
struct Observer {
    /// It is not called for blended chunks, which do not keep in step.
    std::function<void(const Iteration&)> on_iteration;
    /// Ends the run with the estimate as it stands, though a blended volume is finished. Volumes that were not begun
    /// are passed on as they were measured, with 0 iterations in the record and a warning.
    std::function<bool()> should_stop;
    /// With the setting `check`, this gets the trust map and the residual of a volume.
    std::function<void(const VolumeId&, Volume trust, Volume residual)> on_checked;
    std::function<void(const Activity&)> on_activity;
    /// No run will follow on this machine, so its device may be closed as soon as it is done.
    bool is_last_run = false;

    bool stops() const { return should_stop && should_stop(); }
};

/// After an exception, discard what `result` has been given, unless a `journal` lists it. The record has no checksums;
/// a caller that saves it takes those with Checksums.
Record run(const Plan& planned, Machine& machine, Sink& result, const Monitor& monitor = {},
           const Observer& observer = {}, Journal* journal = nullptr);
/// Plans the job, and runs that plan.
Record run(const Job& job, Machine& machine, Sink& result, const Monitor& monitor = {}, const Observer& observer = {});

/// Stops where run() would begin to solve, so that the record has each volume's estimates. `earlier` is as in Known.
Record estimate(const Plan& planned, Machine& machine, const std::optional<Estimates>& earlier, const Monitor& monitor);
/// Chooses the one smoothing that the setting same-smoothing gives to every volume, from those of some time points.
Smoothing shared_smoothing(Job job, Machine& machine, const Monitor& monitor);
/// Solves a job of one volume, or of one chunk of a volume, with the estimates that were made for that volume.
Record solve(const Plan& planned, Machine& machine, const Estimates& estimates, Sink& result, const Monitor& monitor);

}  // namespace parfocal
