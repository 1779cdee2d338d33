#pragma once

#include <deque>

#include "core/job/team.h"
#include "core/job/volume_run.h"

namespace parfocal {

/// One try at the volumes of a job that are not finished, with one team. Several volumes are in work at once: one is
/// read, the devices solve others, and one is written.
class Attempt {
public:
    /// Its members are safe to use from any thread.
    struct Ground {
        const Job& job;
        const CheckedJob& checked;
        Sink& result;
        const Monitor& monitor;
        const Observer& observer;
        Journal* journal;
        std::filesystem::path scratch;
        /// One for each volume; filled in as they are written.
        std::vector<std::optional<Record::Solved>>& finished;
    };

    Attempt(const Ground& ground, const Team& team, const Machine& machine);

    /// Calls `poll` on this thread every few milliseconds, until all is done or something has failed.
    void run(const std::function<void()>& poll);

    const Crew& crew() const { return crew_; }
    /// Seconds for an iteration per voxel of the grid, if the device worked long enough to tell.
    std::optional<double> pace(int device) const;

private:
    void work();
    void do_volume(Index number);
    /// Compiles and allocates while the first volume is read.
    void warm_up(const Site& site) const;
    void pass_on(const VolumeId& id);
    void write(const Record::Solved& solved, const Reader& values);

    const Ground& ground_;
    const Team& team_;
    ImageInfo info_;
    Monitor monitor_;
    Tracker tracker_;
    VolumeRun::Shared shared_;
    std::atomic<Index> next_ = 0;
    Turnstile reading_;
    bool warmed_ = false;              ///< Guarded by `reading_`.
    std::deque<Turnstile> following_;  ///< For each channel: a time point waits for the precedent of the last.
    std::vector<std::optional<Precedent>> precedents_;
    std::mutex writing_;
    std::vector<std::vector<double>> paces_;
    Crew crew_;
};

}  // namespace parfocal
