// One try at the volumes of a run that are not finished, with one layout. Several volumes are in work at once: one is
// read, the devices compute others, and one is written. An operation sees its run through this class.
#pragma once

#include <map>

#include "core/pipeline/progress.h"
#include "core/pipeline/run.h"
#include "core/record/journal.h"

namespace parfocal {

/// All that lasts from one attempt to the next. The callbacks may be used from any thread.
struct RunState {
    Plan plan;
    Sink* sink = nullptr;  ///< Without one, the run only makes the estimates.
    Journal* journal = nullptr;
    Known known;
    std::optional<Smoothing> shared;  ///< If it is set, every volume gets this.
    bool sampling = false;            ///< The volumes are only a sample, so each is judged by itself.
    Monitor monitor;
    Observer observer;
    Record record;
    std::map<VolumeId, Record::Solved> finished;
};

class Attempt {
public:
    /// What has become of a volume.
    struct Outcome {
        Record::Solved solved;
        Reader values;          ///< It is empty if there is nothing left to write.
        bool complete = false;  ///< A resumed run must not take a volume for finished that a stop may have cut short.
    };

    /// `asked` is the list for Retry, which learns from it how much memory was asked of each device.
    Attempt(RunState& run_state, Machine& machine, std::vector<DeviceUse>& asked);

    /// Runs the operation, and enters the devices' work in the record. Meanwhile it calls `poll` on this thread every
    /// few milliseconds.
    void run(const std::function<void()>& poll);

    // The rest is for the operation.

    /// Calls `work` for each volume that is not finished, in their order and several at once, and writes the outcomes.
    void for_each_volume(const std::function<Outcome(const VolumeTask&)>& work);
    Executor& executor(std::size_t device) const { return *queue_.member(device).executor; }

    RunState& state;
    Monitor monitor;  ///< It is also cancelled when any part of the attempt has failed.
    ProgressMeter progress;
    std::filesystem::path scratch;  ///< It is empty unless the layout is on disk.
    std::vector<DeviceUse> uses;    ///< An operation that allocates past the executors enters its bytes and tasks here.
    /// For each device, the seconds per voxel of the grid that its iterations took.
    std::vector<std::vector<double>> paces;

private:
    void prepare_disk();
    void write(const Outcome& outcome);
    void show_activity();
    void enter_devices();

    const Layout& layout_ = state.plan.layout;
    Machine& machine_;
    std::vector<DeviceUse>& asked_;
    DeviceQueue queue_;
    std::mutex writing_;
    Activity shown_;
};

}  // namespace parfocal
