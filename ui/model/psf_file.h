#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "ui/model/stack.h"

namespace parfocal::ui {

/// What the window shows of one PSF.
struct PsfPortrait {
    /// Throws if `values` cannot be a PSF.
    PsfPortrait(const Volume& values, const std::string& name);

    StackPtr xy, xz;                    ///< Through the peak, on a log scale.
    Zyx<std::optional<double>> widths;  ///< At half maximum, in voxels.
};

struct PsfFile {
    explicit PsfFile(std::shared_ptr<const Image> loaded);

    std::shared_ptr<const Image> image;
    std::vector<PsfPortrait> portraits;  ///< For each of its channels.
};

/// Four decades below `peak`, from 0 to 1.
StackPtr on_log_scale(ConstView values, float peak);

/// Whether the file's name says that it is a PSF.
bool named_as_psf(const std::filesystem::path& path);
/// The TIFF files of a folder, sorted, without hidden ones.
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder);
/// The PSF in an image's folder, if there is exactly one.
std::optional<std::filesystem::path> psf_beside(const std::filesystem::path& image);

}  // namespace parfocal::ui
