#include "ui/model/document/drop.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/pipeline/batch.h"
#include "core/pipeline/saved_microscope.h"

namespace parfocal::ui {

Drop::Drop(std::vector<std::filesystem::path> paths, bool on_batch) {
    std::ranges::sort(paths);
    for (const std::filesystem::path& path : paths) {
        if (is_folder_of_images(path)) {
            on_batch = true;
            batch.push_back(path);
        } else if (is_microscope_file(path)) {
            microscope = path;
        } else if (lower_case(to_utf8(path.extension())) == ".json") {
            preset = path;
        } else {
            (is_psf_file(path) ? psfs : batch).push_back(path);
        }
    }
    if (batch.size() != 1 || on_batch) return;
    image = batch.front();
    batch.clear();
}

}  // namespace parfocal::ui
