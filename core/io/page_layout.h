#pragma once

#include <string_view>
#include <vector>

#include "core/io/tiff_file.h"

namespace parfocal {

/// How the pages of a TIFF file make an image. Each dialect of TIFF says so in its own way.
struct PageLayout {
    /// Its name, type, height and width are left to the reader, and its channels do not count the samples of a pixel.
    ImageInfo info;
    std::vector<Index> pages;  ///< For each plane, by T, C and Z with Z running fastest.

    Index& size(char axis) { return axis == 'T' ? info.times : axis == 'C' ? info.channels : info.shape.z; }
    /// Throws unless the sizes are at least 1 and `file` has that many pages.
    Index count_planes(const TiffFile& file) const;
    /// The place in `pages` of the `number`th plane when the axes run as `order` says, fastest first: "CZT".
    Index place(std::string_view order, Index number);
    /// Takes the file's pages one after the other in that order.
    void take_in_order(std::string_view order, const TiffFile& file);
};

}  // namespace parfocal
