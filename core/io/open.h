// Opens any image that Parfocal can read: a file of a format in formats.h, a Zarr store, a folder of planes,
// or whatever else the Bio-Formats of the user's Fiji reads.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "core/image/source.h"

namespace parfocal {

/// Opens an image by its content, whatever its name, and reads only its headers. `series` counts from 0; without it
/// the first is taken, with a warning if there are more. docs/formats.md says what is read. The `monitor` can cancel
/// the wait for Bio-Formats.
std::unique_ptr<Source> open_image(const std::filesystem::path& path, std::optional<Index> series = {},
                                   const Monitor& monitor = {});

/// Tells whether `path` is a folder with a Zarr group or array.
bool is_zarr(const std::filesystem::path& path);

/// Opens OME-Zarr up to 0.5, or a bare array whose last axes are Z, Y and X. The fields of a plate are its series.
std::unique_ptr<Source> open_zarr(const std::filesystem::path& store, std::optional<Index> series = {});

/// Lists the entries that have the ending of an image, in natural order and without hidden ones.
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder);

/// Tells whether its images are the numbered planes of one stack, and not each a stack of its own.
bool holds_planes(const std::filesystem::path& folder);

/// Opens the TIFF, PNG and NumPy files in it as one image, ordered by the numbers in their names.
std::unique_ptr<Source> open_folder(const std::filesystem::path& folder, const std::optional<Index>& series);

}  // namespace parfocal
