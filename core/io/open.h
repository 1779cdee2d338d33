#pragma once

#include <filesystem>
#include <memory>

#include "core/image/source.h"

namespace parfocal {

/// Opens an image file by its content, whatever its name. Reads headers only, but refuses a file that is cut short.
std::unique_ptr<Source> open_image(const std::filesystem::path& path);

}  // namespace parfocal
