#pragma once

#include "core/opencl/ferry.h"
#include "core/opencl/programs.h"
#include "core/opencl/target.h"

namespace parfocal::opencl {

/// What a backend keeps from one workspace to the next.
struct Context {
    explicit Context(const Target& target)
        : queue(target.api, target.device, target.profile, target.vigil, target.borrowed),
          programs(queue, target.cache) {}

    Queue queue;
    Programs programs;
    Ferries ferries{queue};
};

}  // namespace parfocal::opencl
