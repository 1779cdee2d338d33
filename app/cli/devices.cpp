#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/image/text.h"
#include "core/image/version.h"
#include "core/job/machine.h"

namespace parfocal::cli {
namespace {

/// By engine: "passed", or what went wrong.
Json test_report(Machine& machine, const Device& device, const Monitor& monitor) {
    Json results = Json::object();
    for (const auto& [engine, failure] : test_engines(machine, device, monitor))
        results[engine_name(engine)] =
            failure ? std::string(trim(failure->cause() + "\n" + failure->details())) : "passed";
    return results;
}

}  // namespace

Report devices(bool test, const Monitor& monitor) {
    Machine machine;
    Json tests = Json::object();
    if (test) {
        for (const Device& device : machine.inventory().devices)
            tests[device.id] = test_report(machine, device, monitor);
    }
    // After the tests, whose verdicts it takes into account.
    const Inventory inventory = machine.inventory();

    Report report{{{"version", version()}, {"devices", Json::array()}, {"platforms", Json::array()}}};
    for (const Device& device : inventory.devices) {
        Json json = json_of(device);
        report.text += fmt::format("{}{}\n    {} ({})\n    {} of memory, at most {} in one piece\n    {}, {}\n",
                                   device.id, &device == inventory.devices.data() ? "  (auto chooses this one)" : "",
                                   device.name, describe_kind(device), format_bytes(device.memory_bytes),
                                   format_bytes(device.max_allocation_bytes), device.platform, device.driver);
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
    if (!inventory.no_opencl.empty())
        monitor.note(inventory.no_opencl +
                     " Parfocal uses the CPU. To use a graphics card, install its maker's driver.");
    return report;
}

}  // namespace parfocal::cli
