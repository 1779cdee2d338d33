#pragma once

#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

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
    std::string name;  ///< For messages and profiles.
};

/// Milliseconds on the device, by kernel name.
using Profile = std::map<std::string, double>;

/// A device's own context and in-order queue. Every call is checked, and a failure is an Error that names the device.
class Queue {
public:
    /// With a `profile`, finish() adds the time of each launch to it.
    Queue(std::shared_ptr<const Api> api, ClDevice device, std::shared_ptr<Profile> profile = nullptr);
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    const Api& api() const { return *api_; }
    const ClDevice& device() const { return device_; }
    cl_context context() const { return context_.get(); }
    cl_command_queue handle() const { return queue_.get(); }

    /// `action` completes "failed to ...".
    void check(cl_int status, const std::string& action, const std::string& log = {}) const;

    /// Filled with zeros, which also makes a driver that allocates lazily fail now.
    Buffer allocate(std::uint64_t bytes);
    void fill(const Buffer& buffer, std::uint64_t bytes, float value);
    /// These two block, so the host's memory is free again when they return.
    void write(const Buffer& buffer, Index pitch, ConstView values);
    void read(const DeviceArray& array, const Point& origin, View values);

    /// Sets arguments from number `index` on, and gives the number after the last.
    template <class... Arguments>
    cl_uint set_arguments(const Kernel& kernel, cl_uint index, const Arguments&... arguments) {
        (set_argument(kernel, index++, arguments), ...);
        return index;
    }
    /// `global` counts work-items and is rounded up to whole groups.
    void launch(const Kernel& kernel, const Shape& global, const Shape& group);

    /// Takes over the event of work that a library has enqueued, for finish() to check.
    void watch(cl_event event, const std::string& name);
    /// Waits, and checks how each launch ended: a driver may accept a launch and fail it later.
    void finish();

private:
    template <class T>
    void set_argument(const Kernel& kernel, cl_uint index, const T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        set_bytes(kernel, index, sizeof value, &value);
    }
    void set_argument(const Kernel& kernel, cl_uint index, const Buffer& buffer);
    void set_bytes(const Kernel& kernel, cl_uint index, std::size_t size, const void* value);

    struct Pending {
        Handle<cl_event> event;
        std::string name;
    };

    std::shared_ptr<const Api> api_;
    ClDevice device_;
    std::shared_ptr<Profile> profile_;
    Handle<cl_context> context_;
    Handle<cl_command_queue> queue_;
    std::vector<Pending> pending_;
};

}  // namespace parfocal::opencl
