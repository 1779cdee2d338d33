// Settings as JSON, and as a file to keep or to share. docs/stored-files.md gives the format.
#pragma once

#include <nlohmann/json.hpp>

#include "core/settings/job.h"

namespace parfocal {

using Json = nlohmann::ordered_json;

/// Indents, and ends with a line break. Bytes of a name that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);
Json json_of(const VoxelSize& lengths);
/// Has those settings that are `wanted`, or without that function all.
Json json_of(const Settings& settings, const std::function<bool(const Setting&)>& wanted = {});

/// Leaves out what describes one image, and unless `with_device` what describes one computer.
std::string preset_text(const Settings& settings, bool with_device = false);
/// Gives `base` with the values of a preset or of a run's record, less those of one image. `name` is for messages.
Settings parse_preset(std::string_view text, Settings base, const std::string& name, bool with_device = false);
Settings load_preset(const std::filesystem::path& path, const Settings& base);

/// What it takes to repeat a run. A preset has only the settings.
struct Recipe {
    Settings settings;
    Inputs inputs, hashes;
    bool former_defaults = false;  ///< It was stored in format 1, which had other defaults.
};

/// Reads a preset, a record, or the record within a result.
Json load_settings_file(const std::filesystem::path& path);
Recipe recipe_from(const Json& json, const std::string& name);
Recipe load_recipe(const std::filesystem::path& path);

/// Lets a run of format 1 be resumed by the command that began it: what that left to the defaults keeps those of then.
Settings with_defaults_of(const Recipe& earlier, Settings settings);
/// Takes settings that were stored in format 1 without being asked for, and moves their defaults on to today's.
Settings without_former_defaults(Settings settings);

}  // namespace parfocal
