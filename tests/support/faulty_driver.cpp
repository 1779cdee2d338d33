#include "tests/support/faulty_driver.h"

#include <map>
#include <mutex>
#include <tuple>

#include "tests/support/fixtures.h"

namespace parfocal::test {
namespace {

template <class Result, class... Arguments>
void intercept(std::function<Result(Arguments...)>& function, const char* name, const FaultPlan& plan) {
    function = [real = function, name, plan](Arguments... arguments) -> Result {
        const cl_int status = plan(name);
        if (status == CL_SUCCESS) return real(arguments...);
        // A function that makes an object gives its status through its last argument.
        if constexpr (std::is_pointer_v<Result>) {
            *std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)) = status;
            return nullptr;
        } else {
            return static_cast<Result>(status);
        }
    };
}

/// Others write to `from` meanwhile. An entry that is missed is only made again.
void copy_entries(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(from, ignored))
        std::filesystem::copy_file(entry, to / entry.path().filename(), ignored);
}

}  // namespace

#define INTERCEPT(api, name) intercept((api).name, #name, plan)

Drivers altered_drivers(const std::function<void(opencl::Api&)>& change) {
    Drivers drivers;
    const auto folder = std::make_shared<TemporaryFolder>();
    copy_entries(drivers.cache.folder(), folder->path());
    drivers.cache = DiskCache(folder->path());
    drivers.opencl = [change, folder] {
        auto api = std::make_shared<opencl::Api>(*opencl::load_api());
        change(*api);
        return api;
    };
    return drivers;
}

Drivers faulty_drivers(const FaultPlan& plan) {
    Drivers drivers = altered_drivers([plan](opencl::Api& api) {
        INTERCEPT(api, clCreateContext);
        INTERCEPT(api, clCreateCommandQueue);
        INTERCEPT(api, clCreateBuffer);
        INTERCEPT(api, clCreateKernel);

        INTERCEPT(api, clEnqueueWriteBufferRect);
        INTERCEPT(api, clEnqueueReadBufferRect);
        INTERCEPT(api, clEnqueueNDRangeKernel);
        INTERCEPT(api, clSetKernelArg);
        INTERCEPT(api, clFinish);
    });
    drivers.clfft = [plan, real = opencl::load_clfft()] {
        auto api = std::make_shared<opencl::ClFftApi>(*real);
        INTERCEPT(*api, clfftBakePlan);
        INTERCEPT(*api, clfftEnqueueTransform);
        return api;
    };
    return drivers;
}

Drivers card_drivers(DeviceMemory* memory) {
    return altered_drivers([memory](opencl::Api& api) {
        api.clGetDeviceInfo = [real = api.clGetDeviceInfo](auto device, auto name, auto size, void* out, auto* length) {
            const cl_int status = real(device, name, size, out, length);
            if (name == CL_DEVICE_TYPE && out != nullptr) *static_cast<cl_device_type*>(out) = CL_DEVICE_TYPE_GPU;
            if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && out != nullptr) *static_cast<cl_bool*>(out) = CL_FALSE;
            return status;
        };
        const auto sizes = std::make_shared<std::pair<std::mutex, std::map<cl_mem, std::size_t>>>();
        api.clCreateBuffer = [=, real = api.clCreateBuffer](auto context, auto flags, std::size_t size, void* host,
                                                            cl_int* status) {
            const std::size_t counted = (flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? 0 : size;
            *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
            if (memory->held + counted > memory->limit) return cl_mem{};
            cl_mem buffer = real(context, flags, size, host, status);
            const std::scoped_lock lock(sizes->first);
            memory->held += sizes->second[buffer] = counted;
            return buffer;
        };
        api.clReleaseMemObject = [=, real = api.clReleaseMemObject](cl_mem buffer) {
            const std::scoped_lock lock(sizes->first);
            memory->held -= sizes->second.extract(buffer).mapped();
            return real(buffer);
        };
    });
}

Drivers drivers_without_opencl() {
    Drivers drivers;
    drivers.opencl = []() -> std::shared_ptr<const opencl::Api> {
        throw Error(Fault::Resource, "No OpenCL library is installed.");
    };
    return drivers;
}

}  // namespace parfocal::test
