#include "core/devices/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "core/base/text.h"
#include "core/devices/test_process.h"
#include "core/opencl/programs.h"
#include "core/solve/self_test.h"

namespace parfocal {
namespace {

/// Smaller is better. An integrated card often reports more memory than a discrete one, so memory only breaks ties.
auto preference(const Device& device) {
    const int tier = device.kind == DeviceKind::Gpu   ? (!device.same_card_as.empty() ? 2
                                                         : device.shares_host_memory  ? 1
                                                                                      : 0)
                     : device.kind == DeviceKind::Cpu ? 3
                                                      : 4;
    return std::tuple(!device.usable(), tier, -static_cast<double>(device.memory_bytes), -device.compute_units,
                      device.id);
}

/// Only while `error` is being handled. Whatever keeps an engine from starting, such as a missing library, is a reason
/// to try another.
[[noreturn]] void throw_as_failure_of(const Device& device, const Error& error) {
    if (error.fault() != Fault::Resource) throw;
    DeviceFailure failure(error, false);
    failure.device_id = device.id;
    throw DeviceFailure(failure);
}

std::string verdict_key(const Device& device, Engine engine) {
    return fmt::format("verdict\n{}\n{}", engine_name(engine), opencl::identify(device));
}

std::string pace_key(const Device& device, Engine engine) {
    return fmt::format("pace\n{}\n{}\n{}", engine_name(engine), device.compute_units, opencl::identify(device));
}

}  // namespace

std::vector<Engine> engines_of(const Device& device) {
    if (device.kind == DeviceKind::Cpu) return {Engine::Cpu};
    return {Engine::Fused, Engine::ClFft};
}

const opencl::Survey& Machine::survey() {
    if (survey_) return *survey_;
    opencl::Survey found;
    try {
        api_ = drivers_.opencl();
        found = opencl::survey(*api_);
        if (found.devices.empty())
            no_opencl_ =
                found.platforms.empty() ? "No OpenCL platform is installed." : "The OpenCL driver finds no device.";
        // Some packages set it, on import, to a list that no loader understands.
        if (const char* vendors = std::getenv("OCL_ICD_VENDORS"); vendors != nullptr && found.platforms.empty())
            no_opencl_ += fmt::format(" OCL_ICD_VENDORS says to look only in '{}'.", vendors);
    } catch (const Error& error) {
        no_opencl_ = error.cause();
    }
    return survey_.emplace(std::move(found));
}

Inventory Machine::inventory() {
    Inventory found{{processor()}, survey().platforms, no_opencl_};
    for (const opencl::ClDevice& each : survey().devices) {
        Device& device = found.devices.emplace_back(each.description);
        const auto failed = [&](Engine engine) { return !stored_verdict(device, engine).value_or("").empty(); };
        if (device.usable() && std::ranges::all_of(engines_of(device), failed)) {
            device.reason =
                "It failed the self-test. Update its driver, or test it again with 'parfocal devices "
                "--test'.";
        }
    }
    std::ranges::sort(found.devices, {}, preference);
    return found;
}

std::optional<std::string> Machine::stored_verdict(const Device& device, Engine engine) const {
    if (const auto crash = crashes_.find(verdict_key(device, engine)); crash != crashes_.end()) return crash->second;
    // The CPU's test takes milliseconds, less than it is worth to keep.
    return engine == Engine::Cpu ? std::nullopt : drivers_.cache.load(verdict_key(device, engine));
}

std::optional<double> Machine::pace(const Device& device, Engine engine) const {
    return parse_number(drivers_.cache.load(pace_key(device, engine)).value_or(""));
}

void Machine::remember_pace(const Device& device, Engine engine, double seconds) const {
    drivers_.cache.store(pace_key(device, engine), fmt::format("{}", seconds));
}

opencl::Target Machine::target(const Device& device) {
    const auto& devices = survey().devices;
    const auto found =
        std::ranges::find(devices, device.id, [](const opencl::ClDevice& each) { return each.description.id; });
    if (found == devices.end()) throw Error(Fault::Usage, fmt::format("{} is not an OpenCL device.", device.name));
    if (!found->description.usable())
        throw Error(Fault::Resource, fmt::format("{} cannot be used. {}", device.name, found->description.reason));
    return {api_, *found, drivers_.cache, drivers_.profile, watchdog_};
}

std::unique_ptr<Backend> Machine::make_backend(const Device& device, Engine engine) {
    return engine == Engine::Cpu ? cpu::make_backend(drivers_.cpu) : make_backend(target(device), engine);
}

std::unique_ptr<Backend> Machine::make_backend(const opencl::Target& target, Engine engine) const try {
    return engine == Engine::Fused ? opencl::make_fused_backend(target)
                                   : opencl::make_clfft_backend(target, drivers_.clfft());
} catch (const Error& error) {
    throw_as_failure_of(target.device.description, error);
}

std::unique_ptr<Backend> Machine::open(const Device& device, Engine engine, bool retest) {
    std::unique_ptr<Backend> backend;
    test(device, engine, retest, [&]() -> Backend& { return *(backend = make_backend(device, engine)); });
    return backend ? std::move(backend) : make_backend(device, engine);
}

std::unique_ptr<Backend> Machine::open_on(const opencl::Target& target, Engine engine) {
    std::unique_ptr<Backend> backend = make_backend(target, engine);
    test(target.device.description, engine, false, [&]() -> Backend& { return *backend; });
    return backend;
}

std::shared_ptr<Executor> Machine::executor(const DeviceUse& use) {
    for (const std::shared_ptr<Executor>& known : executors_) {
        if (known->device().id == use.device.id && known->engine() == use.engine) return known;
    }
    return executors_.emplace_back(
        std::make_shared<Executor>(use.device, use.engine, make_backend(use.device, use.engine)));
}

std::shared_ptr<Executor> Machine::tested(const DeviceUse& use) {
    std::shared_ptr<Executor> found = executor(use);
    if (verified_.contains(found.get()) && stored_verdict(use.device, use.engine).value_or("").empty()) return found;
    try {
        test(use.device, use.engine, false, [&]() -> Backend& { return found->backend(); });
    } catch (const Error&) {
        forget(*found);
        throw;
    }
    verified_.insert(found.get());
    return found;
}

void Machine::forget(const Executor& executor) {
    verified_.erase(&executor);
    std::erase_if(executors_, [&](const std::shared_ptr<Executor>& known) { return known.get() == &executor; });
}

void Machine::rest(const std::function<bool(const Executor&)>& keep) {
    for (const std::shared_ptr<Executor>& executor : executors_) {
        if (!keep || !keep(*executor)) executor->rest();
    }
    std::vector<std::shared_ptr<Executor>> all = executors_;
    for (const std::shared_ptr<Executor>& executor : all) {
        if (!executor->sound()) forget(*executor);
    }
}

void Machine::test(const Device& device, Engine engine, bool retest, const std::function<Backend&()>& backend) try {
    std::optional<std::string> verdict = retest ? std::nullopt : stored_verdict(device, engine);
    if (!verdict) {
        const bool apart = engine != Engine::Cpu && !drivers_.tester.empty();
        std::optional<TestOutcome> outcome =
            apart ? test_in_process(drivers_.tester, device, engine, watchdog_->monitor) : std::nullopt;
        if (!outcome) outcome = {self_test(backend()).value_or("")};
        verdict = outcome->symptom;
        crashes_.erase(verdict_key(device, engine));
        // The cause of a crash may be gone by the next start, so that is not kept on the disk.
        if (outcome->crashed) crashes_[verdict_key(device, engine)] = *verdict;
        if (engine != Engine::Cpu && !outcome->crashed) drivers_.cache.store(verdict_key(device, engine), *verdict);
    }
    if (verdict->empty()) return;
    throw Error(
        Fault::Resource,
        fmt::format("The {} engine failed its self-test on {}: {}.", engine_name(engine), device.name, *verdict),
        "Update the driver or choose another device or engine. 'parfocal devices --test' tests it again.",
        fmt::format("Platform: {}\nDriver: {}", device.platform, device.driver));
} catch (const Error& error) {
    throw_as_failure_of(device, error);
}

std::vector<EngineTest> test_engines(Machine& machine, const Device& device, const Monitor& monitor) {
    std::vector<EngineTest> tests;
    for (const Engine engine : engines_of(device)) {
        monitor.report({fmt::format("Testing the {} engine on {}", engine_name(engine), device.name)});
        tests.push_back({engine});
        try {
            machine.open(device, engine, true);
        } catch (const Error& error) {
            tests.back().failure = error;
        }
    }
    return tests;
}

}  // namespace parfocal
