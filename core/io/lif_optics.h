#pragma once

#include "core/image/image_info.h"
#include "core/io/xml.h"

namespace parfocal {

/// The optics and the channel names from the hardware settings of an Image element, as LAS X or LAS AF wrote them.
void describe_from_leica(const Xml& image, ImageInfo& info);

}  // namespace parfocal
