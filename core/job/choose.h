#pragma once

#include <vector>

#include "core/job/machine.h"
#include "core/job/settings.h"

namespace parfocal {

struct Candidate {
    Device device;
    Engine engine = Engine::Cpu;
};

bool names_no_device(const Settings& settings);
/// Whether the settings allow only the CPU, which must work even beside a broken driver.
bool needs_no_driver(const Settings& settings);
/// Whether the settings ask for several devices at once.
bool wants_several(const Settings& settings);

/// What the settings allow, the best first. Throws if that is nothing.
std::vector<Candidate> candidates(const Inventory& inventory, const Settings& settings);

}  // namespace parfocal
