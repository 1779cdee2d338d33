#pragma once

#include "core/image/image_info.h"
#include "core/io/xml.h"

namespace parfocal {

/// Of the annotation that holds what core/io/annotation.h writes.
constexpr const char* kOmeNamespace = "parfocal/annotation";

/// All but the sizes, from the Pixels element of an OME Image.
void describe_from_ome(const Xml& pixels, ImageInfo& info);

}  // namespace parfocal
