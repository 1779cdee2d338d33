#pragma once

#include "core/image/image_info.h"

namespace parfocal {

/// From the XML of a Zeiss CZI file. `channels` are the file's numbers of those in `info`. Returns how many planes a
/// stack was to have, or zero.
Index describe_from_czi(const std::string& xml, Index scene, const std::vector<Index>& channels, ImageInfo& info);

}  // namespace parfocal
