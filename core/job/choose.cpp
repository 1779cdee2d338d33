#include "core/job/choose.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/image/host_memory.h"
#include "core/image/text.h"

namespace parfocal {
namespace {

std::string list_devices(const std::vector<Device>& devices) {
    std::vector<std::string> entries;
    entries.reserve(devices.size());
    for (const Device& device : devices) entries.push_back(fmt::format("{} ({})", device.id, device.name));
    return fmt::format("{}", fmt::join(entries, ", "));
}

Device named_device(const Inventory& inventory, const std::string& name) {
    const std::string wanted = lower_case(name);
    std::vector<Device> matches;
    for (const Device& device : inventory.devices) {
        if (device.id == wanted) return device;
        if (lower_case(device.name).find(wanted) != std::string::npos) matches.push_back(device);
    }
    if (matches.size() == 1) return matches.front();
    if (matches.size() > 1)
        throw Error(Fault::Usage, fmt::format("'{}' fits several devices.", name),
                    fmt::format("Give one id: {}.", list_devices(matches)));
    if (wanted == "all")
        throw Error(Fault::Usage, "This version of Parfocal runs on one device at a time.",
                    "Name one, or leave the device on auto.");
    throw Error(
        Fault::Resource,
        fmt::format("There is no device '{}'.{}{}", name, inventory.no_opencl.empty() ? "" : " ", inventory.no_opencl),
        fmt::format("Choose from: {}.", list_devices(inventory.devices)));
}

void check_room(const Candidate& candidate, const MemoryNeed& need, const Problem& problem) {
    const Device& device = candidate.device;
    const std::string task = fmt::format("Deconvolving {} voxels on a grid of {}",
                                         format_shape(problem.shape(Space::Image)), format_shape(problem.grid()));
    if (device.kind != DeviceKind::Cpu && need.total > usable_bytes(device)) {
        throw Error(Fault::Resource,
                    fmt::format("{} needs {}, and {} has {} in all.", task, format_bytes(need.total), device.name,
                                format_bytes(device.memory_bytes)),
                    "Crop the image or the PSF, or choose another device.");
    }
    if (device.kind != DeviceKind::Cpu && need.largest > device.max_allocation_bytes) {
        throw Error(Fault::Resource,
                    fmt::format("{} needs {} in one piece, and {} allows {}.", task, format_bytes(need.largest),
                                device.name, format_bytes(device.max_allocation_bytes)),
                    "Crop the image or the PSF, or choose another device.");
    }
    // The host holds the volume in work, and a mask.
    const std::uint64_t host = voxels(problem.shape(Space::Image)) * sizeof(float) * (problem.masked ? 2 : 1);
    require_host_memory(host + (device.shares_host_memory ? need.total : 0), task);
}

Choice try_candidate(Machine& machine, const Candidate& candidate, const std::vector<Problem>& problems) {
    Choice choice{candidate, machine.open(candidate.device, candidate.engine)};
    for (const Problem& problem : problems) {
        const std::optional<Problem> fitted = choice.backend->fit(problem);
        if (!fitted) {
            throw Error(
                Fault::Resource,
                fmt::format("The {} engine cannot transform an image of {} on {}.", engine_name(candidate.engine),
                            format_shape(problem.shape(Space::Image)), candidate.device.name),
                "Leave the engine on auto, or crop the image.");
        }
        check_room(candidate, choice.backend->memory(*fitted), *fitted);
        choice.problems.push_back(*fitted);
    }
    return choice;
}

}  // namespace

// OpenCL cannot tell how much is free, so a tenth is left for the display.
std::uint64_t usable_bytes(const Device& device) {
    return device.kind == DeviceKind::Cpu ? device.memory_bytes : device.memory_bytes / 10 * 9;
}

std::vector<Candidate> candidates(const Inventory& inventory, const Settings& settings) {
    const bool automatic = settings.device == "auto";
    std::vector<Candidate> found;
    for (const Device& device : automatic ? inventory.devices : std::vector{named_device(inventory, settings.device)}) {
        if (!automatic && !device.usable())
            throw Error(Fault::Resource, fmt::format("{} cannot be used. {}", device.name, device.reason),
                        "Choose another device.");
        // OpenCL on the CPU would only repeat, more slowly, whatever stopped the native engine.
        if (automatic && (!device.usable() || (device.kind == DeviceKind::OpenClCpu && !settings.engine))) continue;
        for (const Engine engine : engines_of(device)) {
            if (settings.engine.value_or(engine) == engine) found.push_back({device, engine});
        }
    }
    if (!found.empty()) return found;
    const std::string engine = engine_name(settings.engine.value_or(Engine::Cpu));
    if (!automatic) {
        throw Error(
            Fault::Usage, fmt::format("The {} engine does not run on the device '{}'.", engine, settings.device),
            "The cpu engine runs on the device cpu, and the others on OpenCL devices. Leave one of the two on auto.");
    }
    throw Error(Fault::Resource,
                fmt::format("The {} engine needs an OpenCL device. {}", engine,
                            inventory.no_opencl.empty() ? "None here is usable." : inventory.no_opencl),
                "Install the graphics driver, or leave the engine on auto to use the CPU.");
}

Choice choose_backend(Machine& machine, const Settings& settings, const std::vector<Problem>& problems,
                      const Monitor& monitor) {
    const bool layered = problems.front().layers > 1;
    if (layered && (settings.engine.value_or(Engine::Cpu) != Engine::Cpu ||
                    (settings.device != "auto" && settings.device != "cpu")))
        throw Error(Fault::Usage, "PSFs at several depths run only on the CPU.",
                    "Leave the device and the engine on auto.");
    const bool cpu_only =
        layered || settings.device == "cpu" || (settings.device == "auto" && settings.engine == Engine::Cpu);
    const Inventory inventory = cpu_only ? Inventory{{machine.processor()}} : machine.inventory();
    const std::vector<Candidate> ladder = candidates(inventory, settings);
    if (!inventory.no_opencl.empty()) monitor.note(inventory.no_opencl + " Parfocal uses the CPU.");

    for (std::size_t rung = 0;; ++rung) {
        const Candidate& candidate = ladder[rung];
        monitor.report({"Preparing " + candidate.device.name});
        try {
            return try_candidate(machine, candidate, problems);
        } catch (const Error& error) {
            if (rung + 1 == ladder.size()) throw;
            const Candidate& next = ladder[rung + 1];
            monitor.warn({"fallback", fmt::format("{} Trying the {} engine on {} instead.", error.cause(),
                                                  engine_name(next.engine), next.device.name)});
        }
    }
}

}  // namespace parfocal
