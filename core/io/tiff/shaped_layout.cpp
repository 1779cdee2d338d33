// tifffile puts the shape of each array, as JSON, in the description of its first page.
#include <tiff.h>

#include "core/io/metadata/json_reading.h"
#include "core/io/tiff/page_layout.h"

namespace parfocal {
namespace {

/// Holds the axes of an array that lie across its pages, or all of them if it is `unusual`.
struct Shaped {
    std::vector<Index> sizes;
    std::string axes;
    std::string name;
    bool unusual = false;  ///< Its pages are not named Y, X and channels.
    bool named = true;
    Index planes = 1;
    Index first = 0;  ///< It starts at this one of the pages that are no thumbnails.
};

std::optional<Shaped> read_shape(const TiffFile& file, Index page) {
    const std::string description = file.directory(page).text(TIFFTAG_IMAGEDESCRIPTION);
    if (!description.starts_with('{') || description.size() > 1 << 24) return std::nullopt;
    const auto json = parse_json<nlohmann::json>(description);
    if (!json.contains("shape") || !json["shape"].is_array() || json["shape"].size() > 32) return std::nullopt;
    Shaped shaped;
    for (const nlohmann::json& size : json["shape"]) {
        if (!size.is_number_unsigned() || size < 1 || size > (1 << 24)) return std::nullopt;
        shaped.sizes.push_back(size);
    }
    shaped.name = text_in(json, "name");
    shaped.axes = text_in(json, "axes");
    shaped.named = shaped.axes.size() == shaped.sizes.size();
    if (!shaped.named) shaped.axes.assign(shaped.sizes.size(), 'Q');

    // The last axes are those of a page.
    const PageFormat& format = file.format(page);
    const auto in_page = static_cast<double>(format.width * format.height * format.samples);
    const Shaped whole = shaped;
    double taken = 1;
    for (; !shaped.sizes.empty() && taken < in_page; shaped.sizes.pop_back(), shaped.axes.pop_back())
        taken *= static_cast<double>(shaped.sizes.back());
    if (taken != in_page) return std::nullopt;
    AxisOrder product(file.name());
    for (const Index size : shaped.sizes) product.add('Z', size);
    shaped.planes = product.count();

    std::string in_pages;
    for (std::size_t i = shaped.sizes.size(); i < whole.sizes.size(); ++i) {
        if (whole.sizes[i] > 1) in_pages += whole.axes[i] == 'S' ? 'C' : whole.axes[i];
    }
    const std::string plane = std::string(format.height > 1 ? "Y" : "") + (format.width > 1 ? "X" : ""),
                      samples = format.samples > 1 ? "C" : "";
    shaped.unusual = whole.axes.find('Y') != std::string::npos && whole.axes.find('X') != std::string::npos &&
                     in_pages.find('Q') == std::string::npos &&
                     in_pages != (format.planar ? samples + plane : plane + samples);
    if (shaped.unusual) std::tie(shaped.sizes, shaped.axes) = std::tie(whole.sizes, whole.axes);
    return shaped;
}

/// Gives the axes without one of our names the first that is free of Z, C and T, and further ones to the series.
AxisOrder name_axes(const Shaped& shaped, const std::string& file, bool& assumed) {
    AxisOrder order(file);
    std::string used = shaped.axes;
    for (std::size_t i = shaped.sizes.size(); i-- > 0;) {
        // An axis of one that has no name still tells which the others are: (5, 1, Z, Y, X) is a time series.
        char axis = shaped.axes[i];
        if (std::string_view("PRM").find(axis) != std::string_view::npos) {
            axis = 'S';
        } else if (axis == 'S' && shaped.unusual) {
            axis = 'C';
        } else if (std::string_view(shaped.unusual || shaped.sizes[i] == 1 ? "ZCTYX" : "ZCT").find(axis) ==
                   std::string_view::npos) {
            const std::size_t free = std::string_view("ZCT").find_first_not_of(used);
            axis = free == std::string_view::npos ? 'S' : "ZCT"[free];
            used += axis;
            assumed = assumed || (axis != 'Z' && shaped.sizes[i] > 1);
        }
        order.add(axis, shaped.sizes[i]);
    }
    return order;
}

}  // namespace

std::optional<PageLayout> read_shaped_layout(TiffFile& file, const Series& series) {
    const std::optional<Shaped> first = read_shape(file, file.full_pages().front());
    if (!first) return std::nullopt;
    file.extend_in_one_piece(first->planes);
    const std::vector<Index> pages = file.full_pages();
    // The file was saved plane by plane, so its pages are the stack.
    if (first->planes == 1 && !first->unusual && pages.size() > 1 &&
        !file.format(pages[1]).is_smaller_copy_of(file.format(pages[0])))
        return std::nullopt;

    std::vector<Shaped> arrays{*first};
    for (Index next = first->planes; next < std::ssize(pages); next += arrays.back().planes) {
        const std::optional<Shaped> another = read_shape(file, pages[next]);
        if (!another && file.format(pages[next]).stacks_with(file.format(pages[0]))) return std::nullopt;
        if (!another) break;
        arrays.emplace_back(*another).first = next;
    }
    // Each array is one series or several.
    std::vector<Index> starts{0};
    bool assumed = false;
    for (const Shaped& array : arrays)
        starts.push_back(starts.back() + std::min<Index>(name_axes(array, file.name(), assumed).size('S'), INT32_MAX));
    PageLayout layout{info_for(file.input(), "TIFF")};
    const Index chosen = choose_series(layout.info, starts.back(), series);
    const Index number = std::ranges::upper_bound(starts, chosen) - starts.begin() - 1;
    const Shaped& array = arrays[number];
    assumed = false;
    const AxisOrder axes = name_axes(array, file.name(), assumed);
    const Index within = chosen - starts[number];
    layout.info.shape.z = array.planes;
    layout.take_in_order(array.unusual ? plane_order("Z", layout.info) : axes, file,
                         {pages.begin() + array.first, pages.end()}, within);
    if (array.unusual) std::tie(layout.array, layout.array_start) = std::pair(axes, axes.offset('S', within));
    layout.info.series_name = array.name;
    ImageInfo named = layout.info;
    axes.describe(named);
    // Unless it is told otherwise, tifffile saves an axis of three or four as colours.
    const PageFormat& format = file.format(pages[array.first]);
    if (!array.named && format.samples > 1 && (format.planar || format.bits > 8)) {
        named.channels *= format.samples;
        assumed = true;
    }
    if (assumed) layout.info.warnings.push_back(axes_assumed(named));
    return layout;
}

}  // namespace parfocal
