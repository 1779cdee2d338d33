// Takes one volume that has been read to its result: whole on one device, or in exact or blended chunks on all.
#pragma once

#include "core/estimate/input.h"
#include "core/pipeline/attempt.h"

namespace parfocal {

/// After a stop, the volumes that have not begun are passed on as they are. The first always gets an iteration.
inline bool is_skipped(const Attempt& attempt, const VolumeTask& task) {
    return task.earlier_volumes > 0 && attempt.state.observer.stops();
}

class VolumeSolver {
public:
    VolumeSolver(Attempt& attempt, const VolumeTask& task, Input input, const Psf& psf, const Parameters& parameters);

    /// Gives nothing if the volume is skipped.
    std::optional<Store> solve();
    const Record::Solved& record() const { return solved_; }
    /// Whether it was solved before any stop.
    bool complete() const { return complete_; }

private:
    /// Waits for the devices, and makes the workspace unless chunks are blended. Gives false if the volume is skipped.
    bool begin();
    void iterate();
    void blend();
    void check(Volume model);
    void step(RichardsonLucy& solver, const std::string& stage, bool last, const SampleSink& samples = {});
    void report(const std::string& stage, double more = 0);
    void show(RichardsonLucy& solver, Index count) const;
    void save(const Checkpoint& checkpoint);
    void judge();

    Attempt& attempt_;
    const VolumeTask& task_;
    const Job& job_ = attempt_.state.plan.job;
    const Observer& observer_ = attempt_.state.observer;
    Journal* journal_ = attempt_.state.journal;
    const Psf& psf_;
    Measurement data_;
    Parameters parameters_;
    Record::Solved solved_;
    Residuals residuals_{data_, solved_.background + solved_.glow, solved_.gain};
    std::optional<Checkpoint> earlier_;  ///< An interrupted run had come this far.

    std::shared_ptr<const DeviceQueue::Slot> slot_;  ///< Only a whole volume holds one.
    Problem problem_;
    std::shared_ptr<Workspace> workspace_;
    std::optional<Blend> blend_;
    /// Gives the arrays that carry one iteration to the next, where they are the host's.
    std::function<std::vector<Store>()> state_;
    std::optional<Store> result_;
    bool complete_ = false;

    std::mutex counting_;
    std::string stage_;
    double steps_ = 0;
    double steps_left_ = 0;
    Stopwatch since_saved_;
};

}  // namespace parfocal
