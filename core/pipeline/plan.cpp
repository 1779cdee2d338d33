#include "core/pipeline/plan.h"

#include <fmt/format.h>

#include <future>

#include "core/devices/choice.h"
#include "core/estimate/resources.h"
#include "core/pipeline/benchmark.h"
#include "core/record/json.h"

namespace parfocal {
namespace {

// These are from peak resident sizes: of OpenCL drivers that are only loaded, and of one at work with its compiler.
constexpr std::uint64_t kLoadedDriverBytes = 128 * kMebibyte, kWorkingDriverBytes = 384 * kMebibyte;

constexpr std::uint64_t kAmpleHostBytes = 2048 * kMebibyte;

/// Loads the graphics drivers only if the job can use them, and then adds their memory to the workload.
Inventory find_devices(Workload& workload, const Settings& settings, Machine& machine, const Monitor& monitor) {
    const bool tight = names_no_device(settings) && !settings.engine &&
                       workload.host_room < workload.host_reserve + kLoadedDriverBytes + kWorkingDriverBytes;
    if (tight) monitor.note("There is too little host memory for a graphics driver. Parfocal uses the CPU.");
    if (tight || needs_no_driver(settings)) return {{machine.processor()}};
    Inventory inventory = machine.inventory();
    if (!inventory.platforms.empty()) workload.host_reserve += kLoadedDriverBytes;
    if (!inventory.no_opencl.empty()) monitor.note(inventory.no_opencl + " Parfocal uses the CPU.");
    return inventory;
}

Layout layout_on(const Plan& planned, const std::vector<DeviceUse>& devices, Machine& machine, const Monitor& monitor) {
    Workload workload = planned.workload;
    for (const DeviceUse& use : devices) {
        monitor.report({"Preparing " + use.device.name});
        if (use.engine != Engine::Cpu) workload.host_reserve += kWorkingDriverBytes;
    }
    return planned.operation->lay_out(workload, devices, machine);
}

/// Chunks that go to and fro can make a small card slower than the CPU.
void prefer_cpu_if_faster(Plan& planned, Machine& machine, const Monitor& monitor) try {
    const auto cpu = std::ranges::find(planned.retry.candidates(), Engine::Cpu, &DeviceUse::engine);
    const Layout& chosen = planned.layout;
    if (chosen.whole() || chosen.devices.front().engine == Engine::Cpu || cpu == planned.retry.candidates().end())
        return;
    Layout other = layout_on(planned, {*cpu}, machine, monitor);
    if (other.usual_seconds >= chosen.usual_seconds) return;
    monitor.note(fmt::format("{} would need {} chunks, so the CPU is expected to be faster.",
                             chosen.devices.front().device.name, chosen.tiling.count()));
    planned.layout = std::move(other);
} catch (const DeviceFailure&) {  // NOLINT(bugprone-empty-catch): the CPU has no room, so the card stays.
}

}  // namespace

void Plan::fit_to(const std::vector<DeviceUse>& devices, Machine& machine, const Monitor& monitor) {
    layout = layout_on(*this, devices, machine, monitor);
    if (job.settings.device == "auto") prefer_cpu_if_faster(*this, machine, monitor);
    for (const DeviceUse& use : layout.devices) machine.tested(use);
    for (const DeviceUse& use : devices) {
        const auto same = [&](const DeviceUse& other) { return other.device.id == use.device.id; };
        if (devices.size() > 1 && !job.filter && std::ranges::none_of(layout.devices, same))
            monitor.note(use.device.name + " is left out: chunks that fit its memory would be slower.");
    }
    if (workload.chunking != Chunking::Blend || !layout.exact()) return;
    monitor.warn(
        {"not-blended",
         job.settings.check || job.settings.boundary == Boundary::Periodic
             ? "The check and a periodic boundary need exact chunks, so those are used."
             : "Chunks with the overlap that this PSF needs do not fit the memory, so exact chunks are used."});
}

Plan plan(Job job, Machine& machine, const Monitor& monitor, Start start) {
    if (job.filter)
        job.settings = with_group(with_group({}, &Setting::of_image, job.settings), &Setting::of_machine, job.settings);
    const bool deskews = job.filter && job.filter->name == kDeskew;
    if (deskews) std::tie(job.settings.device, job.settings.engine) = std::pair("cpu", std::nullopt);
    validate(job.settings);
    Plan made{job};
    const Monitor recording = recording_warnings(monitor, made.warnings);
    const auto watching = machine.watch(recording);
    for (const Warning& warning : job.image->info().warnings) recording.warn(warning);
    // A driver takes a fifth of a second to start. The PSFs are made and the first volume is read meanwhile.
    const bool overlaps =
        start == Start::AtOnce && !needs_no_driver(job.settings) && usable_host_bytes(job.settings) >= kAmpleHostBytes;
    std::future<void> starting =
        overlaps ? std::async(std::launch::async, [&] { machine.survey(); }) : std::future<void>();
    std::unique_ptr<Operation> operation = !job.filter ? make_deconvolution(job, recording)
                                           : deskews   ? make_deskew(job, recording)
                                                       : make_filtering(job);
    if (overlaps) {
        operation->read_ahead();
        starting.get();
    }
    made.operation = std::move(operation);
    made.workload = made.operation->workload;
    made.workload.host_room = usable_host_bytes(job.settings);

    const Inventory inventory = find_devices(made.workload, job.settings, machine, recording);
    made.retry = Retry(candidates(inventory, job.settings), wants_several(job.settings));
    job.settings.device = "auto";
    made.spares = candidates(inventory, job.settings);
    for (const DeviceUse& named : made.retry.candidates())
        std::erase_if(made.spares, [&](const DeviceUse& spare) { return spare.device.id == named.device.id; });
    made.retry.until_done([&](const std::vector<DeviceUse>& devices) { made.fit_to(devices, machine, recording); },
                          recording);
    return made;
}

Forecast forecast(Plan planned, Machine& machine, const Monitor& monitor) {
    Forecast made{std::move(planned)};
    made.expected_warnings = made.warnings;
    made.operation->inspect(recording_warnings(monitor, made.expected_warnings));
    std::vector<double> paces;
    for (const DeviceUse& use : made.layout.devices) {
        std::optional<double> pace = machine.pace(use.device, use.engine);
        // The trial must keep to the caps too.
        if (!pace && std::min(use.room, made.workload.host_room / 4) >= kPaceTrialBytes) {
            monitor.report({"Timing " + use.device.name});
            pace = measure_pace(machine.tested(use)->backend());
            machine.remember_pace(use.device, use.engine, *pace);
        }
        paces.push_back(pace.value_or(usual_pace(use.device)));
    }
    made.seconds = predicted_seconds(made.layout, made.workload, paces);
    const Device cpu = machine.processor();
    made.seconds += made.workload.trial_work * (runs_trials(made.layout.devices.front())
                                                    ? paces.front()
                                                    : machine.pace(cpu, Engine::Cpu).value_or(usual_pace(cpu)));
    return made;
}

Json json_of(const Forecast& forecast) {
    const Layout& layout = forecast.layout;
    Json json = json_of(layout.devices, layout.tiling);
    json.update({{"expected_seconds", forecast.seconds},
                 {"exact_slowdown", layout.exact_slowdown},
                 {"host_bytes", layout.host_bytes},
                 {"scratch_bytes", layout.scratch_bytes},
                 {"psfs", Json::array()},
                 {"volumes", Json::array()},
                 {"warnings", json_of(forecast.expected_warnings)}});
    for (const ChannelPsf& psf : forecast.operation->psfs) json["psfs"].push_back(json_of(psf.used));
    return json;
}

}  // namespace parfocal
