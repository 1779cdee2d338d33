#include "core/io/shaped_description.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/io/read_errors.h"

namespace parfocal {

std::optional<PageLayout> read_shaped_layout(TiffFile& file) {
    const std::string& description = file.tags().description;
    if (!description.starts_with('{')) return std::nullopt;
    const nlohmann::json json = nlohmann::json::parse(description, nullptr, false);
    if (!json.contains("shape") || !json["shape"].is_array()) return std::nullopt;
    std::vector<Index> sizes;
    for (const nlohmann::json& size : json["shape"]) {
        if (!size.is_number_unsigned() || size < 1 || size > (1 << 24)) return std::nullopt;
        sizes.push_back(size);
    }
    std::string axes = json.contains("axes") && json["axes"].is_string() ? json["axes"] : "";
    if (axes.size() != sizes.size()) axes.assign(sizes.size(), 'Q');

    // The last axes are those of a page.
    const PageFormat format = file.format(0);
    Index in_page = 1;
    for (; !sizes.empty() && in_page < format.width * format.height * format.samples; sizes.pop_back(), axes.pop_back())
        in_page *= sizes.back();
    if (in_page != format.width * format.height * format.samples) return std::nullopt;
    double planes = 1;
    for (const Index size : sizes) planes *= static_cast<double>(size);
    if (planes < static_cast<double>(file.pages())) return std::nullopt;  // Saved plane by plane.
    if (json.contains("truncated")) file.extend_first_page(static_cast<Index>(std::min(planes, 1e15)));

    PageLayout layout{{.shape = {1}}};
    std::string order;
    int unnamed = 0;
    for (std::size_t i = sizes.size(); i-- > 0;) {
        // An axis of one that has no name still tells which the others are: (5, 1, Z, Y, X) is a time series.
        char axis = axes[i];
        if (std::string_view("ZCT").find(axis) == std::string_view::npos) {
            const auto is_free = [&](char name) {
                return order.find(name) == std::string::npos && axes.find(name) == std::string::npos;
            };
            axis = is_free('Z') ? 'Z' : is_free('C') ? 'C' : 'T';
            unnamed += axis != 'Z' && sizes[i] > 1 ? 1 : 0;
        }
        if (order.find(axis) != std::string::npos) {
            if (sizes[i] == 1) continue;
            throw unsupported(file.name(), "a TIFF file with axes other than T, C, Z, Y and X");
        }
        order += axis;
        layout.size(axis) = sizes[i];
    }
    if (unnamed > 0) {
        layout.info.warnings.push_back(
            {"axes-assumed",
             fmt::format("{} does not name its axes. They are taken as {} time points, {} channels and {} planes; "
                         "if that is wrong, save it again with its axes named.",
                         file.name(), layout.info.times, layout.info.channels, layout.info.shape.z)});
    }
    layout.take_in_order(order, file);
    return layout;
}

}  // namespace parfocal
