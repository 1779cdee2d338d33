#include "core/pipeline/run.h"

#include <set>
#include <utility>

#include "core/pipeline/attempt.h"
#include "core/record/report.h"

namespace parfocal {
namespace {

/// Stands between a run's threads and its caller, who is promised never to be called on two threads at once.
class SerialCallbacks {
public:
    SerialCallbacks(Monitor caller, const Observer& watcher) : caller_(std::move(caller)) {
        observer = {serial(watcher.on_iteration), serial(watcher.should_stop), serial(watcher.on_checked),
                    serial(watcher.on_activity), watcher.is_last_run};
        const auto on_progress = [this](const Progress& progress) {
            const std::scoped_lock lock(mutex_);
            if (caller_.on_progress) caller_.on_progress(progress);
            ask_caller();
        };
        monitor = {on_progress, serial(caller_.on_warning), serial(caller_.on_note),
                   [this] { return cancelled_.load(); }};
    }

    /// Asks whether to cancel. `monitor` only repeats the last answer, which costs next to nothing.
    bool ask_caller() {
        // The lock is not waited for: a callback may itself be waiting for a device that has stalled.
        const std::unique_lock lock(mutex_, std::try_to_lock);
        if (lock && caller_.is_cancelled && caller_.is_cancelled()) cancelled_ = true;
        return cancelled_;
    }

    Monitor monitor;
    Observer observer;

private:
    template <class Result, class... Arguments>
    std::function<Result(Arguments...)> serial(const std::function<Result(Arguments...)>& callback) {
        if (!callback) return {};
        return [this, callback](Arguments... arguments) {
            const std::scoped_lock lock(mutex_);
            return callback(std::forward<Arguments>(arguments)...);
        };
    }

    Monitor caller_;
    std::recursive_mutex mutex_;
    std::atomic<bool> cancelled_ = false;
};

/// Makes one attempt after another, until one ends well or no device is left.
Record execute(RunState state, Machine& machine, const Monitor& monitor, const Observer& observer) {
    const Stopwatch stopwatch;
    Plan& planned = state.plan;
    Record& record = state.record = {{planned.job.settings, planned.job.names()}};
    record.voxel_um = planned.operation->result.calibration.voxel_um;
    record.skew = planned.job.skew();
    record.warnings = planned.warnings;
    for (const ChannelPsf& psf : planned.operation->psfs) record.psfs.push_back(psf.used);

    Monitor recording = recording_warnings(monitor, record.warnings);
    if (state.journal != nullptr) {
        for (const Warning& warning : state.journal->warnings()) recording.warn(warning);
        for (const Record::Solved& solved : state.journal->finished()) state.finished[solved.id] = solved;
        state.journal->remember(record.warnings);
        recording.on_warning = [&, add = recording.on_warning](const Warning& warning) {
            add(warning);
            state.journal->remember(record.warnings);
        };
    }
    SerialCallbacks callbacks(recording, observer);
    state.monitor = callbacks.monitor;
    state.observer = callbacks.observer;
    const auto ask_caller = [&] { return callbacks.ask_caller(); };
    const auto watching = machine.watch({.on_warning = state.monitor.on_warning, .is_cancelled = ask_caller});
    const std::shared_ptr<void> resting(nullptr, [&](void*) {
        if (!planned.job.batch || std::uncaught_exceptions() > 0) machine.rest();
    });

    if (planned.job.settings.same_smoothing && !state.known.own && !state.sampling) {
        const std::shared_ptr<Choices> choices =
            planned.job.choices ? planned.job.choices : std::make_shared<Choices>();
        if (!choices->shared && choices->recorded.empty())
            choices->shared = shared_smoothing(planned.job, machine, monitor);
        state.shared = choices->shared;
    }

    bool first = true;
    const auto attempt = [&](std::vector<DeviceUse>& devices) {
        if (!std::exchange(first, false)) planned.fit_to(devices, machine, state.monitor);
        if (planned.layout.exact_slowdown > kNotableSlowdown)
            state.monitor.note(slowdown_text(*planned.layout.exact_slowdown));
        Attempt(state, machine, devices = planned.layout.devices).run(ask_caller);
    };
    planned.retry.until_done(attempt, state.monitor, planned.spares);
    for (const auto& [id, solved] : state.finished) {
        record.volumes.push_back(solved);
        if (solved.fitted && solved.fitted != record.psfs.at(id.c).fitted)
            record.psfs.at(id.c) = planned.operation->psf_of(id.c, solved, {}).used;
    }
    record.seconds = stopwatch.seconds();
    return record;
}

}  // namespace

Record run(const Plan& planned, Machine& machine, Sink& result, const Monitor& monitor, const Observer& observer,
           Journal* journal) {
    return execute({planned, &result, journal}, machine, monitor, observer);
}

Record run(const Job& job, Machine& machine, Sink& result, const Monitor& monitor, const Observer& observer) {
    const Stopwatch stopwatch;
    Record record = run(plan(job, machine, monitor, Start::AtOnce), machine, result, monitor, observer);
    record.seconds = stopwatch.seconds();
    return record;
}

Record estimate(const Plan& planned, Machine& machine, const std::optional<Estimates>& earlier,
                const Monitor& monitor) {
    return execute({.plan = planned, .known = {.earlier = earlier}}, machine, monitor, {});
}

Smoothing shared_smoothing(Job job, Machine& machine, const Monitor& monitor) {
    const std::vector<Index> times = job.selection().times;
    const std::set<Index> some{times.front(), times[times.size() / 2], times.back()};
    job.settings.times.assign(some.begin(), some.end());
    const Monitor quiet{.on_progress = monitor.on_progress, .is_cancelled = monitor.is_cancelled};
    std::vector<Record::Solved> all =
        execute({.plan = plan(job, machine, quiet), .sampling = true}, machine, quiet, {}).volumes;
    const auto passed_on = [](const Record::Solved& volume) { return volume.iterations == 0; };
    if (!std::ranges::all_of(all, passed_on)) std::erase_if(all, passed_on);
    // Of two in the middle the sharper is taken, since a volume that is empty asks for the most smoothing.
    std::ranges::stable_sort(all, {}, &Smoothing::iterations);
    Smoothing shared = all[all.size() / 2];  // NOLINT(cppcoreguidelines-slicing): only the smoothing is shared.
    shared.followed = true;
    return shared;
}

Record solve(const Plan& planned, Machine& machine, const Estimates& estimates, Sink& result, const Monitor& monitor) {
    return execute({.plan = planned, .sink = &result, .known = {.own = estimates}}, machine, monitor, {});
}

}  // namespace parfocal
