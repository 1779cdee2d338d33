#pragma once

#include <CL/cl.h>

#include <functional>
#include <memory>
#include <string>

// Every OpenCL 1.2 function that we call.
#include "core/opencl/library.h"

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
    DO(clEnqueueFillBuffer)           \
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

/// The OpenCL library as a value, so that a test can put a failing or an invented driver in its place.
struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a member.
#define PARFOCAL_DECLARE(name) std::function<decltype(::name)> name;
    PARFOCAL_OPENCL_FUNCTIONS(PARFOCAL_DECLARE)
#undef PARFOCAL_DECLARE
};

/// The system's library, or the one that PARFOCAL_OPENCL_LIBRARY names. Throws if there is none.
Library open_library();
/// The functions of open_library().
std::shared_ptr<const Api> load_api();

/// "CL_OUT_OF_RESOURCES"
std::string status_name(cl_int status);

}  // namespace parfocal::opencl
