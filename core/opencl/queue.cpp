#include "core/opencl/queue.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <future>
#include <thread>
#include <utility>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/compute/backend.h"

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

Queue::Queue(std::shared_ptr<const Api> api, ClDevice device, std::shared_ptr<Profile> profile,
             std::shared_ptr<const Watchdog> watchdog, const Borrowed& borrowed)
    : api_(std::move(api)), device_(std::move(device)), profile_(std::move(profile)), watchdog_(std::move(watchdog)) {
    if (borrowed.context != nullptr) {
        context_ = {borrowed.context, [](cl_context) {}};
        queue_ = {borrowed.queue, [](cl_command_queue) { return CL_SUCCESS; }};
        if (!queue_) start();
        return;
    }
    const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                          reinterpret_cast<cl_context_properties>(device_.platform), 0};
    cl_int status = CL_SUCCESS;
    context_ =
        Handle<cl_context>{api_->clCreateContext(properties.data(), 1, &device_.handle, nullptr, nullptr, &status),
                           api_->clReleaseContext};
    check(status, "start");
    start();
}

Queue::Queue(const Queue* first)
    : api_(first->api_),
      device_(first->device_),
      watchdog_(first->watchdog_),
      context_(first->context_),
      abandoned_(first->abandoned_) {
    start();
}

void Queue::start() {
    cl_int status = CL_SUCCESS;
    queue_ = {api_->clCreateCommandQueue(context(), device_.handle, profile_ ? CL_QUEUE_PROFILING_ENABLE : 0, &status),
              api_->clReleaseCommandQueue};
    check(status, "start");
}

Queue::~Queue() {
    // Releasing a queue waits for it, and while it lives so does its context.
    if (*abandoned_) {
        [[maybe_unused]] const auto* left = queue_.release();
        return;
    }
    // Work that is still running when the process ends crashes some drivers. If this fails, the device is gone anyway.
    api_->clFinish(handle());
}

void Queue::check(cl_int status, const std::string& action, const std::string& log) const {
    if (status == CL_SUCCESS) return;
    fail(status, action, log,
         status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
             status == CL_INVALID_BUFFER_SIZE);
}

void Queue::fail(cl_int status, const std::string& action, const std::string& log, bool memory) const {
    const Device& device = device_.description;
    const Error error(Fault::Resource,
                      fmt::format("{} {} {} ({}).", device.name, memory ? "has too little free memory to" : "failed to",
                                  action, status_name(status)),
                      memory ? "Close other programs that use it, crop the image, or choose the CPU as the device."
                             : "Try again, update the graphics driver, or choose the CPU as the device.",
                      fmt::format("Device: {}\nPlatform: {}\nDriver: {}\nStatus: {} ({})\n{}", device.name,
                                  device.platform, device.driver, status_name(status), status, log));
    throw DeviceFailure(error, memory);
}

Buffer Queue::create_buffer(std::uint64_t bytes, cl_mem_flags flags) {
    cl_int status = CL_SUCCESS;
    Buffer buffer{api_->clCreateBuffer(context(), flags, bytes, nullptr, &status), api_->clReleaseMemObject};
    const std::string action = "allocate " + format_bytes(bytes);
    // This is how Mesa's rusticl says that the memory is full.
    if (status == CL_OUT_OF_RESOURCES) fail(status, action, {}, true);
    check(status, action);
    return buffer;
}

void Queue::write(const DeviceArray& array, const Point& origin, ConstView values, bool block) {
    const Range start{};
    cl_event event = nullptr;
    check(api_->clEnqueueWriteBufferRect(
              handle(), array.buffer.get(), block ? CL_TRUE : CL_FALSE, rectangle(origin).data(), start.data(),
              rectangle(values.shape).data(), bytes_of(array.pitch), bytes_of(array.pitch * array.shape.y),
              bytes_of(values.row_stride), bytes_of(values.plane_stride), values.data, 0, nullptr, &event),
          "take in data");
    watch(event, "upload");
    flush();
}

void Queue::read(const DeviceArray& array, const Point& origin, View values, bool block) {
    finish();
    const Range start{};
    cl_event event = nullptr;
    check(api_->clEnqueueReadBufferRect(
              handle(), array.buffer.get(), block ? CL_TRUE : CL_FALSE, rectangle(origin).data(), start.data(),
              rectangle(values.shape).data(), bytes_of(array.pitch), bytes_of(array.pitch * array.shape.y),
              bytes_of(values.row_stride), bytes_of(values.plane_stride), values.data, 0, nullptr, &event),
          "hand back the result");
    watch(event, "download");
    flush();
}

void Queue::copy(const Buffer& from, const Buffer& to, std::uint64_t bytes) {
    cl_event event = nullptr;
    check(api_->clEnqueueCopyBuffer(handle(), from.get(), to.get(), 0, 0, bytes, 0, nullptr, &event), "copy");
    watch(event, "copy");
}

void Queue::copy(const DeviceArray& from, const Point& origin, const DeviceArray& to) {
    const Blocks pieces = Blocks::runs(to.shape, voxels_per_launch());
    for (Index i = 0; i < pieces.count(); ++i) {
        cl_event event = nullptr;
        check(api_->clEnqueueCopyBufferRect(handle(), from.buffer.get(), to.buffer.get(),
                                            rectangle(origin + pieces[i].origin).data(),
                                            rectangle(pieces[i].origin).data(), rectangle(pieces[i].shape).data(),
                                            bytes_of(from.pitch), bytes_of(from.pitch * from.shape.y),
                                            bytes_of(to.pitch), bytes_of(to.pitch * to.shape.y), 0, nullptr, &event),
              "copy the result");
        watch(event, "copy");
    }
}

