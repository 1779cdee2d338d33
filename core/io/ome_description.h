#pragma once

#include <optional>

#include "core/io/page_layout.h"

namespace parfocal {

/// The first image of an OME-TIFF that is whole in one file. Nothing if the description is not OME-XML.
std::optional<PageLayout> read_ome_layout(const TiffFile& file);

}  // namespace parfocal
