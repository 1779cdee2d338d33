#include "core/devices/choice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/host_memory.h"
#include "core/base/text.h"
#include "core/base/workers.h"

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
    throw Error(
        Fault::Resource,
        fmt::format("There is no device '{}'.{}{}", name, inventory.no_opencl.empty() ? "" : " ", inventory.no_opencl),
        fmt::format("Choose from: {}.", list_devices(inventory.devices)));
}

std::vector<Device> named_devices(const Inventory& inventory, const std::string& names) {
    std::vector<Device> found;
    for (const std::string_view name : split(names, ',')) {
        const Device device = named_device(inventory, std::string(trim(name)));
        if (std::ranges::count(found, device.id, &Device::id) == 0) found.push_back(device);
    }
    return found;
}

}  // namespace

bool names_no_device(const Settings& settings) { return settings.device == "auto" || settings.device == "all"; }

bool needs_no_driver(const Settings& settings) {
    return settings.device == "cpu" || (names_no_device(settings) && settings.engine == Engine::Cpu);
}

bool wants_several(const Settings& settings) {
    return settings.device == "all" || settings.device.find(',') != std::string::npos;
}

std::vector<DeviceUse> candidates(const Inventory& inventory, const Settings& settings) {
    const bool automatic = names_no_device(settings);
    const bool has_card = std::ranges::any_of(
        inventory.devices, [](const Device& device) { return device.kind == DeviceKind::Gpu && device.usable(); });
    // OpenCL on the CPU would only repeat, more slowly, whatever stopped the native engine, and starve a card's
    // feeding.
    const bool with_opencl_cpu = settings.device == "all" ? !has_card : settings.engine.has_value();
    std::vector<DeviceUse> found;
    for (const Device& device : automatic ? inventory.devices : named_devices(inventory, settings.device)) {
        if (!automatic && !device.usable())
            throw Error(Fault::Resource, fmt::format("{} cannot be used. {}", device.name, device.reason),
                        "Choose another device.");
        if (automatic && (!device.usable() || (device.kind == DeviceKind::OpenClCpu && !with_opencl_cpu))) continue;
        // Its memory would be given out twice.
        const auto is_first_driver = [&](const DeviceUse& use) { return use.device.id == device.same_card_as; };
        if (settings.device == "all" && std::ranges::any_of(found, is_first_driver)) continue;
        for (const Engine engine : engines_of(device)) {
            if (settings.engine.value_or(engine) == engine)
                found.push_back({device, engine, 0, usable_bytes(device, settings)});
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

std::uint64_t usable_bytes(const Device& device, const Settings& settings) {
    const std::uint64_t total = device.memory_bytes;
    // OpenCL cannot tell how much is free, so some is left for the display.
    const std::uint64_t display =
        device.kind == DeviceKind::Cpu ? 0 : std::max(total / 10, std::min(total / 4, 384 * kMebibyte));
    return std::min(total - display, settings.memory.value_or(total));
}

std::uint64_t usable_host_bytes(const Settings& settings) {
    const std::uint64_t total = host_memory_bytes();
    return std::min(settings.host_memory.value_or(total / 4 * 3), total);
}

int host_threads(const Settings& settings) {
    return static_cast<int>(
        std::clamp<std::uint64_t>(usable_host_bytes(settings) / (256 * kMebibyte), 1, Workers::available_cores()));
}

}  // namespace parfocal
