#include "core/io/imagej_description.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/image/text.h"
#include "core/io/units.h"

namespace parfocal {
namespace {

constexpr Zyx<const char*> kOriginKeys{"zorigin", "yorigin", "xorigin"};

class Entries {
public:
    explicit Entries(std::string_view description) {
        for (const std::string_view line : split(description, '\n')) {
            const std::size_t equals = line.find('=');
            if (equals != std::string_view::npos)
                values_[std::string(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
        }
    }

    std::string text(const std::string& key, const std::string& otherwise = {}) const {
        const auto entry = values_.find(key);
        return entry != values_.end() ? entry->second : otherwise;
    }
    std::optional<double> number(const std::string& key) const { return parse_number(text(key)); }
    Index count(const std::string& key) const { return parse_integer(text(key)).value_or(1); }

private:
    std::map<std::string, std::string> values_;
};

/// The spelling that we write of a unit that a file used: plain ASCII, and one that ImageJ knows.
std::string plain_unit(std::string_view unit) {
    for (const char* plain : {"nm", "mm", "cm"}) {
        if (micrometres_per(unit) == micrometres_per(plain)) return plain;
    }
    return "micron";
}

Calibration read_calibration(const Entries& entries, const TiffTags& tags) {
    const std::string unit = entries.text("unit", tags.resolution_unit);
    const std::optional<double> spacing = entries.number("spacing");
    Calibration calibration{.voxel_um = {voxel_length(spacing ? std::optional(std::abs(*spacing)) : spacing,
                                                      entries.text("zunit", entries.text("unit"))),
                                         voxel_length(tags.pixel_height, entries.text("yunit", unit)),
                                         voxel_length(tags.pixel_width, unit)},
                            .length_unit = plain_unit(unit),
                            .frame_interval = entries.number("finterval"),
                            .time_unit = entries.text("tunit")};
    for (int axis = 0; axis < 3; ++axis) calibration.origin[axis] = entries.number(kOriginKeys[axis]).value_or(0);
    return calibration;
}

}  // namespace

std::optional<PageLayout> read_imagej_layout(TiffFile& file) {
    const std::string& description = file.tags().description;
    if (!description.starts_with("ImageJ=") && !description.starts_with("SCIFIO=")) return std::nullopt;
    const Entries entries(description);
    file.extend_first_page(entries.count("images"));

    PageLayout layout{{.times = entries.count("frames"),
                       .channels = entries.count("channels"),
                       .shape = {entries.count("slices")},
                       .calibration = read_calibration(entries, file.tags())}};
    // Some programs count the samples of an RGB page as channels.
    if (layout.info.channels == file.format(0).samples && entries.count("images") > file.pages())
        layout.info.channels = 1;
    const Index described = layout.count_planes(file);
    if (described < std::max(file.pages(), file.format(0).samples == 1 ? entries.count("images") : 1)) {
        if (described > 1) {
            layout.info.warnings.push_back(
                {"axes-assumed",
                 fmt::format("{} describes {} planes but holds {}, so they are all taken as Z. Check its axes in Fiji.",
                             file.name(), described, file.pages())});
        }
        layout.info.times = layout.info.channels = 1;
        layout.info.shape.z = std::max(file.pages(), entries.count("images"));
    }
    // ImageJ itself knows one order; other programs that write its format may state another.
    std::string order = "CZT";
    std::string stated = entries.text("order");
    for (char& axis : stated) axis = axis >= 'a' && axis <= 'z' ? static_cast<char>(axis - 'a' + 'A') : axis;
    if (std::ranges::is_permutation(stated, order)) order = stated;
    layout.take_in_order(order, file);
    return layout;
}

std::string write_imagej_description(const ImageInfo& info) {
    const Calibration& calibration = info.calibration;
    std::string text = fmt::format("ImageJ=1.11a\nimages={}\n", info.volumes() * info.shape.z);
    int axes = 0;
    for (const auto& [key, size] :
         {std::pair{"channels", info.channels}, {"slices", info.shape.z}, {"frames", info.times}}) {
        if (size == 1) continue;
        text += fmt::format("{}={}\n", key, size);
        ++axes;
    }
    if (axes > 1) text += "hyperstack=true\n";
    if (info.channels > 1) text += "mode=grayscale\n";
    if (calibration.voxel_um != VoxelSize{}) text += fmt::format("unit={}\n", calibration.length_unit);
    if (const std::optional<double> step = calibration.voxel_um.z) {
        text += fmt::format("spacing={:.15g}\n", *step / micrometres_per(calibration.length_unit).value_or(1));
    }
    if (calibration.frame_interval) text += fmt::format("finterval={}\n", *calibration.frame_interval);
    // A line break in the unit would start another entry.
    if (!calibration.time_unit.empty()) text += fmt::format("tunit={}\n", split(calibration.time_unit, '\n').front());
    for (int axis = 2; axis >= 0; --axis) {
        if (calibration.origin[axis] != 0) text += fmt::format("{}={}\n", kOriginKeys[axis], calibration.origin[axis]);
    }
    return text + "loop=false\n";
}

}  // namespace parfocal
