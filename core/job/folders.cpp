#include "core/job/folders.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/image/text.h"
#include "core/io/zarr_source.h"
#include "core/job/result_files.h"

namespace parfocal {
namespace fs = std::filesystem;

bool named_as_psf(const fs::path& path) {
    const std::string name = " " + to_utf8(path.stem());
    const std::string lower = lower_case(name);
    // At the start of a word, also within camelCase: CPSF6 is a gene.
    for (std::size_t at = lower.find("psf"); at != std::string::npos; at = lower.find("psf", at + 1)) {
        const bool after_letter = lower[at - 1] >= 'a' && lower[at - 1] <= 'z';
        if (!after_letter || (name[at - 1] == lower[at - 1] && name[at] == 'P')) return true;
    }
    return false;
}

bool is_folder_of_images(const fs::path& path) {
    std::error_code unknown;
    return fs::is_directory(path, unknown) && !is_zarr(path);
}

std::vector<fs::path> images_in(const fs::path& folder) {
    std::vector<fs::path> found;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator(); entry.increment(failure)) {
        if (!to_utf8(entry->path().filename()).starts_with('.') && !format_ending(entry->path()).empty())
            found.push_back(entry->path());
    }
    std::ranges::sort(found);
    return found;
}

std::optional<fs::path> psf_beside(const fs::path& image) {
    std::vector<fs::path> found = images_in(image.parent_path());
    std::erase_if(found, [&](const fs::path& path) { return path == image || !named_as_psf(path); });
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

Index add_to_batch(const fs::path& path, std::vector<fs::path>& images) {
    if (!is_folder_of_images(path)) {
        images.push_back(without_slash(path));
        return 0;
    }
    std::vector<fs::path> found = images_in(path);
    const auto left_out = std::erase_if(found, [](const fs::path& file) {
        return named_as_psf(file) || to_utf8(file.stem()).find("_deconvolved") != std::string::npos;
    });
    images.insert(images.end(), found.begin(), found.end());
    return static_cast<Index>(left_out);
}

fs::path batch_output(const fs::path& image, const fs::path& folder, const std::string& ending,
                      const std::set<fs::path>& taken) {
    const std::string format = ending.empty() ? format_ending(default_output(image)) : ending;
    for (int copy = 1;; ++copy) {
        const fs::path beside =
            output_beside(image, fmt::format("_deconvolved{}{}", copy > 1 ? fmt::format("_{}", copy) : "", format));
        fs::path output = folder.empty() ? beside : folder / beside.filename();
        if (!taken.contains(output)) return output;
    }
}

}  // namespace parfocal
