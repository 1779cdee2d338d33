// What an OpenCL backend runs on, and what it keeps from one workspace to the next.
#pragma once

#include "core/opencl/programs.h"
#include "core/opencl/transfer.h"

namespace parfocal::opencl {

struct Target {
    std::shared_ptr<const Api> api;
    ClDevice device;
    DiskCache cache;
    std::shared_ptr<Profile> profile;  ///< It may be null.
    std::shared_ptr<const Watchdog> watchdog = std::make_shared<Watchdog>();
    Borrowed borrowed;
};

class Context {
public:
    explicit Context(const Target& target)
        : queue(target.api, target.device, target.profile, target.watchdog, target.borrowed),
          programs(std::make_shared<Programs>(queue, target.cache)) {}
    /// Shares the device and the programs of `first`, which must outlive it.
    explicit Context(const Context* first) : queue(&first->queue), programs(first->programs) {}

    /// The buffer is filled with zeros, which also makes a driver that allocates lazily fail now.
    Buffer allocate(std::uint64_t bytes);
    Buffer upload(std::span<const std::complex<float>> table);
    void fill(const Buffer& buffer, std::uint64_t bytes, float value);

    Queue queue;
    std::shared_ptr<Programs> programs;
    Transfers transfers{queue};

private:
    Kernel fill_;
    Index fill_group_ = 1;
};

}  // namespace parfocal::opencl
