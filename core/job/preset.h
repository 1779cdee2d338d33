#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/job/json.h"

// Settings as a file to keep or to share. docs/formats.md gives the format.
namespace parfocal {

/// Leaves out what describes one image, and unless `with_device` what describes one computer.
std::string preset_text(const Settings& settings, bool with_device = false);
/// `base` with the values of a preset or of a run's record, less those of one image. `name` is for messages.
Settings parse_preset(std::string_view text, Settings base, const std::string& name, bool with_device = false);

Settings load_preset(const std::filesystem::path& path, const Settings& base);
/// To repeat a run: every setting of a record or a preset, and the names and hashes of its inputs if it has them.
Record load_recipe(const std::filesystem::path& path);
/// The same, with what a record says of each volume and of its time.
Record load_record(const std::filesystem::path& path);
Record recipe_from(const Json& json, const std::string& name);

}  // namespace parfocal
