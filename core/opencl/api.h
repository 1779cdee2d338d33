// Opens the OpenCL library at run time, so that Parfocal also starts on a computer without one.
#pragma once

#include <CL/cl.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

// This lists every OpenCL 1.2 function that we call.
#define PARFOCAL_OPENCL_FUNCTIONS(DO) \
    DO(clGetPlatformIDs)              \
    DO(clGetPlatformInfo)             \
    DO(clGetDeviceIDs)                \
    DO(clGetDeviceInfo)               \
    DO(clCreateContext)               \
    DO(clReleaseContext)              \
    DO(clCreateCommandQueue)          \
    DO(clReleaseCommandQueue)         \
    DO(clCreateBuffer)                \
    DO(clReleaseMemObject)            \
    DO(clCreateProgramWithSource)     \
    DO(clCreateProgramWithBinary)     \
    DO(clBuildProgram)                \
    DO(clGetProgramInfo)              \
    DO(clGetProgramBuildInfo)         \
    DO(clReleaseProgram)              \
    DO(clCreateKernel)                \
    DO(clGetKernelWorkGroupInfo)      \
    DO(clSetKernelArg)                \
    DO(clReleaseKernel)               \
    DO(clEnqueueNDRangeKernel)        \
    DO(clEnqueueWriteBufferRect)      \
    DO(clEnqueueReadBufferRect)       \
    DO(clEnqueueCopyBuffer)           \
    DO(clEnqueueCopyBufferRect)       \
    DO(clEnqueueMapBuffer)            \
    DO(clEnqueueUnmapMemObject)       \
    DO(clFlush)                       \
    DO(clGetEventInfo)                \
    DO(clGetEventProfilingInfo)       \
    DO(clReleaseEvent)                \
    DO(clFinish)                      \
    DO(clGetCommandQueueInfo)         \
    DO(clGetMemObjectInfo)

namespace parfocal::opencl {

/// A shared library that is opened at run time. It is never closed: drivers leave threads and exit handlers behind.
class Library {
public:
    /// Opens the first of `names` that loads. The environment variable `override_variable`, if set, replaces them.
    /// Throws an Error whose cause is `absent` if none does.
    Library(const char* override_variable, std::vector<std::string> names, const std::string& absent);

    template <class Result, class... Arguments>
    void bind(std::function<Result(Arguments...)>& function, const char* name) const {
        function = reinterpret_cast<Result (*)(Arguments...)>(symbol(name));
    }

    using Symbol = void (*)();
    /// Finds a function of this library, or on POSIX systems of one that it links. Throws if there is none.
    Symbol symbol(const char* name) const;

private:
    void* handle_ = nullptr;
    std::string name_;
};

/// Holds the OpenCL library as a value, so that a test can put a failing or an invented driver in its place.
struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a member.
#define PARFOCAL_DECLARE(name) std::function<decltype(::name)> name;
    PARFOCAL_OPENCL_FUNCTIONS(PARFOCAL_DECLARE)
#undef PARFOCAL_DECLARE
};

/// Opens the system's library, or the one that PARFOCAL_OPENCL_LIBRARY names. Throws if there is none.
Library open_library();
/// Binds the functions of open_library().
std::shared_ptr<const Api> load_api();

/// Returns a name such as "CL_OUT_OF_RESOURCES".
std::string status_name(cl_int status);

}  // namespace parfocal::opencl
