#pragma once

#include "core/chunks/blend.h"
#include "core/chunks/turnstile.h"
#include "core/job/input.h"
#include "core/job/journal.h"
#include "core/job/preflight.h"
#include "core/job/tracker.h"

namespace parfocal {

/// Takes one prepared volume to its estimate: whole on one device, or in chunks on all.
class VolumeRun {
public:
    /// What the volumes of a run share.
    struct Shared {
        const Job& job;
        const CheckedJob& checked;
        const Observer& observer;
        Tracker& tracker;
        Journal* journal = nullptr;
        Turnstile exact{false};  ///< The host holds the arrays of one exact volume at a time.
        std::atomic<bool> begun = false;
    };

    struct Hooks {
        std::function<void()> on_queued;                      ///< It has its place among the devices' work.
        std::function<void(const Record::Solved&)> on_count;  ///< The record has its count of iterations.
        /// The time of one iteration of a whole volume on a device.
        std::function<void(int device, double seconds_per_voxel)> on_pace;
    };

    VolumeRun(Shared& shared, const Site& site, Input input, Hooks hooks);

    /// Nothing if the run was stopped before this volume, or is only a survey.
    std::optional<Store> solve();
    const Record::Solved& record() const { return solved_; }

private:
    /// The arrays that carry one iteration to the next, if they are the host's.
    using State = std::vector<Store>;

    bool stopped() const;
    /// False if the run was stopped before it.
    bool begin();
    const Psf& psf() const { return shared_.checked.psfs[site_.id.c].psf; }
    double toll() const;
    void report(const std::string& stage, double more = 0);

    void solve_whole();
    void solve_exact();
    void solve_blended();
    void iterate(Workspace& workspace, const Problem& problem, const State& state);
    /// False if it was stopped, which leaves its estimate.
    bool search(Workspace& workspace, const Problem& problem, const State& state);
    void settle_count();
    void restore(Workspace& workspace, const Problem& problem, const State& state);
    void check(Workspace& workspace, const Problem& problem, Volume model);
    void step(RichardsonLucy& solver, bool last);
    void show(RichardsonLucy& solver, Index count, std::optional<double> deviance) const;
    void resume(RichardsonLucy& solver, bool searching, const State& state);
    void keep(Checkpoint checkpoint, const State& state);
    void check_light_kept() const;

    Shared& shared_;
    const Job& job_ = shared_.job;
    const Site& site_;
    Input input_;
    Hooks hooks_;
    Parameters parameters_;
    Record::Solved solved_;
    std::optional<Checkpoint> earlier_;  ///< Where an interrupted run had come to.
    std::optional<Store> estimate_;
    int device_ = -1;  ///< That has the whole volume.
    std::string stage_;
    double steps_ = 0;
    std::optional<double> steps_left_;
    Stopwatch since_kept_;
};

}  // namespace parfocal
