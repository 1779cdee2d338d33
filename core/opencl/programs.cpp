#include "core/opencl/programs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <stdexcept>

#include "core/base/system.h"
#include "core/base/text.h"
#include "kernels/sources.h"

namespace parfocal::opencl {
namespace {

// No fast-math: it lets a driver trade away the accuracy that thirty iterations need.
// Without -w, some drivers print counts of warnings to standard error.
constexpr const char* kBuildOptions = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

std::string_view embedded(std::string_view name) {
    const auto files = kernels::sources();
    const auto file = std::ranges::find(files, name, &kernels::SourceFile::name);
    if (file == files.end()) throw std::invalid_argument(fmt::format("{} is not embedded", name));
    return file->text;
}

std::string driver_key(const Device& device) {
    // Apple's driver keeps its version when macOS is updated.
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n", device.platform, device.platform_version, system_name(), device.name,
                       device.driver, kBuildOptions);
}

}  // namespace

std::string assemble_source(const Defines& defines, const std::vector<std::string_view>& files) {
    std::string source;
    for (const auto& [name, value] : defines) source += fmt::format("#define {} {}\n", name, value);
    std::vector<std::string_view> all{"prelude.cl", "roots.h", "butterflies.h", "steps.h"};
    all.insert(all.end(), files.begin(), files.end());
    for (const std::string_view name : all) source += fmt::format("#line 1 \"{}\"\n{}", name, embedded(name));
    return source;
}

std::string identify(const Device& device) {
    // On some versions of PoCL this setting decides whether clFFT is right.
    const char* method = std::getenv("POCL_WORK_GROUP_METHOD");
    std::string identity =
        fmt::format("{}\n{}\n{}\n{}", version(), device.id, method != nullptr ? method : "", driver_key(device));
    for (const kernels::SourceFile& file : kernels::sources()) identity += fingerprint(file.text);
    return identity;
}

std::vector<Kernel> Programs::build(const std::vector<Request>& requests) {
    const auto policy = queue_.device().compiles_side_by_side ? std::launch::async : std::launch::deferred;
    std::vector<std::shared_future<Handle<cl_program>>> programs;
    std::unique_lock lock(finding_);
    // A batch of many sizes would pile them up. Kernels keep their own programs alive.
    if (built_.size() > 48) built_.clear();
    for (const Request& request : requests) {
        auto& program = built_[request.source];
        if (!program.valid())
            program = std::async(policy, [this, source = request.source] { return load_or_compile(source); });
        programs.push_back(program);
    }
    lock.unlock();

    std::vector<Kernel> made;
    try {
        for (const Request& request : requests) {
            cl_int status = CL_SUCCESS;
            cl_kernel kernel =
                queue_.api().clCreateKernel(programs[made.size()].get().get(), request.function.c_str(), &status);
            made.push_back({{kernel, queue_.api().clReleaseKernel}, request.name});
            queue_.check(status, "load " + request.name);
        }
    } catch (const Error&) {
        // A failure may pass, so it is not kept.
        lock.lock();
        for (const Request& request : requests) built_.erase(request.source);
        throw;
    }
    return made;
}

Index Programs::group_limit(const Kernel& kernel) const {
    std::size_t limit = 0;
    queue_.check(queue_.api().clGetKernelWorkGroupInfo(kernel.handle.get(), queue_.device().handle,
                                                       CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, nullptr),
                 "describe " + kernel.name);
    return static_cast<Index>(limit);
}

Handle<cl_program> Programs::load_or_compile(const std::string& source) const {
    const std::string key = driver_key(queue_.device().description) + source;
    if (const std::optional<std::string> binary = cache_.load(key)) {
        if (Handle<cl_program> program = load(*binary)) return program;
    }
    Handle<cl_program> program = compile(source);
    if (!cache_.keeps()) return program;
    if (const std::string binary = binary_of(program.get()); !binary.empty()) cache_.store(key, binary);
    return program;
}

/// Nothing if the driver refuses the binary; it is then compiled again.
Handle<cl_program> Programs::load(const std::string& binary) const {
    const Api& api = queue_.api();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_int status = CL_SUCCESS;
    Handle<cl_program> program{
        api.clCreateProgramWithBinary(queue_.context(), 1, &queue_.device().handle, &size, &bytes, nullptr, &status),
        api.clReleaseProgram};
    if (status == CL_SUCCESS)
        status = api.clBuildProgram(program.get(), 1, &queue_.device().handle, kBuildOptions, nullptr, nullptr);
    if (status != CL_SUCCESS) program.reset();
    return program;
}

Handle<cl_program> Programs::compile(const std::string& source) const {
    const Api& api = queue_.api();
    cl_device_id device = queue_.device().handle;
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    Handle<cl_program> program{api.clCreateProgramWithSource(queue_.context(), 1, &text, nullptr, &status),
                               api.clReleaseProgram};
    queue_.check(status, "take the kernels");
    status = api.clBuildProgram(program.get(), 1, &device, kBuildOptions, nullptr, nullptr);
    if (status == CL_SUCCESS) return program;

    std::size_t size = 0;
    std::string log;
    if (api.clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size) == CL_SUCCESS) {
        log.resize(size);
        if (api.clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr) !=
            CL_SUCCESS)
            log.clear();
    }
    queue_.check(status, "compile the kernels",
                 fmt::format("{}Build log:\n{}", source.substr(0, source.find("#line")), trim(log)));
    return nullptr;
}

/// Empty if the driver gives none, which only costs the next start some time.
std::string Programs::binary_of(cl_program program) const {
    std::size_t size = 0;
    if (queue_.api().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS)
        return {};
    std::string binary(size, '\0');
    char* target = binary.data();
    if (queue_.api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char*), static_cast<void*>(&target),
                                      nullptr) != CL_SUCCESS)
        return {};
    return binary;
}

}  // namespace parfocal::opencl