std::shared_ptr<float> Queue::pin(Index floats) {
    cl_int status = CL_SUCCESS;
    const std::shared_ptr<std::remove_pointer_t<cl_mem>> buffer =
        create_buffer(bytes_of(floats), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
    void* start = api_->clEnqueueMapBuffer(handle(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                           bytes_of(floats), 0, nullptr, nullptr, &status);
    check(status, "set memory aside for transfers");
    // The queue is in order, so this comes after any transfer that still uses the memory.
    return {static_cast<float*>(start), [this, buffer](float* mapped) {
                api_->clEnqueueUnmapMemObject(handle(), buffer.get(), mapped, 0, nullptr, nullptr);
            }};
}

void Queue::set_argument(const Kernel& kernel, cl_uint index, const Buffer& buffer) {
    cl_mem memory = buffer.get();
    set_bytes(kernel, index, sizeof(cl_mem), static_cast<const void*>(&memory));
}

void Queue::set_bytes(const Kernel& kernel, cl_uint index, std::size_t size, const void* value) {
    const cl_int status = api_->clSetKernelArg(kernel.handle.get(), index, size, value);
    if (status != CL_SUCCESS) check(status, fmt::format("set argument {} of {}", index, kernel.name));
}

Shape Queue::voxel_group(Index limit) const {
    const auto power_of_two = [](Index most) {
        return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::max<Index>(most, 1))));
    };
    const Index items = power_of_two(std::min<Index>({limit, device_.limits.work_items, 256}));
    const Index rows = power_of_two(std::min<Index>(items / 32, device_.limits.rows));
    return {1, rows, items / rows};
}

Index Queue::voxels_per_launch() const { return std::max(device_.description.compute_units, 8) * (Index{1} << 20); }

void Queue::launch(const Kernel& kernel, const Shape& global, const Shape& group, Index grid_voxels) {
    const Shape groups = Blocks{global, group}.counts();
    const Index count = divide_up(grid_voxels, voxels_per_launch());
    const Blocks pieces = Blocks::runs(groups, divide_up(voxels(groups), count));
    const auto items = [&](const Shape& some) { return range({some.z * group.z, some.y * group.y, some.x * group.x}); };
    for (Index i = 0; i < pieces.count(); ++i) {
        cl_event event = nullptr;
        check(api_->clEnqueueNDRangeKernel(handle(), kernel.handle.get(), 3, items(pieces[i].origin).data(),
                                           items(pieces[i].shape).data(), range(group).data(), 0, nullptr, &event),
              "launch " + kernel.name);
        watch(event, kernel.name);
        // Or the driver might hand the pieces to the card as one.
        if (count > 1) flush();
    }
}

void Queue::watch(cl_event event, const std::string& name) {
    if (event != nullptr) pending_.push_back({{event, api_->clReleaseEvent}, name});
}

cl_int Queue::state_of(cl_event event) const {
    cl_int state = CL_COMPLETE;
    check(api_->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr),
          "report on its work");
    return state;
}

void Queue::wait() {
    const Device& device = device_.description;
    const auto busy = [&](const Pending& work) { return state_of(work.event.get()) > CL_COMPLETE; };
    flush();
    // A fast card is done sooner than a thread is woken.
    for (const Stopwatch spinning; device.kind == DeviceKind::Gpu && spinning.milliseconds() < 5;) {
        if (!busy(pending_.back())) return check(api_->clFinish(handle()), "finish its work");
    }
    // clFinish cannot be interrupted, so it gets a thread that can be left behind.
    std::packaged_task<cl_int()> task([api = api_, queue = handle()] { return api->clFinish(queue); });
    std::future<cl_int> finished = task.get_future();
    std::thread waiting(std::move(task));
    try {
        const double patience = watchdog_->patience_seconds * (device.kind == DeviceKind::Gpu ? 1 : 6);
        Stopwatch idle;
        Index left = std::ssize(pending_);
        bool told = false;
        const auto done = [&] {
            if (finished.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) return false;
            // Some drivers return from clFinish early.
            if (std::ranges::none_of(pending_, busy)) return true;
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            return false;
        };
        while (!done()) {
            if (const Index now = std::ranges::count_if(pending_, busy); std::exchange(left, now) != now) idle = {};
            if (idle.seconds() > patience && !std::exchange(told, true)) {
                watchdog_->monitor.warn(
                    {"device-stalled", fmt::format("{} has not answered for {}. If that lasts, cancel "
                                                   "and resume on another device.",
                                                   device.name, format_duration(idle.seconds()))});
            }
            if (idle.seconds() > patience / 5) watchdog_->monitor.check();
        }
    } catch (...) {
        *abandoned_ = true;
        waiting.detach();
        throw;
    }
    waiting.join();
    check(finished.get(), "finish its work");
}

void Queue::finish() {
    if (*abandoned_) check(CL_DEVICE_NOT_AVAILABLE, "answer");
    if (pending_.empty()) return;
    wait();
    for (const auto& [event, name] : std::exchange(pending_, {})) {
        if (const cl_int state = state_of(event.get()); state < 0) check(state, "run " + name);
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
