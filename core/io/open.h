#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string_view>

#include "core/image/source.h"

namespace parfocal {

/// What is looked for in a folder, and what a file dialog shows.
constexpr std::array<std::string_view, 20> kImageEndings{".tif", ".tiff", ".btf", ".tf8", ".lsm",  ".stk",  ".nd2",
                                                         ".czi", ".lif",  ".dv",  ".r3d", ".d3d",  ".mrc",  ".map",
                                                         ".ims", ".ics",  ".png", ".npy", ".zarr", ".rcpnl"};

/// Opens an image by its content, whatever its name, and reads only its headers. `series` counts from 0; without it
/// the first is taken, with a warning if there are more. docs/formats.md says what is read.
std::unique_ptr<Source> open_image(const std::filesystem::path& path, std::optional<Index> series = {});

}  // namespace parfocal
