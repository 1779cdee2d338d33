// Finds the raw image of a saved result, so that the two can be compared as if the run had just been made.
#pragma once

#include "core/record/record.h"

namespace parfocal::ui {

struct SavedRun {
    std::filesystem::path path, raw;
    std::vector<std::filesystem::path> psfs;  ///< It is empty unless all of them are still there.
    std::shared_ptr<const Source> result;
    Record record;
};

/// Gives nothing unless `image` is a result, and the very file that it was made from lies where it did or beside it.
std::optional<SavedRun> find_saved_run(const Source& image, const Monitor& monitor);

}  // namespace parfocal::ui
