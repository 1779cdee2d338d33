#pragma once

#include <memory>

#include "core/compute/backend.h"
#include "core/compute/disk_cache.h"
#include "core/opencl/clfft_api.h"
#include "core/opencl/queue.h"

namespace parfocal::opencl {

/// What an OpenCL backend runs on.
struct Target {
    std::shared_ptr<const Api> api;
    ClDevice device;
    DiskCache cache;
    std::shared_ptr<Profile> profile;  ///< Optional.
    std::shared_ptr<const Vigil> vigil = std::make_shared<Vigil>();
    Borrowed borrowed;
};

std::unique_ptr<Backend> make_fused_backend(const Target& target);
std::unique_ptr<Backend> make_clfft_backend(const Target& target, std::shared_ptr<const ClFftApi> clfft);

}  // namespace parfocal::opencl
