#include "core/opencl/devices.h"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"

namespace parfocal::opencl {
namespace {

void check(cl_int status, const char* what) {
    if (status != CL_SUCCESS)
        throw Error(Fault::Resource, fmt::format("The driver does not give {} ({}).", what, status_name(status)));
}

template <class Get, class Handle>
std::string text_of(const Get& get, Handle handle, cl_uint property) {
    std::size_t size = 0;
    check(get(handle, property, 0, nullptr, &size), "its description");
    std::string text(size, '\0');
    if (size > 0) check(get(handle, property, size, text.data(), nullptr), "its description");
    return std::string(trim(text));
}

class DeviceQuery {
public:
    DeviceQuery(const Api& api, cl_device_id handle) : api_(api), handle_(handle) {}

    std::string text(cl_device_info property) const { return text_of(api_.clGetDeviceInfo, handle_, property); }

    template <class T>
    T value(cl_device_info property) const {
        T result{};
        check(api_.clGetDeviceInfo(handle_, property, sizeof result, &result, nullptr), "the device's limits");
        return result;
    }

    /// For what only some drivers know.
    template <class T>
    std::optional<T> optional(cl_device_info property) const {
        T result{};
        if (api_.clGetDeviceInfo(handle_, property, sizeof result, &result, nullptr) != CL_SUCCESS) return std::nullopt;
        return result;
    }

private:
    const Api& api_;
    cl_device_id handle_;
};

std::string slot_of(const DeviceQuery& query) {
    const std::string extensions = query.text(CL_DEVICE_EXTENSIONS);
    const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
    const auto slot = [](unsigned domain, unsigned bus, unsigned device) {
        return (domain != 0 ? fmt::format("{:x}-", domain) : "") + fmt::format("{:02x}{:02x}", bus, device);
    };
    if (has("cl_khr_pci_bus_info")) {
        if (const auto pci = query.optional<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR)) {
            return slot(pci->pci_domain, pci->pci_bus, pci->pci_device);
        }
    }
    if (has("cl_nv_device_attribute_query")) {
        constexpr cl_device_info kPciBusNv = 0x4008;
        if (const auto bus = query.optional<cl_uint>(kPciBusNv)) return slot(0, *bus, 0);
    }
    if (has("cl_amd_device_attribute_query")) {
        // cl_device_topology_amd: a type, 17 unused bytes, then bus, device and function.
        constexpr cl_device_info kTopologyAmd = 0x4037;
        if (const auto topology = query.optional<std::array<cl_uchar, 24>>(kTopologyAmd))
            return slot(0, (*topology)[21], (*topology)[22]);
    }
    return {};
}

/// What tells two cards of one name apart whatever order the driver lists them in: the slot, or else the UUID.
std::string location_of(const DeviceQuery& query) {
    if (std::string slot = slot_of(query); !slot.empty()) return slot;
    if (query.text(CL_DEVICE_EXTENSIONS).find("cl_khr_device_uuid") != std::string::npos) {
        if (const auto uuid = query.optional<std::array<char, CL_UUID_SIZE_KHR>>(CL_DEVICE_UUID_KHR)) {
            return fingerprint({uuid->data(), uuid->size()}).substr(0, 6);
        }
    }
    return {};
}

/// "NVIDIA GeForce(R) MX150" becomes "nvidia-geforce-r-mx150", which needs no quotes in a shell.
std::string slug(const std::string& name) {
    std::string result;
    for (const char letter : lower_case(name)) {
        const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
        if (plain || (!result.empty() && result.back() != '-')) result += plain ? letter : '-';
    }
    if (result.ends_with('-')) result.pop_back();
    return result.empty() ? "opencl" : result;
}

std::string why_unusable(const DeviceQuery& query) {
    if (query.value<cl_bool>(CL_DEVICE_AVAILABLE) == CL_FALSE) return "The driver reports that it is not available.";
    if (query.value<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return "Its driver has no compiler.";
    const std::string version = query.text(CL_DEVICE_VERSION);  // "OpenCL <major>.<minor> ..."
    if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
        return fmt::format("Its driver offers {}, and Parfocal needs 1.2.", version.substr(0, 10));
    }
    if (query.value<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) return "It is big-endian.";
    return {};
}

ClDevice describe(const Api& api, const Platform& platform, cl_platform_id platform_handle, cl_device_id handle) {
    ClDevice device{{.id = "opencl", .name = "Unknown device", .kind = DeviceKind::Gpu, .platform = platform.name},
                    platform_handle,
                    handle};
    device.compiles_side_by_side = platform.name != "Oclgrind";
    Device& info = device.description;
    const DeviceQuery query(api, handle);
    try {
        info.name = query.text(CL_DEVICE_NAME);
        device.vendor = query.value<cl_uint>(CL_DEVICE_VENDOR_ID);
        device.slot = slot_of(query);
        info.platform_version = platform.version;
        // OpenCLOn12 lists Windows's renderer in software as a card, under Microsoft's number as a vendor.
        const bool is_cpu =
            (query.value<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0 || device.vendor == 0x1414;
        info.kind = is_cpu ? DeviceKind::OpenClCpu : DeviceKind::Gpu;
        info.id = is_cpu ? "opencl-cpu" : slug(info.name + " " + location_of(query));
        info.shares_host_memory =
            is_cpu || query.optional<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY).value_or(CL_FALSE) != CL_FALSE;
        info.driver = fmt::format("{} ({})", query.text(CL_DRIVER_VERSION), query.text(CL_DEVICE_VERSION));
        info.memory_bytes = query.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
        info.max_allocation_bytes = query.value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        info.compute_units = static_cast<int>(query.value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS));
        // The kernels put a whole group along the first dimension, which some devices limit more.
        const auto sizes = query.value<std::array<std::size_t, 8>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
        device.limits = {static_cast<int>(std::min<std::size_t>(
                             {query.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), sizes[0], 1024})),
                         static_cast<int>(std::min<cl_ulong>(query.value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE), 1 << 16)),
                         static_cast<int>(std::min<std::size_t>(sizes[1], 1024))};
        info.reason = why_unusable(query);
    } catch (const Error& error) {
        info.reason = error.cause();
    }
    return device;
}

