#include "core/settings/preset.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "core/base/text.h"
#include "core/io/bytes/unicode.h"
#include "core/io/metadata/json_reading.h"
#include "core/io/open.h"
#include "core/io/writer.h"

namespace parfocal {
namespace {

constexpr int kPresetFormat = 2;
/// A record lists every volume, so that of a long series is large.
constexpr std::uintmax_t kMostBytes = 64 << 20;
constexpr const char* kChooseAPreset = "Choose a preset that Parfocal saved, or the .json record beside a result.";

/// These are the defaults of format 1 that have changed since.
constexpr std::array kFormerDefaults{std::pair{"background", "auto"},   std::pair{"smoothing", "0"},
                                     std::pair{"z-correction", "none"}, std::pair{"depth-psfs", "1"},
                                     std::pair{"simple-psf", "true"},   std::pair{"chunking", "exact"},
                                     std::pair{"skew-deg", "none"}};

bool belongs(const Setting& setting, bool with_device) {
    return !setting.of_image && (with_device || !setting.of_machine);
}

std::string replaced(std::string text, char from, char to) {
    std::ranges::replace(text, from, to);
    return text;
}

/// Takes a preset, a record, or the settings alone.
Json parse_settings(std::string_view bytes, const std::string& name) {
    const std::string text = from_editor(bytes);
    if (!trim(text).starts_with('{') || nests_too_deeply(text))
        throw Error(Fault::File, fmt::format("{} is not a preset.", name), kChooseAPreset);
    Json json;
    try {
        json = Json::parse(text);
    } catch (const Json::exception& error) {
        const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
        const std::string_view before = std::string_view(text).substr(0, syntax != nullptr ? syntax->byte : 0);
        throw Error(Fault::File,
                    fmt::format("{} is not a preset: it is not valid JSON, at line {}.", name,
                                std::ranges::count(trim(before), '\n') + 1),
                    "Check the commas, the quotes and the brackets there.", error.what());
    }
    if (json.contains("format") && json["format"].is_number() && json["format"] > kPresetFormat)
        throw Error(Fault::File, fmt::format("{} comes from a newer Parfocal.", name), "Update Parfocal to use it.");
    if (!json.contains("settings")) {
        json.erase("format");
        return {{"settings", json}};
    }
    if (!json["settings"].is_object())
        throw Error(Fault::File, fmt::format("{} is not a preset.", name), kChooseAPreset);
    return json;
}

Error unknown_key(const std::string& key, const std::string& name) {
    std::vector<std::string> known{"settings", "format"};
    for (const Setting& setting : all_settings()) known.push_back(setting.key());
    return {Fault::File, fmt::format("{} has the setting '{}', which this Parfocal does not know.", name, key),
            fmt::format("The nearest is '{}'. Correct its spelling, or update Parfocal.",
                        nearest_word(lower_case(key), known))};
}

/// Gives a value as the text that its flag would take.
std::string text_of(const Json& value) {
    const auto one = [](const Json& part) {
        return part.is_string() ? part.get<std::string>() : part.is_null() ? "" : part.dump();
    };
    if (!value.is_array()) return one(value);
    std::vector<std::string> parts(value.size());
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = one(value[i]);
    return fmt::format("{}", fmt::join(parts, ","));
}

Settings take_settings(const Json& json, Settings base, const std::string& name,
                       const std::function<bool(const Setting&)>& wanted) {
    const bool before_smoothing =
        json.contains("format") && json["format"] == 1 && json["settings"].contains("iterations");
    if (before_smoothing)
        std::tie(base.smoothing, base.sharpness, base.simple_psf, base.fit_psf) =
            std::tuple(std::nullopt, 0, true, std::nullopt);
    // Format 1 took a skewed stack as it came.
    if (before_smoothing && wanted(find_setting("skew-deg"))) base.skew_deg = kNotSkewed;
    for (const auto& [key, value] : json.at("settings").items()) {
        const auto setting =
            std::ranges::find(all_settings(), replaced(lower_case(trim(key)), '_', '-'), &Setting::name);
        if (setting == all_settings().end()) throw unknown_key(key, name);
        if (wanted(*setting) && !setting->read(base, text_of(value))) {
            throw Error(Fault::File,
                        fmt::format("{} gives {} as {}.", name, key, value.is_string() ? text_of(value) : value.dump()),
                        fmt::format("Make it {}.", setting->expected()));
        }
    }
    // Format 1 had no smoothing and only simple PSFs, so what it stored goes on running that way.
    if (before_smoothing && base.chooses_smoothing()) base.smoothing = 0;
    return base;
}

Inputs take_inputs(const Json& json, const char* key) {
    if (!json.contains(key) || !json[key].is_object()) return {};
    Inputs inputs{text_of(json[key].value("image", Json())), {}, text_of(json[key].value("mask", Json()))};
    for (const Json& psf : json[key].value("psf", Json())) inputs.psfs.push_back(text_of(psf));
    for (const Json& file : json[key].value("before", Json())) inputs.before.push_back(text_of(file));
    if (const Json encoded = json[key].value("encoded", Json());
        encoded.is_array() && encoded.size() == 2 + inputs.psfs.size()) {
        for (std::size_t i = 0; i < encoded.size(); ++i)
            (i == 0 ? inputs.image : i == 1 ? inputs.mask : inputs.psfs[i - 2]) = percent_decoded(text_of(encoded[i]));
    }
    return inputs;
}

std::string read_text(const std::filesystem::path& path) {
    const std::string name = to_utf8(path);
    if (!format_ending(path).empty()) {
        // A result carries its record.
        if (std::string record = open_image(path)->info().record; !record.empty()) return record;
        throw Error(Fault::File, fmt::format("{} is an image without a record, and not a preset.", name),
                    kChooseAPreset);
    }
    std::error_code failure;
    const std::uintmax_t size = std::filesystem::file_size(path, failure);
    if (failure)
        throw Error(Fault::File, fmt::format("{} cannot be read: {}.", name, failure.message()), kChooseAPreset);
    if (size > kMostBytes)
        throw Error(Fault::File, fmt::format("{} is over {}, so it is not a preset.", name, format_bytes(kMostBytes)),
                    kChooseAPreset);
    std::string text(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size)))
        throw Error(Fault::File, fmt::format("{} cannot be read.", name), "Check its permissions.");
    return text;
}

}  // namespace

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json json_of(const VoxelSize& lengths) { return Json::array({lengths.z, lengths.y, lengths.x}); }

