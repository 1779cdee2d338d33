#include "tests/support/faulty_driver.h"

#include <tuple>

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

}  // namespace

#define INTERCEPT(api, name) intercept((api).name, #name, plan)

Drivers altered_drivers(const std::function<void(opencl::Api&)>& change) {
    Drivers drivers;
    drivers.opencl = [change] {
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
        INTERCEPT(api, clEnqueueFillBuffer);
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

Drivers drivers_without_opencl() {
    Drivers drivers;
    drivers.opencl = []() -> std::shared_ptr<const opencl::Api> {
        throw Error(Fault::Resource, "No OpenCL library is installed.");
    };
    return drivers;
}

}  // namespace parfocal::test
