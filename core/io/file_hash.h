#pragma once

#include <filesystem>
#include <string>

#include "core/image/monitor.h"

namespace parfocal {

/// The SHA-256 of a file, in hexadecimal.
std::string file_sha256(const std::filesystem::path& path, const Monitor& monitor = {});

}  // namespace parfocal
