#pragma once

#include "core/image/image_info.h"
#include "core/io/tiff_directory.h"

// ImageJ keeps a stack's labels, its colours and the text of Image > Show Info in two private tags.
namespace parfocal {

constexpr std::uint16_t kImageJCountsTag = 50838, kImageJDataTag = 50839;

/// Channel names, colours and our annotation. The sizes of `info` are known.
void read_imagej_metadata(const TiffDirectory& directory, bool big_endian, ImageInfo& info);

/// The two tags, little-endian.
std::vector<TiffTag> write_imagej_metadata(const ImageInfo& info);

}  // namespace parfocal
