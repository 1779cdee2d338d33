#include "core/pipeline/attempt.h"

#include <algorithm>
#include <future>

#include "core/base/text.h"
#include "core/devices/choice.h"

namespace parfocal {
namespace {

std::vector<DeviceQueue::Member> members_of(const Layout& layout, Machine& machine) {
    // What the last file of a batch has left must fit this plan too.
    machine.rest([&](const Executor& executor) {
        return std::ranges::any_of(layout.devices, [&](const DeviceUse& use) {
            return use.device.id == executor.device().id && use.engine == executor.engine() &&
                   executor.bytes() <= use.bytes;
        });
    });
    std::vector<DeviceQueue::Member> members;
    for (const DeviceUse& use : layout.devices) {
        const int slots = layout.whole() ? 1 : layout.problems[members.size()].front().slot_count;
        members.push_back(
            {machine.tested(use), slots, machine.pace(use.device, use.engine).value_or(usual_pace(use.device))});
    }
    return members;
}

}  // namespace

Attempt::Attempt(RunState& run_state, Machine& machine, std::vector<DeviceUse>& asked)
    : state(run_state),
      monitor(state.monitor),
      progress(state.plan.job, std::ssize(state.finished), monitor),
      uses(asked),
      paces(asked.size()),
      machine_(machine),
      asked_(asked),
      queue_(members_of(layout_, machine)) {
    monitor.is_cancelled = [this] { return queue_.failed() || state.monitor.is_cancelled(); };
    for (DeviceUse& use : uses) use.bytes = 0;
    prepare_disk();
}

void Attempt::prepare_disk() {
    const bool in_journal = state.journal != nullptr && state.plan.job.scratch.empty();
    if (state.journal != nullptr) state.journal->require_room(layout_, in_journal ? layout_.scratch_bytes : 0);
    if (!layout_.on_disk) return;
    scratch = in_journal ? state.journal->folder() : state.plan.job.scratch;
    // The system's temporary folder often lies in memory, so the user's cache folder comes first.
    if (const DiskCache cache = DiskCache::for_user(); scratch.empty())
        scratch = cache.keeps() ? cache.folder() / "scratch" : std::filesystem::temp_directory_path();
    std::error_code code;
    std::filesystem::create_directories(scratch, code);
    if (code) throw write_failure(to_utf8(scratch), code);
    if (!in_journal) require_disk_space(scratch, layout_.scratch_bytes, "the scratch files in " + to_utf8(scratch));
}

void Attempt::run(const std::function<void()>& poll) {
    std::future<void> operating = std::async(std::launch::async, [this] { state.plan.operation->run(*this); });
    try {
        for (bool ended = false; !ended; show_activity()) {
            ended = operating.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
            poll();
        }
        operating.get();
    } catch (...) {
        queue_.fail(std::current_exception());
    }
    if (operating.valid()) operating.wait();
    enter_devices();
    try {
        if (queue_.failed()) state.monitor.check();
        queue_.rethrow();
    } catch (const DeviceFailure&) {
        // Work that was cut off may have left a driver in any state.
        for (std::size_t device = 0; device < uses.size(); ++device) machine_.forget(executor(device));
        throw;
    } catch (const std::bad_alloc&) {
        machine_.rest();
        state.plan.workload.host_room = layout_.host_bytes / 10 * 6;
        throw DeviceFailure(as_error(std::current_exception()), true);
    }
}

void Attempt::for_each_volume(const std::function<Outcome(const VolumeTask&)>& work) {
    const Job& job = state.plan.job;
    const ImageInfo& info = state.plan.operation->result;
    std::vector<VolumeId> pending;
    for (Index number = 0; number < info.volumes(); ++number) {
        if (!state.finished.contains(info.volume(number))) pending.push_back(info.volume(number));
    }
    std::mutex taking;
    Index taken = 0;
    const auto do_next = [&] {
        std::unique_lock lock(taking);
        const Index number = taken++, later = std::ssize(pending) - 1 - number;
        if (later < 0) return false;
        const VolumeId id = pending[number];
        std::optional<DeviceQueue::Ticket> ticket(std::in_place, queue_, id, layout_.tiling.count());
        lock.unlock();
        const Outcome outcome = work({layout_, *ticket, id, number, later, scratch, host_threads(job.settings),
                                      job.about_channel(monitor, job.selection().source(id).c)});
        ticket.reset();
        // Closing a driver takes as long as writing a volume.
        std::future<void> closing;
        if (state.observer.is_last_run && later == 0 && layout_.in_flight == 1)
            closing = std::async(std::launch::async, [this] { executor(0).close(); });
        write(outcome);
        return true;
    };
    std::vector<std::future<void>> threads(layout_.in_flight);
    for (std::future<void>& thread : threads) {
        thread = std::async(std::launch::async, [&] {
            try {
                while (do_next()) {
                }
            } catch (...) {
                queue_.fail(std::current_exception());
            }
        });
    }
}

void Attempt::write(const Outcome& outcome) {
    const Record::Solved& solved = outcome.solved;
    progress.finish(solved.id);
    const std::scoped_lock lock(writing_);
    // A volume that is solved is worth writing even if a device fails meanwhile, so only the caller can cancel this.
    const auto values = [&](const Point& origin, View out) {
        state.monitor.check();
        outcome.values(origin, out);
    };
    if (outcome.values) state.sink->write(solved.id, values);
    state.finished[solved.id] = solved;
    if (state.journal != nullptr && outcome.complete) state.journal->finish(solved, *state.sink);
}

void Attempt::show_activity() {
    if (!state.observer.on_activity) return;
    Activity now{layout_.tiling, queue_.marks(), layout_.devices};
    for (std::size_t device = 0; device < uses.size(); ++device) now.devices[device].bytes = executor(device).bytes();
    const bool same_bytes = std::ranges::equal(now.devices, shown_.devices, {}, &DeviceUse::bytes, &DeviceUse::bytes);
    if (!same_bytes || now.marks != shown_.marks) state.observer.on_activity(shown_ = std::move(now));
}

void Attempt::enter_devices() {
    for (std::size_t device = 0; device < uses.size(); ++device) {
        DeviceUse& use = uses[device];
        use.bytes = std::max(use.bytes, executor(device).take_peak());
        use.tasks += queue_.member(device).tasks_done;
        asked_[device].bytes = std::max(asked_[device].bytes, use.bytes);
        std::vector<double>& timed = paces[device];
        if (timed.empty()) continue;
        std::ranges::sort(timed);
        const double median = timed[timed.size() / 2];
        // Less work than a twentieth of a second says little of a device.
        if (median * static_cast<double>(std::ssize(timed) * voxels(layout_.problems[device].front().grid())) > 0.05)
            machine_.remember_pace(use.device, use.engine, median);
    }
    // The devices of the last attempt come first.
    add_uses(uses, state.record.devices);
    state.record.devices = uses;
    uses.resize(asked_.size());
    state.record.tiling = layout_.tiling;
}

}  // namespace parfocal
