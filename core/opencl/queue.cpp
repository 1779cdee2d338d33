#include "core/opencl/queue.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "core/image/error.h"
#include "core/image/text.h"

namespace parfocal::opencl {
namespace {

std::size_t bytes_of(Index floats) { return static_cast<std::size_t>(floats) * sizeof(float); }

using Range = std::array<std::size_t, 3>;

Range range(const Zyx<Index>& box) {
    return {static_cast<std::size_t>(box.x), static_cast<std::size_t>(box.y), static_cast<std::size_t>(box.z)};
}

/// Rectangular copies count X in bytes.
Range rectangle(const Zyx<Index>& box) { return range({box.z, box.y, box.x * Index{sizeof(float)}}); }

}  // namespace

Queue::Queue(std::shared_ptr<const Api> api, ClDevice device, std::shared_ptr<Profile> profile)
    : api_(std::move(api)), device_(std::move(device)), profile_(std::move(profile)) {
    const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                          reinterpret_cast<cl_context_properties>(device_.platform), 0};
    cl_int status = CL_SUCCESS;
    context_ = {api_->clCreateContext(properties.data(), 1, &device_.handle, nullptr, nullptr, &status),
                api_->clReleaseContext};
    check(status, "start");
    queue_ = {api_->clCreateCommandQueue(context(), device_.handle, profile_ ? CL_QUEUE_PROFILING_ENABLE : 0, &status),
              api_->clReleaseCommandQueue};
    check(status, "start");
}

// Work that is still running when the process ends crashes some drivers. If this fails, the device is gone anyway.
Queue::~Queue() { api_->clFinish(handle()); }

void Queue::check(cl_int status, const std::string& action, const std::string& log) const {
    if (status == CL_SUCCESS) return;
    const Device& device = device_.description;
    const bool memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
                        status == CL_INVALID_BUFFER_SIZE;
    throw Error(Fault::Resource,
                fmt::format("{} {} {} ({}).", device.name, memory ? "has too little free memory to" : "failed to",
                            action, status_name(status)),
                memory ? "Close other programs that use it, crop the image, or choose the CPU as the device."
                       : "Try again, update the graphics driver, or choose the CPU as the device.",
                fmt::format("Device: {}\nPlatform: {}\nDriver: {}\nStatus: {} ({})\n{}", device.name, device.platform,
                            device.driver, status_name(status), status, log));
}

Buffer Queue::allocate(std::uint64_t bytes) {
    cl_int status = CL_SUCCESS;
    Buffer buffer{api_->clCreateBuffer(context(), CL_MEM_READ_WRITE, bytes, nullptr, &status),
                  api_->clReleaseMemObject};
    check(status, "allocate " + format_bytes(bytes));
    fill(buffer, bytes, 0);
    return buffer;
}

void Queue::fill(const Buffer& buffer, std::uint64_t bytes, float value) {
    // In pieces, since some drivers count the bytes of a fill in 32 bits.
    constexpr std::uint64_t kPiece = std::uint64_t{1} << 30;
    for (std::uint64_t offset = 0; offset < bytes; offset += kPiece) {
        cl_event event = nullptr;
        check(api_->clEnqueueFillBuffer(handle(), buffer.get(), &value, sizeof value, offset,
                                        std::min(kPiece, bytes - offset), 0, nullptr, &event),
              "fill " + format_bytes(bytes));
        watch(event, "fill");
    }
}

void Queue::write(const Buffer& buffer, Index pitch, ConstView values) {
    const Range start{};
    check(api_->clEnqueueWriteBufferRect(handle(), buffer.get(), CL_TRUE, start.data(), start.data(),
                                         rectangle(values.shape).data(), bytes_of(pitch),
                                         bytes_of(pitch * values.shape.y), bytes_of(values.row_stride),
                                         bytes_of(values.plane_stride), values.data, 0, nullptr, nullptr),
          "take in data");
}

void Queue::read(const DeviceArray& array, const Point& origin, View values) {
    finish();
    const Range start{};
    check(api_->clEnqueueReadBufferRect(handle(), array.buffer.get(), CL_TRUE, rectangle(origin).data(), start.data(),
                                        rectangle(values.shape).data(), bytes_of(array.pitch),
                                        bytes_of(array.pitch * array.shape.y), bytes_of(values.row_stride),
                                        bytes_of(values.plane_stride), values.data, 0, nullptr, nullptr),
          "hand back the result");
}

void Queue::set_argument(const Kernel& kernel, cl_uint index, const Buffer& buffer) {
    cl_mem memory = buffer.get();
    set_bytes(kernel, index, sizeof(cl_mem), static_cast<const void*>(&memory));
}

void Queue::set_bytes(const Kernel& kernel, cl_uint index, std::size_t size, const void* value) {
    const cl_int status = api_->clSetKernelArg(kernel.handle.get(), index, size, value);
    if (status != CL_SUCCESS) check(status, fmt::format("set argument {} of {}", index, kernel.name));
}

void Queue::launch(const Kernel& kernel, const Shape& global, const Shape& group) {
    const Range items = range({round_up(global.z, group.z), round_up(global.y, group.y), round_up(global.x, group.x)});
    cl_event event = nullptr;
    check(api_->clEnqueueNDRangeKernel(handle(), kernel.handle.get(), 3, nullptr, items.data(), range(group).data(), 0,
                                       nullptr, &event),
          "launch " + kernel.name);
    watch(event, kernel.name);
}

void Queue::watch(cl_event event, const std::string& name) {
    if (event != nullptr) pending_.push_back({{event, api_->clReleaseEvent}, name});
}

void Queue::finish() {
    const std::vector<Pending> finished = std::exchange(pending_, {});
    check(api_->clFinish(handle()), "finish its work");
    for (const auto& [event, name] : finished) {
        cl_int state = CL_COMPLETE;
        check(api_->clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr),
              "report on " + name);
        if (state < 0) check(state, "run " + name);
        if (!profile_) continue;
        cl_ulong start = 0;
        cl_ulong end = 0;
        check(api_->clGetEventProfilingInfo(event.get(), CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr),
              "time " + name);
        check(api_->clGetEventProfilingInfo(event.get(), CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr),
              "time " + name);
        (*profile_)[name] += 1e-6 * static_cast<double>(end - start);
    }
}

}  // namespace parfocal::opencl
