#include "core/job/attempt.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "core/job/allowance.h"
#include "core/job/recording.h"

namespace parfocal {
namespace {

std::vector<Crew::Member> members_of(const Team& team, const Machine& machine) {
    std::vector<Crew::Member> members;
    for (const Division::Share& share : team.division.shares) {
        Station& station = *team.stations[share.offer];
        members.push_back({&station, share.problems.front().trays,
                           machine.pace(station.device(), station.engine()).value_or(usual_pace(station.device()))});
    }
    return members;
}

}  // namespace

Attempt::Attempt(const Ground& ground, const Team& team, const Machine& machine)
    : ground_(ground),
      team_(team),
      info_(ground.job.result_info()),
      monitor_(ground.monitor),
      tracker_(ground.job, std::ranges::count_if(ground.finished, [](const auto& one) { return one.has_value(); }),
               monitor_),
      shared_{ground.job, ground.checked, ground.observer, tracker_, ground.journal},
      following_(info_.channels),
      precedents_(info_.channels, ground.job.precedent),
      paces_(team.division.shares.size()),
      crew_(members_of(team, machine)) {
    monitor_.is_cancelled = [this] { return crew_.failed() || ground_.monitor.is_cancelled(); };
}

void Attempt::run(const std::function<void()>& poll) {
    std::vector<std::future<void>> threads;
    try {
        for (Index i = 0; i < team_.division.in_flight; ++i)
            threads.push_back(std::async(std::launch::async, &Attempt::work, this));
        for (const std::future<void>& thread : threads) {
            while (thread.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) poll();
        }
    } catch (...) {
        crew_.fail(std::current_exception());
    }
}

void Attempt::work() {
    try {
        for (Index number = next_++; number < info_.volumes(); number = next_++) do_volume(number);
    } catch (...) {
        crew_.fail(std::current_exception());
    }
}

void Attempt::do_volume(Index number) {
    const Job& job = ground_.job;
    const VolumeId id = info_.volume(number);
    reading_.enter(number, monitor_);
    following_[id.c].enter(id.t, monitor_);
    bool settled = false;
    const auto settle = [&](const Record::Solved& solved) {
        if (std::exchange(settled, true)) return;
        if (!solved.followed) precedents_[id.c] = solved.precedent();
        following_[id.c].leave();
    };
    const std::optional<Record::Solved>& finished = ground_.finished[number];
    if (finished || (shared_.begun && ground_.observer.stops())) {
        settle(finished.value_or(Record::Solved()));
        reading_.leave();
        if (!finished) pass_on(id);
        return;
    }

    tracker_.report(id, "Reading");
    const Monitor monitor = about_channel(monitor_, job, job.selection().source(id).c);
    const Site site{crew_,
                    team_.division,
                    id,
                    info_.volumes() - 1 - number,
                    team_.division.on_disk ? ground_.scratch : std::filesystem::path(),
                    host_threads(job.settings),
                    monitor};
    std::future<void> warming;
    if (!std::exchange(warmed_, true))
        warming = std::async(std::launch::async, &Attempt::warm_up, this, std::cref(site));
    Input input = prepare_input(job, id, ground_.checked.psfs[id.c].psf, site.make_store(info_.shape), site.threads,
                                monitor, precedents_[id.c], ground_.checked.corrections.get());
    if (warming.valid()) {
        tracker_.report(id, "Preparing " + team_.station(0).device().name);
        warming.get();
    }
    VolumeRun volume(
        shared_, site, std::move(input),
        {[&] { reading_.leave(); }, settle, [&](int device, double pace) { paces_[device].push_back(pace); }});
    const std::optional<Store> estimate = volume.solve();
    settle(volume.record());
    if (estimate) return write(volume.record(), estimate->reader());
    if (!job.only_survey) return pass_on(id);
    tracker_.finish(id);
    ground_.finished[number] = volume.record();
}

void Attempt::warm_up(const Site& site) const {
    Station& station = team_.station(0);
    if (!site.division.whole() || crew_.size() > 1 || station.engine() == Engine::Cpu || ground_.job.only_survey)
        return;
    // A wrong guess of the mask costs the buffers, but not the kernels.
    const Problem problem = site.problem(0).with_mask(ground_.job.mask != nullptr);
    const auto workspace = station.lease(problem);
    if (!problem.periodic()) workspace->set_psf(ground_.checked.psfs[site.id.c].psf.values.view());
}

void Attempt::pass_on(const VolumeId& id) {
    monitor_.warn({"stopped-early", fmt::format("The run was stopped before {}. That volume and those after it are not "
                                                "deconvolved: they hold the raw data.",
                                                ground_.job.volume_name(id))});
    write({id}, ground_.job.input(id));
}

void Attempt::write(const Record::Solved& solved, const Reader& values) {
    tracker_.finish(solved.id);
    // A stop may have cut it short, and a resumed run must not take it for finished.
    const bool whole = solved.iterations > 0 && !ground_.observer.stops();
    const std::scoped_lock lock(writing_);
    // A volume that is solved is worth writing even if a device fails meanwhile.
    ground_.result.write(solved.id, [&](const Point& origin, View out) {
        ground_.monitor.check();
        values(origin, out);
    });
    ground_.finished[info_.number(solved.id)] = solved;
    if (ground_.journal != nullptr && whole) ground_.journal->finish(solved, ground_.result);
}

std::optional<double> Attempt::pace(int device) const {
    std::vector<double> paces = paces_.at(device);
    if (paces.empty()) return std::nullopt;
    std::ranges::sort(paces);
    const double median = paces[paces.size() / 2];
    const auto work =
        static_cast<double>(std::ssize(paces) * voxels(team_.division.shares[device].problems.front().grid()));
    return median * work > 0.05 ? std::optional(median) : std::nullopt;
}

}  // namespace parfocal
