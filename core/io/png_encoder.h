#pragma once

#include <span>
#include <string>

#include "core/image/image_info.h"

namespace parfocal {

/// The bytes of a PNG file, for one plane of 8 or 16 bits whose channels, up to four, are interleaved.
std::string encode_png(const ImageInfo& info, std::span<const std::byte> pixels);

}  // namespace parfocal
