#pragma once

#include <cstdint>
#include <string>

namespace parfocal {

enum class DeviceKind : std::uint8_t { Gpu, OpenClCpu, Cpu };
enum class Engine : std::uint8_t { Fused, ClFft, Cpu };

/// "gpu", "opencl-cpu", "cpu"
std::string kind_name(DeviceKind kind);
/// "fused", "clfft", "cpu"
std::string engine_name(Engine engine);

struct Device {
    std::string id;  ///< Differs between devices, and stays the same from one start to the next.
    std::string name;
    DeviceKind kind = DeviceKind::Cpu;
    bool shares_host_memory = true;  ///< False for a discrete card.
    std::string platform;
    std::string driver;
    std::uint64_t memory_bytes = 0;
    std::uint64_t max_allocation_bytes = 0;
    int compute_units = 0;
    std::string reason;  ///< Why it cannot be used; empty if it can.

    bool usable() const { return reason.empty(); }
};

/// "discrete GPU", "CPU, 8 threads"
std::string describe_kind(const Device& device);

}  // namespace parfocal
