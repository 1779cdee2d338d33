#include "core/io/ome_description.h"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <ranges>
#include <set>

#include "core/image/text.h"
#include "core/io/ome_optics.h"
#include "core/io/read_errors.h"
#include "core/io/units.h"

namespace parfocal {
namespace {

Index integer(const pugi::xml_node& node, const std::string& name, Index otherwise) {
    return parse_integer(node.attribute(name).value()).value_or(otherwise);
}

Calibration read_calibration(const pugi::xml_node& pixels) {
    const auto length = [&](const std::string& name) {
        return voxel_length(parse_number(pixels.attribute(name).value()),
                            pixels.attribute(name + "Unit").as_string("um"));
    };
    return {.voxel_um = {length("PhysicalSizeZ"), length("PhysicalSizeY"), length("PhysicalSizeX")},
            .frame_interval = parse_number(pixels.attribute("TimeIncrement").value()),
            .time_unit = pixels.attribute("TimeIncrementUnit").value()};
}

bool spans_files(const pugi::xml_node& root, const std::vector<pugi::xml_node>& blocks) {
    std::set<std::string> files;
    if (const pugi::xml_attribute own = root.attribute("UUID")) files.insert(own.value());
    for (const pugi::xml_node& block : blocks) {
        for (const pugi::xml_node& uuid : children(block, "UUID")) files.emplace(trim(uuid.child_value()));
    }
    return files.size() > 1;
}

/// Each TiffData element puts a run of pages at a run of planes.
void take_blocks(PageLayout& layout, const std::string& order, const std::vector<pugi::xml_node>& blocks,
                 const TiffFile& file) {
    const Index planes = layout.count_planes(file);
    layout.pages.assign(planes, -1);
    Index taken = 0;
    for (const pugi::xml_node& block : blocks) {
        Index first = 0;
        for (const char axis : std::views::reverse(order)) {
            const Index at = integer(block, std::string("First") + axis, 0);
            if (at < 0 || at >= layout.size(axis))
                throw damaged(file.name(), "its OME description places a plane outside the image");
            first = first * layout.size(axis) + at;
        }
        const Index page = integer(block, "IFD", 0);
        const Index stated =
            integer(block, "PlaneCount", integer(block, "NumPlanes", block.attribute("IFD") ? 1 : file.pages()));
        const Index count = std::clamp<Index>(stated, 0, planes - first);
        if (page < 0 || page + count > file.pages())
            throw truncated(file.name(), "its OME description refers to pages that it lacks");
        taken += count;
        if (taken > 2 * planes) throw damaged(file.name(), "its OME description places planes over one another");
        for (Index i = 0; i < count; ++i) layout.pages[layout.place(order, first + i)] = page + i;
    }
    if (const auto missing = std::ranges::count(layout.pages, -1); missing > 0) {
        throw truncated(file.name(), fmt::format("it holds {} of its {} planes", planes - missing, planes));
    }
}

}  // namespace

std::optional<PageLayout> read_ome_layout(const TiffFile& file) {
    const std::string& description = file.tags().description;
    if (description.find("openmicroscopy.org/Schemas/OME") == std::string::npos || description.starts_with("ImageJ="))
        return std::nullopt;
    pugi::xml_document document;  // It skips a DOCTYPE, and so expands no entity that the file defines.
    const pugi::xml_parse_result parsed = document.load_buffer(description.data(), description.size());
    if (!parsed) throw damaged(file.name(), "its OME description is not valid XML", parsed.description());
    const pugi::xml_node root = document.document_element();
    const std::vector<pugi::xml_node> images = children(root, "Image");
    const std::vector<pugi::xml_node> all_pixels = images.empty() ? images : children(images.front(), "Pixels");
    const pugi::xml_node pixels = all_pixels.empty() ? pugi::xml_node() : all_pixels.front();
    const std::vector<pugi::xml_node> blocks = children(pixels, "TiffData");
    if (!children(root, "BinaryOnly").empty() || spans_files(root, blocks))
        throw unsupported(file.name(), "one part of an OME-TIFF in several files");

    const std::string dimensions = pixels.attribute("DimensionOrder").value();
    if (!dimensions.starts_with("XY") || !std::ranges::is_permutation(dimensions, std::string_view("XYZCT"))) {
        throw damaged(file.name(), "its OME description gives no order of the axes");
    }
    const Index samples = file.format(0).samples;
    PageLayout layout{{.times = integer(pixels, "SizeT", 1),
                       .channels = divide_up(integer(pixels, "SizeC", 1), samples),
                       .shape = {integer(pixels, "SizeZ", 1)},
                       .calibration = read_calibration(pixels),
                       .series = static_cast<Index>(images.size())}};
    if (blocks.empty()) {
        layout.take_in_order(dimensions.substr(2), file);
    } else {
        take_blocks(layout, dimensions.substr(2), blocks, file);
    }
    for (const pugi::xml_node& channel : children(pixels, "Channel"))
        layout.info.channel_names.emplace_back(channel.attribute("Name").value());
    layout.info.optics = read_ome_optics(pixels);
    return layout;
}

}  // namespace parfocal
