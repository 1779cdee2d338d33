#include "core/compute/device.h"

namespace parfocal {

std::string kind_name(DeviceKind kind) {
    return kind == DeviceKind::Gpu ? "gpu" : kind == DeviceKind::OpenClCpu ? "opencl-cpu" : "cpu";
}

std::string engine_name(Engine engine) {
    return engine == Engine::Fused ? "fused" : engine == Engine::ClFft ? "clfft" : "cpu";
}

std::string describe_kind(const Device& device) {
    if (device.kind == DeviceKind::Gpu) return device.shares_host_memory ? "integrated GPU" : "discrete GPU";
    if (device.kind == DeviceKind::OpenClCpu) return "OpenCL on the CPU";
    return "CPU, " + std::to_string(device.compute_units) + (device.compute_units == 1 ? " thread" : " threads");
}

}  // namespace parfocal