template <class Handle, class List>
std::vector<Handle> list_handles(const List& list, cl_int none) {
    cl_uint count = 0;
    const cl_int status = list(0, nullptr, &count);
    if (status == none) return {};
    check(status, "a list of devices");
    std::vector<Handle> handles(count);
    if (count > 0) check(list(count, handles.data(), nullptr), "a list of devices");
    return handles;
}

/// Numbers the devices that would share an id. The loader's order of platforms changes between starts; names do not.
void make_ids_distinct(std::vector<ClDevice>& devices) {
    std::ranges::stable_sort(devices, {}, [](const ClDevice& device) { return device.description.platform; });
    std::set<std::string> taken{"auto", "cpu", "all"};
    for (ClDevice& device : devices) {
        const std::string base = device.description.id;
        for (int number = 2; !taken.insert(device.description.id).second; ++number) {
            device.description.id = fmt::format("{}-{}", base, number);
        }
    }
}

/// These platforms put OpenCL on top of a graphics driver, and are slower than the maker's own.
bool is_layered(const ClDevice& device) {
    const std::string platform = lower_case(device.description.platform);
    return platform == "openclon12" || platform == "rusticl" || platform == "clover" || platform == "clvk";
}

/// Finds the cards that are listed twice. Without both slots, two cards of one vendor are taken to be the same.
void find_second_drivers(std::vector<ClDevice>& devices) {
    const auto rank = [](const ClDevice& device) {
        return std::pair(is_layered(device), device.description.platform == "Clover");
    };
    for (ClDevice& device : devices) {
        for (const ClDevice& other : devices) {
            const bool same =
                device.slot.empty() || other.slot.empty() ? device.vendor == other.vendor : device.slot == other.slot;
            if (same && rank(other) < rank(device) && other.description.usable() &&
                device.description.kind == DeviceKind::Gpu && other.description.kind == DeviceKind::Gpu)
                device.description.same_card_as = other.description.id;
        }
    }
}

}  // namespace

Survey survey(const Api& api) {
    // Drivers start up at the first question, which not all of them survive on two threads at once.
    static std::mutex asking;
    const std::scoped_lock lock(asking);
    Survey found;
    for (cl_platform_id handle : list_handles<cl_platform_id>(api.clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR)) {
        Platform& platform = found.platforms.emplace_back(Platform{.name = "Unknown platform", .handle = handle});
        try {
            platform.name = text_of(api.clGetPlatformInfo, handle, CL_PLATFORM_NAME);
            platform.version = text_of(api.clGetPlatformInfo, handle, CL_PLATFORM_VERSION);
            const auto list = [&](cl_uint count, cl_device_id* devices, cl_uint* total) {
                return api.clGetDeviceIDs(handle, CL_DEVICE_TYPE_ALL, count, devices, total);
            };
            for (cl_device_id device : list_handles<cl_device_id>(list, CL_DEVICE_NOT_FOUND)) {
                found.devices.push_back(describe(api, platform, handle, device));
                ++platform.devices;
            }
        } catch (const Error& error) {
            platform.problem = error.cause();
        }
    }
    make_ids_distinct(found.devices);
    find_second_drivers(found.devices);
    return found;
}

}  // namespace parfocal::opencl
