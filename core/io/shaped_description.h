#pragma once

#include <optional>

#include "core/io/page_layout.h"

namespace parfocal {

/// Python's tifffile describes an array as {"shape": [...], "axes": "..."}, the axes being optional.
/// Nothing if the description is not that, or does not match the pages.
std::optional<PageLayout> read_shaped_layout(TiffFile& file);

}  // namespace parfocal
