#include "core/record/diagnostics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/io/formats.h"

namespace parfocal {
namespace {

constexpr const char* kWhatToInstall =
#if defined(_WIN32)
    "install the newest driver from NVIDIA, AMD or Intel. The one from Windows Update may lack OpenCL.";
#elif defined(__APPLE__)
    "update macOS, which includes OpenCL. A virtual machine has none.";
#else
    "install its OpenCL driver and the loader (ocl-icd-libopencl1 on Debian and Ubuntu): for NVIDIA the maker's own "
    "driver, for AMD rocm-opencl-icd or mesa-opencl-icd, for Intel intel-opencl-icd. Mesa shows a card only if "
    "RUSTICL_ENABLE names its driver, as in RUSTICL_ENABLE=radeonsi or RUSTICL_ENABLE=iris.";
#endif

/// By engine: "passed", or what went wrong.
Json test_report(Machine& machine, const Device& device, const Monitor& monitor) {
    Json results = Json::object();
    for (const auto& [engine, failure] : test_engines(machine, device, monitor))
        results[engine_name(engine)] =
            failure ? std::string(trim(failure->cause() + "\n" + failure->details())) : "passed";
    return results;
}

}  // namespace

Diagnostics diagnose(Machine& machine, bool test, const Monitor& monitor) {
    const auto watching = machine.watch(monitor);
    Json tests = Json::object();
    if (test) {
        for (const Device& device : machine.inventory().devices)
            tests[device.id] = test_report(machine, device, monitor);
    }
    // After the tests, whose verdicts it takes into account.
    const Inventory inventory = machine.inventory();

    Diagnostics report{
        {{"version", version()}, {"system", system_name()}, {"devices", Json::array()}, {"platforms", Json::array()}}};
    if (test) {
        const std::vector<std::string> libraries = library_versions();
        report.json["compiler"] = compiler();
        report.json["libraries"] = libraries;
        report.text = fmt::format("Parfocal {} on {}\nBuilt with {}; {}\n", version(), system_name(), compiler(),
                                  fmt::join(libraries, ", "));
    }
    for (const Device& device : inventory.devices) {
        Json json = json_of(device);
        report.text += fmt::format("{}{}\n    {} ({})\n    {} of memory, at most {} in one piece\n    {}, {}\n",
                                   device.id, &device == inventory.devices.data() ? "  (auto chooses this one)" : "",
                                   device.name, describe_kind(device), format_bytes(device.memory_bytes),
                                   format_bytes(device.max_allocation_bytes), device.platform, device.driver);
        if (!device.same_card_as.empty())
            report.text += fmt::format("    This is {} under another driver.\n", device.same_card_as);
        if (!device.usable()) report.text += fmt::format("    Not usable: {}\n", device.reason);
        if (test) {
            json["self_test"] = tests[device.id];
            for (const auto& [engine, result] : tests[device.id].items())
                report.text += fmt::format("    Self-test of {}: {}\n", engine, result.get<std::string>());
        }
        report.json["devices"].push_back(json);
    }
    for (const opencl::Platform& platform : inventory.platforms) {
        report.json["platforms"].push_back({{"name", platform.name},
                                            {"version", platform.version},
                                            {"devices", platform.devices},
                                            {"problem", platform.problem}});
        if (platform.devices == 0)
            report.text += fmt::format("The OpenCL platform {} has no device. {}\n", platform.name, platform.problem);
    }
    report.json["no_opencl"] = inventory.no_opencl.empty() ? Json() : Json(inventory.no_opencl);
    if (std::ranges::count(inventory.devices, DeviceKind::Gpu, &Device::kind) == 0) {
        report.advice = fmt::format(
            "{} Parfocal uses the CPU. To use a graphics card, {}",
            inventory.no_opencl.empty() ? "OpenCL lists no graphics card." : inventory.no_opencl, kWhatToInstall);
        if (test) report.text += report.advice + '\n';
    }
    return report;
}

}  // namespace parfocal
