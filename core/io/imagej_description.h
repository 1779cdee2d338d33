#pragma once

#include <string>

#include "core/image/image_info.h"

// ImageJ keeps the axes and the calibration of a stack in the first page's description, as lines of key=value.
namespace parfocal {

std::string write_imagej_description(const ImageInfo& info);

}  // namespace parfocal
