// Opens a file that Parfocal has no reader for, through the user's own Bio-Formats.
#pragma once

#include "core/io/bioformats/fiji.h"
#include "core/io/file_source.h"

namespace parfocal {

SourcePtr open_with_bioformats(const Fiji& fiji, const std::filesystem::path& path, const Series& series,
                               const Monitor& monitor);

}  // namespace parfocal
