#include "tests/support/invented_driver.h"

#include <CL/cl_ext.h>

#include <array>
#include <cstring>

namespace parfocal::test {
namespace {

/// Answers a query the way OpenCL does.
struct Reply {
    void* out;
    std::size_t* size;

    cl_int bytes(const void* value, std::size_t count) const {
        if (size != nullptr) *size = count;
        if (out != nullptr) std::memcpy(out, value, count);
        return CL_SUCCESS;
    }
    cl_int text(const std::string& value) const { return bytes(value.c_str(), value.size() + 1); }
    template <class T>
    cl_int operator()(const T& value) const {
        return bytes(&value, sizeof value);
    }
};

cl_int describe(const InventedDevice& device, cl_device_info property, const Reply& reply) {
    switch (property) {
        case CL_DEVICE_NAME:
            return reply.text(device.name);
        case CL_DEVICE_VERSION:
        case CL_DRIVER_VERSION:
            return reply.text(device.version);
        case CL_DEVICE_EXTENSIONS:
            return reply.text(device.bus != 0 ? "cl_khr_pci_bus_info" : "");
        case CL_DEVICE_PCI_BUS_INFO_KHR:
            return reply(cl_device_pci_bus_info_khr{0, device.bus, 0, 0});
        case CL_DEVICE_VENDOR_ID:
            return reply(device.vendor);
        case CL_DEVICE_TYPE:
            return reply(device.type);
        case CL_DEVICE_HOST_UNIFIED_MEMORY:
            return reply(static_cast<cl_bool>(device.integrated));
        case CL_DEVICE_GLOBAL_MEM_SIZE:
            return reply(device.memory_bytes);
        case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
            return reply(device.memory_bytes / 4);
        case CL_DEVICE_LOCAL_MEM_SIZE:
            return reply(cl_ulong{32768});
        case CL_DEVICE_MAX_WORK_GROUP_SIZE:
            return reply(std::size_t{256});
        case CL_DEVICE_MAX_WORK_ITEM_SIZES:
            return reply(std::array<std::size_t, 3>{256, 256, 256});
        default:  // Available, has a compiler, little-endian, one compute unit.
            return reply(cl_uint{1});
    }
}

}  // namespace

Drivers invented_drivers(std::vector<InventedDevice> devices) {
    const auto all = std::make_shared<std::vector<InventedDevice>>(std::move(devices));
    auto api = std::make_shared<opencl::Api>();
    api->clGetPlatformIDs = [all](cl_uint wanted, cl_platform_id* out, cl_uint* count) {
        if (count != nullptr) *count = static_cast<cl_uint>(all->size());
        for (cl_uint i = 0; i < wanted; ++i) out[i] = reinterpret_cast<cl_platform_id>(&(*all)[i]);
        return CL_SUCCESS;
    };
    api->clGetPlatformInfo = [](cl_platform_id platform, cl_platform_info, std::size_t, void* out, std::size_t* size) {
        return Reply{out, size}.text(reinterpret_cast<InventedDevice*>(platform)->platform);
    };
    api->clGetDeviceIDs = [](cl_platform_id platform, cl_device_type, cl_uint wanted, cl_device_id* out,
                             cl_uint* count) {
        if (count != nullptr) *count = 1;
        if (wanted > 0) *out = reinterpret_cast<cl_device_id>(platform);
        return CL_SUCCESS;
    };
    api->clGetDeviceInfo = [](cl_device_id device, cl_device_info property, std::size_t, void* out, std::size_t* size) {
        return describe(*reinterpret_cast<InventedDevice*>(device), property, {out, size});
    };
    api->clCreateContext = [](auto, auto, auto, auto, auto, cl_int* status) -> cl_context {
        *status = CL_DEVICE_NOT_AVAILABLE;
        return nullptr;
    };
    return {.opencl = [api] { return api; }, .cache = {}};
}

}  // namespace parfocal::test
