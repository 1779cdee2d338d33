#pragma once

#include <optional>
#include <string>

#include "core/io/page_layout.h"

// ImageJ keeps the axes and the calibration of a stack in the first page's description, as lines of key=value.
namespace parfocal {

/// Nothing if ImageJ did not write the description.
std::optional<PageLayout> read_imagej_layout(TiffFile& file);

std::string write_imagej_description(const ImageInfo& info);

}  // namespace parfocal
