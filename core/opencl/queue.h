// Owns a device's context and in-order queue. Every call is checked, and a failure is an Error that names the device.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <complex>
#include <span>
#include "core/base/monitor.h"
#include "core/image/volume.h"
#include "core/opencl/devices.h"

namespace parfocal::opencl {

/// Owns an OpenCL object. A release that fails leaves nothing to do, so that is the one status that is dropped.
template <class Pointer>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, std::function<cl_int(Pointer)>>;

using Buffer = Handle<cl_mem>;

/// A box of floats in a buffer, with rows `pitch` floats apart.
struct DeviceArray {
    Buffer buffer;
    Shape shape;
    Index pitch = 0;
};

struct Kernel {
    Handle<cl_kernel> handle;
    std::string name;  ///< Messages and profiles use this name.
};

/// Holds the milliseconds on the device, by kernel name.
using Profile = std::map<std::string, double>;

/// When a device stalls, the watchdog's monitor is told, and may then cancel the wait.
struct Watchdog {
    Monitor monitor;
    /// A device has stalled if no launch ends for this long. OpenCL on the CPU gets six times as long, since it
    /// compiles during the first launch.
    double patience_seconds = 10;
};

/// A context that somebody else owns, and one of its queues that runs in order. Whichever is null is made anew.
struct Borrowed {
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
};

class Queue {
public:
    /// With a `profile`, finish() adds the time of each launch to it.
    Queue(std::shared_ptr<const Api> api, ClDevice device, std::shared_ptr<Profile> profile = nullptr,
          std::shared_ptr<const Watchdog> watchdog = std::make_shared<Watchdog>(), const Borrowed& borrowed = {});
    /// Makes another queue in the context of `first`, whose work may overlap with that one's.
    explicit Queue(const Queue* first);
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    const Api& api() const { return *api_; }
    const ClDevice& device() const { return device_; }
    cl_context context() const { return context_.get(); }
    cl_command_queue handle() const { return queue_.get(); }

    /// `action` completes "failed to ...".
    void check(cl_int status, const std::string& action, const std::string& log = {}) const;

    /// Its contents are not defined.
    Buffer create_buffer(std::uint64_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE);
    /// Unless these two `block`, the host's memory is in use until finish().
    void write(const DeviceArray& array, const Point& origin, ConstView values, bool block = true);
    void read(const DeviceArray& array, const Point& origin, View values, bool block = true);
    void copy(const Buffer& from, const Buffer& to, std::uint64_t bytes);
    /// Fills `to` from the box at `origin` in `from`.
    void copy(const DeviceArray& from, const Point& origin, const DeviceArray& to);
    /// Allocates host memory that the device reaches at full speed. It must not outlive the queue.
    std::shared_ptr<float> pin(Index floats);

    /// Sets arguments from number `index` on, and gives the number after the last.
    template <class... Arguments>
    cl_uint set_arguments(const Kernel& kernel, cl_uint index, const Arguments&... arguments) {
        (set_argument(kernel, index++, arguments), ...);
        return index;
    }
    /// Chooses the work-group for a kernel with one work-item a voxel, of at most `limit`.
    Shape voxel_group(Index limit) const;
    /// `global` counts work-items and is rounded up to whole groups. A pass over many `grid_voxels` goes in pieces.
    void launch(const Kernel& kernel, const Shape& global, const Shape& group, Index grid_voxels);
    /// Limits the voxels of one launch to about 0.1 s on a slow card, since Windows resets one that is busy for 2 s.
    Index voxels_per_launch() const;

    /// Takes over the event of work that a library has enqueued, for finish() to check.
    void watch(cl_event event, const std::string& name);
    /// Waits, and checks how each launch ended: a driver may accept a launch and fail it later.
    void finish();
    bool abandoned() const { return *abandoned_; }

private:
    template <class T>
    void set_argument(const Kernel& kernel, cl_uint index, const T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        set_bytes(kernel, index, sizeof value, &value);
    }
    void set_argument(const Kernel& kernel, cl_uint index, const Buffer& buffer);
    void set_bytes(const Kernel& kernel, cl_uint index, std::size_t size, const void* value);

    [[noreturn]] void fail(cl_int status, const std::string& action, const std::string& log, bool memory) const;
    void start();
    void flush() const { check(api_->clFlush(handle()), "start its work"); }
    cl_int state_of(cl_event event) const;
    void wait();

    struct Pending {
        Handle<cl_event> event;
        std::string name;
    };

    std::shared_ptr<const Api> api_;
    ClDevice device_;
    std::shared_ptr<Profile> profile_;
    std::shared_ptr<const Watchdog> watchdog_;
    std::shared_ptr<std::remove_pointer_t<cl_context>> context_;
    Handle<cl_command_queue> queue_;
    std::vector<Pending> pending_;
    /// This is set once a queue of the context has stalled and the wait was cancelled.
    std::shared_ptr<std::atomic<bool>> abandoned_ = std::make_shared<std::atomic<bool>>();
};

}  // namespace parfocal::opencl
