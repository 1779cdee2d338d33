#pragma once

#include <string>
#include <vector>

#include "core/image/shape.h"

namespace parfocal {

struct GreyPicture {
    Index width = 0, height = 0;
    std::vector<unsigned char> pixels;  ///< Row by row.
};

/// The bytes of a PNG file.
std::string encode_png(const GreyPicture& picture);

}  // namespace parfocal
