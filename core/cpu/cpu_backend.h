#pragma once

#include <functional>
#include <memory>

#include "core/compute/backend.h"
#include "core/compute/device.h"

namespace parfocal::cpu {

struct Options {
    int threads = 0;  ///< Zero takes every core.
    /// Called with the size of each large allocation before it is made; may throw std::bad_alloc.
    std::function<void(std::uint64_t)> before_allocation;
};

/// The computer's own processor, which is always there.
Device describe_processor(const Options& options = {});

std::unique_ptr<Backend> make_backend(const Options& options = {});

}  // namespace parfocal::cpu
