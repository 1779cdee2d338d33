#include "ui/model/viewer/line_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/psf/measure.h"

namespace parfocal::ui {

namespace {

/// Averages `width` places, a voxel apart, at right angles to a line that runs that far `across` and `down`.
std::optional<double> mean_across(const Sheet& sheet, const Position& middle, double across, double down, Index width) {
    const double length = std::max(std::hypot(across, down), 1e-9);
    double sum = 0, count = 0;
    for (Index i = 0; i < width; ++i) {
        const double offset = static_cast<double>(2 * i + 1 - width) / 2 / length;
        Position at = middle;
        at[sheet.plane.across] -= offset * down;
        at[sheet.plane.down] += offset * across;
        if (const std::optional<double> value = sheet.interpolate(at))
            std::tie(sum, count) = std::pair(sum + *value, count + 1);
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

LineProfile::LineProfile(const Viewer& viewer, const VoxelSize& voxel_um) {
    if (!viewer.state().line) return;
    const auto& [plane, from, to] = *viewer.state().line;
    const double across = to[plane.across] - from[plane.across];
    const double down = to[plane.down] - from[plane.down];
    const bool calibrated = voxel_um[plane.across] && voxel_um[plane.down];
    unit = calibrated ? "µm" : "voxels";
    const Index steps = std::max<Index>(std::llround(std::hypot(across, down)), 1);
    step = (calibrated ? std::hypot(across * *voxel_um[plane.across], down * *voxel_um[plane.down])
                       : std::hypot(across, down)) /
           static_cast<double>(steps);

    for (const int id : viewer.shown_layers()) {
        const std::optional<Sheet> sheet = viewer.sheet(id, viewer.state().channel, plane);
        if (!sheet) continue;
        Trace& trace = traces.emplace_back(Trace{viewer.value_name(id)});
        std::vector<double> measured;
        for (Index i = 0; i <= steps; ++i) {
            Position at;
            for (int axis = 0; axis < 3; ++axis)
                at[axis] = std::lerp(from[axis], to[axis], static_cast<double>(i) / static_cast<double>(steps));
            const std::optional<double> value = mean_across(*sheet, at, across, down, viewer.state().line_width);
            trace.values.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
            // A hole within the line still takes up its length.
            if (value || !measured.empty()) measured.push_back(value ? *value : measured.back());
        }
        if (const std::optional<double> width = full_width_at_half_maximum(measured)) trace.width = *width * step;
        if (!viewer.state().peaks_alike || measured.empty()) continue;
        const auto [low, high] = std::ranges::minmax(measured);
        for (double& value : trace.values) value = high > low ? (value - low) / (high - low) : 0;
    }
}

std::string LineProfile::csv() const {
    // The names are our own, so none needs quoting.
    std::string text = unit == "voxels" ? "Distance (voxels)" : "Distance (um)";
    for (const Trace& trace : traces) text += "," + trace.name.toStdString();
    for (std::size_t i = 0; !traces.empty() && i < traces.front().values.size(); ++i) {
        text += fmt::format("\r\n{:.7g}", step * static_cast<double>(i));
        for (const Trace& trace : traces)
            text += std::isnan(trace.values[i]) ? "," : fmt::format(",{:.7g}", trace.values[i]);
    }
    return text + "\r\n";
}

}  // namespace parfocal::ui
