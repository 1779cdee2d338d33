// Opens the clFFT library at run time, so that Parfocal also starts on a computer without it.
#pragma once

// This comes first, since on macOS clFFT.h would take Apple's header in its place.
#include <CL/cl.h>
#include <clFFT.h>

#include <functional>
#include <memory>

#define PARFOCAL_CLFFT_FUNCTIONS(DO) \
    DO(clfftSetup)                   \
    DO(clfftTeardown)                \
    DO(clfftCreateDefaultPlan)       \
    DO(clfftSetPlanInStride)         \
    DO(clfftSetPlanOutStride)        \
    DO(clfftSetPlanDistance)         \
    DO(clfftSetPlanScale)            \
    DO(clfftBakePlan)                \
    DO(clfftGetTmpBufSize)           \
    DO(clfftEnqueueTransform)        \
    DO(clfftDestroyPlan)

namespace parfocal::opencl {

/// Holds the clFFT library as a value, like Api.
struct ClFftApi {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a member.
#define PARFOCAL_DECLARE(name) std::function<decltype(::name)> name;
    PARFOCAL_CLFFT_FUNCTIONS(PARFOCAL_DECLARE)
#undef PARFOCAL_DECLARE
};

/// Opens clFFT, or the library that PARFOCAL_CLFFT_LIBRARY names, and throws if there is none.
/// clFFT stays set up while any result of this function lives.
std::shared_ptr<const ClFftApi> load_clfft();

}  // namespace parfocal::opencl
