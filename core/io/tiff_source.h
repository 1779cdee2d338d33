#pragma once

#include <filesystem>
#include <memory>

#include "core/image/source.h"

namespace parfocal {

std::unique_ptr<Source> open_tiff(const std::filesystem::path& path);

}  // namespace parfocal
