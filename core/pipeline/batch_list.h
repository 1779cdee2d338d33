// Decides which images a batch takes: every series of each file, and of a folder all that is neither a PSF nor a
// result.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "core/settings/job.h"

namespace parfocal {

/// Whether it is a folder that is not itself an image, as a Zarr store and a folder of planes are.
bool is_folder_of_images(const std::filesystem::path& path);
/// Whether the file is named as a PSF and shows no more than one spot. PSF is the name of a protein too.
bool is_psf_file(const std::filesystem::path& path);
/// Finds the one PSF in the image's folder.
std::optional<std::filesystem::path> psf_beside(const std::filesystem::path& image);

/// One series of one file.
struct BatchImage {
    /// Gives `settings` with the series that makes a record repeat this image.
    Settings chosen_in(Settings settings) const;
    std::unique_ptr<Source> open(const Settings& settings, const Monitor& monitor) const;
    /// Gives the name of its result, where `output` is that of the file's first.
    std::filesystem::path output_among(const std::filesystem::path& output) const;

    std::filesystem::path path;
    std::optional<Index> series;  ///< It is set only if the file has several.
    bool first = true;            ///< It is the one that is read if no series is named, so its result has no suffix.
};

/// Lists the series of a file that has been opened. If one was `named`, that is the only one.
std::vector<BatchImage> series_of(const std::filesystem::path& path, const ImageInfo& opened,
                                  const std::optional<Index>& named);
/// What tells the results of one file's series apart: "_s2", and nothing for the first.
std::string series_suffix(const std::optional<Index>& series);

class BatchList {
public:
    struct LeftOut {
        std::filesystem::path path;
        std::string reason;  ///< It completes "NAME is left out, because ...".
    };

    /// Of a folder, the `auxiliary` files are left out, which are the job's own PSFs and mask.
    BatchList(std::optional<Index> series, std::vector<std::filesystem::path> auxiliary)
        : series_(series), auxiliary_(std::move(auxiliary)) {}

    /// Adds a file or a folder. A file that cannot be opened is listed all the same, so that its run says why.
    void add(const std::filesystem::path& path, const Monitor& monitor);

    std::vector<BatchImage> images;
    std::vector<LeftOut> left_out;

private:
    void add_file(const std::filesystem::path& path, const Monitor& monitor);
    std::string reason_against(const std::filesystem::path& file, bool beside_stacks) const;

    std::optional<Index> series_;
    std::vector<std::filesystem::path> auxiliary_;
    /// For each file of a set, this gives the file through which the set is read.
    std::map<std::filesystem::path, std::filesystem::path> read_through_;
    std::set<std::pair<std::set<std::filesystem::path>, Index>> taken_;
};

}  // namespace parfocal
