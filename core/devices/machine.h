// The devices of this computer: finding them, testing their engines, and keeping what is known of them from one job to
// the next.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/monitor.h"
#include "core/cpu/cpu_backend.h"
#include "core/devices/executor.h"
#include "core/opencl/backends.h"

namespace parfocal {

/// Says where a Machine gets its drivers. Tests put failing and invented ones here.
struct Drivers {
    std::function<std::shared_ptr<const opencl::Api>()> opencl = opencl::load_api;
    std::function<std::shared_ptr<const opencl::ClFftApi>()> clfft = opencl::load_clfft;
    cpu::Options cpu;
    DiskCache cache = DiskCache::for_user();
    std::shared_ptr<opencl::Profile> profile;
    double patience_seconds = opencl::Watchdog().patience_seconds;
    /// If it is set, this program runs the self-tests of OpenCL engines. core/devices/test_process.h says how.
    std::filesystem::path tester;
};

struct Inventory {
    std::vector<Device> devices;  ///< `auto` prefers the first. The CPU is always among them.
    std::vector<opencl::Platform> platforms;
    std::string no_opencl;  ///< This says why there is no OpenCL device, and is empty if there is one.
};

/// Lists the engines that can run on a device, the preferred first.
std::vector<Engine> engines_of(const Device& device);

/// Only one thread may use it at a time.
class Machine {
public:
    Machine() = default;
    explicit Machine(Drivers drivers) : drivers_(std::move(drivers)) {}

    /// Loads no driver, so the CPU works even beside one that is broken.
    Device processor() const { return cpu::describe_processor(drivers_.cpu); }
    /// A device on which every engine is known to be wrong is marked unusable.
    Inventory inventory();

    /// Gives a new backend that has passed the known-answer test on `device`, now or in an earlier run, or else throws
    /// a DeviceFailure. With `retest`, an earlier verdict does not count.
    std::unique_ptr<Backend> open(const Device& device, Engine engine, bool retest = false);

    /// Gives the executor that is kept from one job to the next, with its driver's context and its kernels. It may be
    /// asked what memory it needs, but only one from tested() may compute. Both throw as open() does.
    std::shared_ptr<Executor> executor(const DeviceUse& use);
    std::shared_ptr<Executor> tested(const DeviceUse& use);
    /// Makes sure that the next job gets a new executor in place of this one.
    void forget(const Executor& executor);
    /// Frees the workspaces, but for those to `keep`.
    void rest(const std::function<bool(const Executor&)>& keep = {});
    /// Tells `monitor` of a device that stalls, for as long as the returned object lives.
    [[nodiscard]] std::shared_ptr<void> watch(const Monitor& monitor) {
        *watchdog_ = {monitor, drivers_.patience_seconds};
        return {nullptr, [watchdog = watchdog_](void*) { watchdog->monitor = {}; }};
    }

    /// Returns the seconds for an iteration per voxel of the grid, as last measured on this computer.
    std::optional<double> pace(const Device& device, Engine engine) const;
    void remember_pace(const Device& device, Engine engine, double seconds) const;

    /// Returns what a backend on an OpenCL device is made from, for callers that bring their own context.
    opencl::Target target(const Device& device);
    std::unique_ptr<Backend> open_on(const opencl::Target& target, Engine engine);
    const opencl::Survey& survey();
    /// Gives null where there is no OpenCL.
    const opencl::Api* api() {
        survey();
        return api_.get();
    }

private:
    std::unique_ptr<Backend> make_backend(const opencl::Target& target, Engine engine) const;
    std::unique_ptr<Backend> make_backend(const Device& device, Engine engine);
    /// Throws unless the verdict is a pass. `backend` is asked for only if there is none yet.
    void test(const Device& device, Engine engine, bool retest, const std::function<Backend&()>& backend);
    /// The verdict is empty for a pass, and the symptom for a failure. There is none before the first test.
    std::optional<std::string> stored_verdict(const Device& device, Engine engine) const;

    Drivers drivers_;
    std::shared_ptr<const opencl::Api> api_;
    std::optional<opencl::Survey> survey_;
    std::string no_opencl_;
    std::shared_ptr<opencl::Watchdog> watchdog_ = std::make_shared<opencl::Watchdog>();
    std::vector<std::shared_ptr<Executor>> executors_;
    std::set<const Executor*> verified_;
    std::map<std::string, std::string> crashes_;
};

struct EngineTest {
    Engine engine = Engine::Cpu;
    std::optional<Error> failure;
};

/// Repeats the known-answer test of each engine that can run on `device`.
std::vector<EngineTest> test_engines(Machine& machine, const Device& device, const Monitor& monitor = {});

}  // namespace parfocal
