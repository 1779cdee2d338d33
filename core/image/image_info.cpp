#include "core/image/image_info.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <type_traits>

namespace parfocal {

Index sample_bytes(SampleType type) {
    return visit_type(type, [](auto sample) { return static_cast<Index>(sizeof sample); });
}

std::string type_name(SampleType type) {
    return visit_type(type, []<class T>(T) {
        const char* family = std::is_floating_point_v<T> ? "float" : std::is_signed_v<T> ? "int" : "uint";
        return fmt::format("{}{}", family, 8 * sizeof(T));
    });
}

std::string format_voxel_size(const VoxelSize& size) {
    if (size == VoxelSize{}) return "unknown";
    const auto text = [](const std::optional<double>& value) { return value ? fmt::format("{:.4g}", *value) : "?"; };
    return fmt::format("{} x {} x {} µm", text(size.z), text(size.y), text(size.x));
}

std::string ImageInfo::describe(const VolumeId& id) const {
    std::vector<std::string> parts;
    if (channels > 1) parts.push_back(fmt::format("channel {}", id.c + 1));
    if (times > 1) parts.push_back(fmt::format("time point {}", id.t + 1));
    return fmt::format("{}", fmt::join(parts, ", "));
}

VoxelSize overridden(VoxelSize size, const VoxelSize& given) {
    for (int axis = 0; axis < 3; ++axis) {
        if (given[axis]) size[axis] = given[axis];
    }
    return size;
}

std::optional<Shear> shear_of(const Skew& skew, const VoxelSize& size) {
    if (!size.z || !size[skew.axis]) return std::nullopt;
    const double angle = skew.degrees * std::numbers::pi / 180, ratio = *size.z / *size[skew.axis];
    if (ratio > 200 || ratio < 0.05 || std::abs(std::sin(angle)) < 0.08) return std::nullopt;
    return Shear{ratio * std::cos(angle), skew.axis, skew.degrees < 0};
}

VoxelSize upright_voxel(const std::optional<Skew>& skew, VoxelSize size) {
    if (skew && size.z) *size.z *= std::abs(std::sin(skew->degrees * std::numbers::pi / 180));
    return size;
}

std::string format_skew(const Skew& skew) { return fmt::format("{:g}° along {}", skew.degrees, "ZYX"[skew.axis]); }

Zyx<double> voxel_aspect(const VoxelSize& size) {
    if (!size.x) return {1, 1, 1};
    return {size.z.value_or(*size.x) / *size.x, size.y.value_or(*size.x) / *size.x, 1};
}

}  // namespace parfocal
