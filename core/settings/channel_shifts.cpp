#include "core/settings/channel_shifts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"

namespace parfocal {

ChannelShifts channel_shifts_um(const Settings& settings, const VoxelSize& voxel_um) {
    const auto step = std::ranges::find(settings.before, "shift", &FilterStep::name);
    if (step == settings.before.end() || step->text("per") != "channel") return {};
    ChannelShifts shifts;
    const std::string all = step->text("by");
    for (const std::string_view one : split(all, ';')) {
        std::vector<double> by = FilterStep{step->name, {{"by", std::string(one)}}}.numbers("by");
        by.insert(by.begin(), 3 - by.size(), 0);
        Zyx<double>& shift = shifts.emplace_back();
        for (int axis = 0; axis < 3; ++axis) shift[axis] = by[axis] * voxel_um[axis].value_or(1);
    }
    return shifts;
}

Settings with_channel_shifts(Settings settings, const ChannelShifts& shifts_um, const VoxelSize& voxel_um) {
    std::erase_if(settings.before, [](const FilterStep& step) { return step.name == "shift"; });
    if (std::ranges::count(shifts_um, Zyx<double>{}) == std::ssize(shifts_um)) return settings;
    std::vector<std::string> parts;
    for (const auto& [z, y, x] : shifts_um)
        parts.push_back(fmt::format("{:.5g},{:.5g},{:.5g}", z / voxel_um.z.value_or(1), y / voxel_um.y.value_or(1),
                                    x / voxel_um.x.value_or(1)));
    FilterStep& step = settings.before.emplace_back(FilterStep{"shift", {{"per", "channel"}}});
    step.set("by", fmt::format("{}", fmt::join(parts, ";")));
    return settings;
}

}  // namespace parfocal
