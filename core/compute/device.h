// Describes a processor or a graphics card, and the engines that compute on them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/shape.h"

namespace parfocal {

enum class DeviceKind : std::uint8_t { Gpu, OpenClCpu, Cpu };
enum class Engine : std::uint8_t { Fused, ClFft, Cpu };

/// Returns "gpu", "opencl-cpu" or "cpu".
std::string kind_name(DeviceKind kind);
/// Returns "fused", "clfft" or "cpu".
std::string engine_name(Engine engine);

struct Device {
    std::string id;  ///< It differs between devices, and stays the same from one start to the next.
    std::string name;
    DeviceKind kind = DeviceKind::Cpu;
    bool shares_host_memory = true;  ///< It is false for a discrete card.
    std::string platform;
    std::string driver;
    std::uint64_t memory_bytes = 0;
    std::uint64_t max_allocation_bytes = 0;
    int compute_units = 0;
    std::string reason;  ///< This says why it cannot be used, and is empty if it can.
    std::string platform_version;
    std::string same_card_as;  ///< If the card has a better driver too, this is the id that it has under that one.

    bool usable() const { return reason.empty(); }
};

/// An engine on a device, as a job may use it or has used it.
struct DeviceUse {
    Device device;
    Engine engine = Engine::Cpu;
    std::uint64_t bytes = 0, room = 0;  ///< What the job's buffers take, and what they may take.
    Index tasks = 0;                    ///< How many volumes, chunks or visits of a chunk it has done.
    std::string worker;                 ///< On a cluster, the name of the worker that has the device.
};

/// Adds what `more` says of each device to the entry that `all` has for it, or else as a new entry.
void add_uses(std::vector<DeviceUse>& all, const std::vector<DeviceUse>& more);
/// Lists the names, as in "RTX 3050 and Radeon 680M".
std::string device_names(const std::vector<DeviceUse>& devices);

/// Returns words such as "discrete GPU" or "CPU, 8 threads".
std::string describe_kind(const Device& device);

}  // namespace parfocal
