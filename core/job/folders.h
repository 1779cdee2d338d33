#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "core/image/shape.h"

// Which files of a folder are what.
namespace parfocal {

bool named_as_psf(const std::filesystem::path& path);
/// A folder that is not itself an image.
bool is_folder_of_images(const std::filesystem::path& path);
/// Sorted, and without hidden ones.
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder);
/// The one file in the image's folder that is named as a PSF.
std::optional<std::filesystem::path> psf_beside(const std::filesystem::path& image);

/// Adds `path`, or the images in it but for PSFs and results. Returns how many it left out.
Index add_to_batch(const std::filesystem::path& path, std::vector<std::filesystem::path>& images);
/// Where a batch puts the result of `image`: in `folder` or else beside it, with `ending` or else the usual one.
/// Images of one name from several folders get names that are not `taken`.
std::filesystem::path batch_output(const std::filesystem::path& image, const std::filesystem::path& folder,
                                   const std::string& ending, const std::set<std::filesystem::path>& taken);

}  // namespace parfocal
