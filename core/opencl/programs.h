// Puts the source of OpenCL programs together, builds them for one device, and keeps their binaries on disk.
#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/disk_cache.h"
#include "core/opencl/queue.h"

namespace parfocal::opencl {

using Defines = std::map<std::string, Index>;

/// Returns the text of a program: `defines`, the shared headers, then `files` from the kernels folder.
/// Only whole numbers enter a source; all others are arguments, which no locale can spoil.
std::string assemble_source(const Defines& defines, const std::vector<std::string_view>& files);

/// Returns text that changes with anything that could change a result: the device, its driver, the kernels.
std::string identify(const Device& device);

/// It is safe to use from several threads.
class Programs {
public:
    Programs(Queue& queue, DiskCache cache) : queue_(queue), cache_(std::move(cache)) {}

    struct Request {
        std::string source;
        std::string function;
        std::string name;  ///< Messages and profiles call the kernel by this name.
    };

    /// Builds a kernel for each request. Programs that are not cached are compiled side by side.
    std::vector<Kernel> build(const std::vector<Request>& requests);

    /// Returns the largest work-group that the device runs of this kernel, which its registers may limit.
    Index group_limit(const Kernel& kernel) const;

private:
    Handle<cl_program> load_or_compile(const std::string& source) const;
    Handle<cl_program> load(const std::string& binary) const;
    Handle<cl_program> compile(const std::string& source) const;
    std::string binary_of(cl_program program) const;

    Queue& queue_;
    DiskCache cache_;
    std::mutex finding_;
    std::map<std::string, std::shared_future<Handle<cl_program>>> built_;
};

}  // namespace parfocal::opencl
