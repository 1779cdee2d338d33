#include "core/job/filter_run.h"

#include <mutex>
#include <utility>

#include "core/job/allowance.h"
#include "core/job/recording.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

fs::path scratch_for(const FilterJob& job, const fs::path& usual) {
    // The image, the result and two volumes between them, in half of the memory.
    if (voxels(job.image->info().shape) * std::uint64_t{48} <= usable_host_bytes(job.settings)) return {};
    return job.scratch.empty() ? usual : job.scratch;
}

Ladder ladder_for(const Settings& settings, Machine& machine) {
    validate(settings);
    return Ladder(
        candidates(needs_no_driver(settings) ? Inventory{{machine.processor()}} : machine.inventory(), settings));
}

}  // namespace

FilterRun::FilterRun(const CheckedFilter& checked, Machine& machine, const Monitor& monitor,
                     const fs::path& usual_scratch)
    : job_(checked.job),
      filter_(*checked.filter),
      info_(checked.result),
      machine_(machine),
      monitor_(recording_warnings(monitor, record_.warnings)),
      selection_(job_.image->info(), job_.settings.crop, job_.settings.channels, job_.settings.times),
      scratch_(scratch_for(job_, usual_scratch)),
      image_(*job_.image, scratch_),
      ladder_(ladder_for(job_.settings, machine)) {
    for (const Warning& warning : job_.image->info().warnings) monitor_.warn(warning);
    if (std::error_code unknown; !scratch_.empty()) fs::create_directories(scratch_, unknown);
    machine_.watch(monitor_);
}

FilterRun::~FilterRun() {
    bench_.reset();
    machine_.watch({});
    machine_.rest();
}

void FilterRun::compute(const VolumeId& id, const SampleStore& out) {
    // A preview is not worth decoding a whole volume for.
    if (2 * voxels(info_.shape) > voxels(image_.info().shape)) {
        std::mutex asking;
        const auto check = [&] {
            const std::scoped_lock lock(asking);
            monitor_.check();
        };
        image_.stage(selection_.source(id), check, host_threads(job_.settings));
    }
    for (;;) {
        try {
            return attempt(id, out);
        } catch (const DeviceFailure& failure) {
            step_down(failure);
        }
    }
}

FilterRecord FilterRun::finish() {
    record_.seconds = stopwatch_.seconds();
    return record_;
}

void FilterRun::set_up() {
    const auto& [device, engine] = ladder_.current();
    monitor_.report({"Preparing " + device.name});
    try {
        station_ = machine_.station(device, engine);
        machine_.verify(*station_);
    } catch (const Error& error) {
        // An engine that is missing, or fails its self-test, is passed over too.
        if (error.fault() != Fault::Resource) throw;
        throw DeviceFailure(error, false);
    }
    const std::uint64_t host_share = device.shares_host_memory ? usable_host_bytes(job_.settings) / 4 : UINT64_MAX;
    record_.device = {device, engine, 0,
                      lowered_room_.value_or(std::min(usable_bytes(device, job_.settings), host_share))};
    bench_.emplace(station_->backend(), device, record_.device.room, monitor_);
    bench_->scratch = scratch_;
    bench_->volumes = info_.volumes();
}

void FilterRun::attempt(const VolumeId& id, const SampleStore& out) {
    if (!bench_) set_up();
    if (!prepared_) filter_.prepare(*bench_, *job_.image);
    prepared_ = true;
    bench_->tally.tiles = 0;
    bench_->on_tile = [this, first = static_cast<double>(info_.number(id)), done = 0.0](Index more) mutable {
        done = std::min(done + static_cast<double>(more) / static_cast<double>(voxels(info_.shape)), 1.0);
        monitor_.report({find_filter(job_.step.name).label, (first + done) / static_cast<double>(info_.volumes())});
    };
    filter_.apply(*bench_, image_, selection_.source(id), selection_.box, out);
    record_.chunks = std::max(record_.chunks, bench_->tally.tiles);
    record_.transformed = bench_->tally.transformed;
    record_.device.bytes = bench_->tally.peak_bytes;
    record_.device.tasks += bench_->tally.tiles;
}

void FilterRun::step_down(const DeviceFailure& failure) {
    const bool was_working = bench_.has_value();
    bench_.reset();
    if (station_) machine_.forget(*std::exchange(station_, nullptr));
    if (failure.out_of_memory && was_working && record_.device.room > 16 * kMebibyte) {
        lowered_room_ = std::min(record_.device.room / 2, 1024 * kMebibyte);
        return;
    }
    lowered_room_.reset();
    ladder_.step_down(failure, monitor_);
}

}  // namespace parfocal
