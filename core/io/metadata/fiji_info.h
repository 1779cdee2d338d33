// Reads the optics from the text of Image > Show Info, in which Fiji keeps the metadata of the file that an image
// came from. The keys are those that Bio-Formats gives for Zeiss, Nikon, Leica and Olympus files.
#pragma once

#include <string_view>

#include "core/image/image_info.h"

namespace parfocal {

/// `labels` are those of the first plane of each channel, such as "c:2/3 z:1/40". They tell which of the original
/// channels is meant after channels were split or reordered.
void describe_from_fiji_info(std::string_view text, const std::vector<std::string>& labels, ImageInfo& info);

}  // namespace parfocal
