#include "core/io/page_layout.h"

#include <tiff.h>

namespace parfocal {

void PageLayout::take_in_order(const AxisOrder& axes, const TiffFile& file, std::vector<Index> pages, Index series) {
    axes.describe(info);
    page_of = [axes, &file, pages = std::move(pages), first = axes.offset('S', series)](const VolumeId& id, Index z) {
        const Index number = first + axes.offset(id, z);
        return number < std::ssize(pages) ? std::optional(PageRef{&file, pages[number]}) : std::nullopt;
    };
}

void PageLayout::take_planes(Planes planes) {
    page_of = [planes = std::move(planes)](const VolumeId& id, Index z) {
        const auto found = planes.find({id.t, id.c, z});
        return found != planes.end() ? std::optional(found->second) : std::nullopt;
    };
}

AxisOrder plane_order(std::string_view order, const ImageInfo& info) {
    AxisOrder axes(info.name);
    for (const char axis : order) axes.add(axis, axis == 'T' ? info.times : axis == 'C' ? info.channels : info.shape.z);
    return axes;
}

VoxelSize tagged_pixel_size(const TiffDirectory& directory) {
    const auto size = [&](int tag) {
        const std::optional<double> resolution = directory.fraction(tag);
        return resolution > 0 ? std::optional(1 / *resolution) : std::nullopt;
    };
    return {std::nullopt, size(TIFFTAG_YRESOLUTION), size(TIFFTAG_XRESOLUTION)};
}

std::string resolution_unit(const TiffDirectory& directory) {
    // 4 and 5 are not in the standard, but tifffile writes them.
    constexpr std::array kUnits{"", "", "inch", "cm", "mm", "um"};
    const Index unit = directory.number(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    return unit < std::ssize(kUnits) ? kUnits.at(unit) : "";
}

}  // namespace parfocal
