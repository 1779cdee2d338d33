// An engine on a device, with the one workspace that it holds at a time. That stays until another problem is asked
// for, so chunks, volumes and files that are alike share its buffers, kernels and OTF.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "core/compute/backend.h"
#include "core/compute/device.h"

namespace parfocal {

class Executor {
public:
    Executor(Device device, Engine engine, std::unique_ptr<Backend> backend)
        : device_(std::move(device)), engine_(engine), backend_(std::move(backend)) {}

    const Device& device() const { return device_; }
    Engine engine() const { return engine_; }
    Backend& backend() const { return *backend_; }

    /// Waits until nobody holds the workspace of another problem.
    std::shared_ptr<DeviceWorkspace> lease(const Problem& problem);
    /// Only one holder may compute at a time. It does so with `slot`, and holds the returned lock meanwhile.
    std::unique_lock<std::mutex> take_turn(int slot);
    /// Frees the workspace. Nobody may hold it.
    void rest();

    /// Frees the backend too. The executor is then no longer sound.
    void close();
    bool sound() const { return backend_ && backend_->sound(); }

    std::uint64_t bytes() const { return bytes_; }
    /// Gives the most bytes that were leased since the last call.
    std::uint64_t take_peak() { return peak_.exchange(0); }

private:
    Device device_;
    Engine engine_;
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<DeviceWorkspace> workspace_;
    Problem problem_;
    int holders_ = 0;
    std::mutex mutex_, computing_;
    std::condition_variable released_;
    std::atomic<std::uint64_t> bytes_ = 0, peak_ = 0;
};

}  // namespace parfocal
