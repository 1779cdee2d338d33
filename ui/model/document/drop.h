// Works out from the names of dropped files what the user means by dropping them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace parfocal::ui {

struct Drop {
    /// One image opens, unless it was dropped `on_batch`; several, or a folder, join the batch.
    Drop(std::vector<std::filesystem::path> paths, bool on_batch);

    std::optional<std::filesystem::path> image, preset, microscope;
    std::vector<std::filesystem::path> psfs;  ///< They are sorted by name, which is taken as the order of the channels.
    std::vector<std::filesystem::path> batch;
};

}  // namespace parfocal::ui
