#include "core/compute/device.h"

namespace parfocal {

std::string kind_name(DeviceKind kind) {
    return kind == DeviceKind::Gpu ? "gpu" : kind == DeviceKind::OpenClCpu ? "opencl-cpu" : "cpu";
}

std::string engine_name(Engine engine) {
    return engine == Engine::Fused ? "fused" : engine == Engine::ClFft ? "clfft" : "cpu";
}

}  // namespace parfocal
