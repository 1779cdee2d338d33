#pragma once

#include <string>

#include "core/image/image_info.h"

namespace parfocal {

/// OME-XML of the 2016-06 schema, for pages that run by Z, then C, then T.
std::string write_ome_description(const ImageInfo& info);

}  // namespace parfocal