Json json_of(const Settings& settings, const std::function<bool(const Setting&)>& wanted) {
    Json json = Json::object();
    for (const Setting& setting : all_settings()) {
        if (wanted && !wanted(setting)) continue;
        const std::string text = setting.format(settings);
        Json& value = json[setting.key()] = text;
        if (setting.type == Option::Type::Flag) value = text == "true";
        if (setting.type == Option::Type::Lengths) value = json_of(settings.voxel_size);
        if (setting.type == Option::Type::Number && parse_number(text))
            value = setting.whole ? Json(parse_integer(text)) : Json(parse_number(text));
    }
    return json;
}

std::string preset_text(const Settings& settings, bool with_device) {
    const auto wanted = [&](const Setting& setting) { return belongs(setting, with_device); };
    return json_text({{"format", kPresetFormat}, {"settings", json_of(settings, wanted)}});
}

Settings parse_preset(std::string_view text, Settings base, const std::string& name, bool with_device) {
    return take_settings(parse_settings(text, name), std::move(base), name,
                         [&](const Setting& setting) { return belongs(setting, with_device); });
}

Settings load_preset(const std::filesystem::path& path, const Settings& base) {
    return parse_preset(read_text(path), base, to_utf8(path));
}

Json load_settings_file(const std::filesystem::path& path) { return parse_settings(read_text(path), to_utf8(path)); }

Recipe load_recipe(const std::filesystem::path& path) { return recipe_from(load_settings_file(path), to_utf8(path)); }

Recipe recipe_from(const Json& json, const std::string& name) {
    return {take_settings(json, {}, name, [](const Setting&) { return true; }), take_inputs(json, "inputs"),
            take_inputs(json, "sha256"), json.contains("format") && json["format"] == 1};
}

Settings with_defaults_of(const Recipe& earlier, Settings settings) {
    for (const auto& [name, then] : kFormerDefaults) {
        const Setting& setting = find_setting(name);
        if (earlier.former_defaults && setting.format(settings) == setting.usual &&
            setting.format(earlier.settings) == then)
            setting.set(settings, then);
    }
    return settings;
}

Settings without_former_defaults(Settings settings) {
    for (const auto& [name, then] : kFormerDefaults) {
        if (const Setting& setting = find_setting(name); setting.format(settings) == then)
            setting.set(settings, setting.usual);
    }
    return settings;
}

}  // namespace parfocal
