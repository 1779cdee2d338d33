// Says what the iterations of an estimate run on: the haze, the trials and the fit.
#pragma once

#include "core/compute/backend.h"
#include "core/compute/device.h"

namespace parfocal {

/// Only a card with memory of its own is surely faster at small problems than the CPU.
inline bool runs_trials(const DeviceUse& use) { return use.engine == Engine::Fused && !use.device.shares_host_memory; }

/// It is for one thread at a time.
struct Resources {
    /// Gives a backend for the brief `problem`, of which `at_once` are solved side by side. It lies on the card if they
    /// all have room there, and otherwise has its share of the threads.
    std::unique_ptr<Backend> backend_for(const Problem& problem, int at_once);
    /// Gives one on the card, or else nothing.
    std::unique_ptr<Backend> on_card(const Problem& problem, int at_once);

    int threads = 1;
    Backend* card = nullptr;  ///< Its siblings do the work, so it may be in use meanwhile.
    std::uint64_t room = 0;   ///< So much of the card's memory may be taken.
    std::uint64_t taken = 0;  ///< This is the most that was.
};

}  // namespace parfocal
