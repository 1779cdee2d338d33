#pragma once

#include <memory>
#include <vector>

#include "core/image/monitor.h"
#include "core/job/machine.h"
#include "core/job/settings.h"

namespace parfocal {

struct Candidate {
    Device device;
    Engine engine = Engine::Cpu;
};

struct Choice : Candidate {
    std::unique_ptr<Backend> backend;
    std::vector<Problem> problems;  ///< Those that were asked for, on the backend's grids.
};

/// How much of a device's memory a job may take.
std::uint64_t usable_bytes(const Device& device);

/// What the settings allow, the best first. Throws if that is nothing.
std::vector<Candidate> candidates(const Inventory& inventory, const Settings& settings);

/// The first candidate that passes its self-test and has room for each of `problems`. Warns of those it passed over.
Choice choose_backend(Machine& machine, const Settings& settings, const std::vector<Problem>& problems,
                      const Monitor& monitor);

}  // namespace parfocal
