#include "core/job/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "core/image/text.h"

namespace parfocal {
namespace {

using Type = Setting::Type;

std::optional<double> parse_within(std::string_view text, double min, double max) {
    const std::optional<double> value = parse_number(text);
    return value && *value >= min && *value <= max ? value : std::nullopt;
}

Setting flag(Setting setting, bool Settings::* member) {
    setting.format = [member](const Settings& settings) { return settings.*member ? "true" : "false"; };
    setting.parse = [member](Settings& settings, std::string_view text) {
        settings.*member = text == "true";
        return text == "true" || text == "false";
    };
    return setting;
}

template <class T>
Setting number(Setting setting, T Settings::* member) {
    setting.type = std::is_integral_v<T> ? Type::Integer : Type::Number;
    setting.format = [member](const Settings& settings) { return fmt::format("{}", settings.*member); };
    setting.parse = [member, min = setting.min, max = setting.max](Settings& settings, std::string_view text) {
        const std::optional<double> value = parse_within(text, min, max);
        if (value) settings.*member = static_cast<T>(*value);
        return value && static_cast<double>(settings.*member) == *value;
    };
    return setting;
}

Setting number_or_none(Setting setting, std::optional<double> Settings::* member) {
    setting.type = Type::NumberOrNone;
    setting.format = [member](const Settings& settings) {
        const std::optional<double>& value = settings.*member;
        return value ? fmt::format("{}", *value) : "none";
    };
    setting.parse = [member, min = setting.min, max = setting.max](Settings& settings, std::string_view text) {
        settings.*member = parse_within(text, min, max);
        return (settings.*member).has_value() || text == "none";
    };
    return setting;
}

template <class T>
Setting choice(Setting setting, T Settings::* member, const std::vector<std::pair<T, Setting::Choice>>& options) {
    setting.type = Type::Choice;
    for (const auto& option : options) setting.choices.push_back(option.second);
    setting.format = [member, options](const Settings& settings) {
        const auto option =
            std::ranges::find_if(options, [&](const auto& each) { return each.first == settings.*member; });
        return option != options.end() ? option->second.value : "";
    };
    setting.parse = [member, options](Settings& settings, std::string_view text) {
        const auto option = std::ranges::find_if(options, [&](const auto& each) { return each.second.value == text; });
        if (option != options.end()) settings.*member = option->first;
        return option != options.end();
    };
    return setting;
}

Setting voxel_size(Setting setting) {
    setting.type = Type::Lengths;
    setting.format = [](const Settings& settings) {
        const auto text = [](const std::optional<double>& size) { return size ? fmt::format("{}", *size) : ""; };
        return fmt::format("{},{},{}", text(settings.voxel_size.z), text(settings.voxel_size.y),
                           text(settings.voxel_size.x));
    };
    setting.parse = [min = setting.min, max = setting.max](Settings& settings, std::string_view text) {
        const std::vector<std::string_view> parts = split(text, ',');
        if (parts.size() != 3) return false;
        for (int axis = 0; axis < 3; ++axis) {
            settings.voxel_size[axis] = parse_within(parts[axis], min, max);
            if (!settings.voxel_size[axis] && !trim(parts[axis]).empty()) return false;
        }
        return true;
    };
    return setting;
}

Setting device(Setting setting) {
    setting.type = Type::DeviceName;
    setting.format = [](const Settings& settings) { return settings.device; };
    setting.parse = [](Settings& settings, std::string_view text) {
        settings.device = text;
        return !text.empty();
    };
    return setting;
}

/// A setting whose type has its own way to and from text.
template <class T>
Setting structured(Setting setting, T Settings::* member, std::string (*format)(const T&),
                   std::optional<T> (*parse)(std::string_view)) {
    setting.format = [=](const Settings& settings) { return format(settings.*member); };
    setting.parse = [=](Settings& settings, std::string_view text) {
        const std::optional<T> value = parse(text);
        settings.*member = value.value_or(T());
        return value.has_value();
    };
    return setting;
}

std::vector<Setting> declare_image_settings() {
    return {
        voxel_size({.name = "voxel-size",
                    .label = "Voxel size",
                    .help = "Replaces the size in the file, along Z, Y and X. A size that is left empty stays as the "
                            "file has it.",
                    .unit = "µm",
                    .min = 1e-4,
                    .max = 1e4}),
        structured({.name = "crop",
                    .label = "Crop",
                    .help = "Deconvolve only this box, which is faster and takes less memory.",
                    .type = Type::Region},
                   &Settings::crop, format_crop, parse_crop),
        structured({.name = "channels", .label = "Channels", .help = "The channels to deconvolve.", .type = Type::List},
                   &Settings::channels, format_picks, parse_picks),
        structured(
            {.name = "times", .label = "Time points", .help = "The time points to deconvolve.", .type = Type::List},
            &Settings::times, format_picks, parse_picks),
    };
}

std::vector<Setting> declare() {
    std::vector<Setting> settings{
        choice<Method>(
            {.name = "method",
             .label = "Method",
             .help = "Both are Richardson-Lucy. Accelerated reaches the same sharpness in far fewer iterations."},
            &Settings::method,
            {{Method::Accelerated, {"accelerated", "Accelerated"}},
             {Method::RichardsonLucy, {"rl", "Plain Richardson-Lucy"}}}),
        number({.name = "iterations",
                .label = "Iterations",
                .help = "More iterations sharpen more, until they start to amplify noise. Use fewer for a dim image.",
                .min = 1,
                .max = 100000,
                .step = 5},
               &Settings::iterations),
        number({.name = "tv",
                .label = "Regularization",
                .help = "Total variation: smooths noise and keeps edges. 0 is off, and 0.002 is typical.",
                .min = 0,
                .max = 1,
                .step = 0.001},
               &Settings::tv),
        number({.name = "background",
                .label = "Background",
                .help = "The value of a voxel where there is no specimen. It is left out of the result.",
                .unit = "counts",
                .min = 0,
                .max = 1e30,
                .step = 10},
               &Settings::background),
        number_or_none(
            {.name = "saturation",
             .label = "Saturated from",
             .help =
                 "Voxels at or above this value are taken as not measured, and are restored from those around them.",
             .unit = "counts",
             .advanced = true,
             .min = 1e-30,
             .max = 1e30},
            &Settings::saturation),
        choice<Boundary>({.name = "boundary",
                          .label = "Boundary",
                          .help = "Open lets the specimen go on past the edges of the image. Periodic joins opposite "
                                  "edges, which suits only simulated data.",
                          .advanced = true},
                         &Settings::boundary,
                         {{Boundary::Open, {"open", "Open"}}, {Boundary::Periodic, {"periodic", "Periodic"}}}),
        flag({.name = "psf-as-is",
              .label = "Use the PSF as it is",
              .help = "Only scale the PSF to sum 1, and take its middle voxel as its centre. Otherwise it is centred "
                      "on its peak.",
              .advanced = true},
             &Settings::psf_as_is),
        device(
            {.name = "device",
             .label = "Device",
             .help = "Where to compute. Automatic takes the best graphics card that has the memory, or else the CPU."}),
        choice<std::optional<Engine>>(
            {.name = "engine",
             .label = "Engine",
             .help = "Which code computes; all give the same result. Naming one forbids falling back to another.",
             .advanced = true},
            &Settings::engine,
            {{std::nullopt, {"auto", "Automatic"}},
             {Engine::Fused, {engine_name(Engine::Fused), "Fused OpenCL kernels"}},
             {Engine::ClFft, {engine_name(Engine::ClFft), "clFFT"}},
             {Engine::Cpu, {engine_name(Engine::Cpu), "Native CPU"}}}),
    };
    for (const Setting& setting : declare_image_settings()) settings.emplace_back(setting).of_image = true;
    return settings;
}

}  // namespace

std::string Setting::expected() const {
    const std::string range =
        max >= 1e30 ? (min > 0 ? "above 0" : "of 0 or more") : fmt::format("from {} to {}", min, max);
    std::vector<std::string> values;
    values.reserve(choices.size());
    for (const Choice& option : choices) values.push_back(option.value);
    switch (type) {
        case Type::Flag:
            return "true or false";
        case Type::Integer:
            return "a whole number " + range;
        case Type::Number:
            return "a number " + range;
        case Type::NumberOrNone:
            return "none, or a number " + range;
        case Type::Choice:
            return fmt::format("one of {}", fmt::join(values, ", "));
        case Type::Lengths:
            return fmt::format("Z,Y,X in {}, each {}", unit, range);
        case Type::Region:
            return "none, or START:STOP for each of Z,Y,X, in voxels from 0 and without STOP, as in :,0:64,100:";
        case Type::List:
            return "all, or numbers from 1, as in 1,3-5";
        case Type::DeviceName:
            break;
    }
    return "auto, cpu, an id from 'parfocal devices', or part of a device's name";
}

void Setting::set(Settings& settings, std::string_view text) const {
    Settings changed = settings;
    if (!parse(changed, lower_case(trim(text)))) {
        const bool comma =
            (type == Type::Number || type == Type::NumberOrNone) && text.find(',') != std::string_view::npos;
        throw Error(Fault::Usage, fmt::format("'{}' is not a value for --{}.", text, name),
                    fmt::format("Give {}{}.", expected(), comma ? ", with a point as the decimal separator" : ""));
    }
    settings = std::move(changed);
}

const std::vector<Setting>& all_settings() {
    static const std::vector<Setting> settings = declare();
    return settings;
}

const Setting& find_setting(std::string_view name) {
    const auto setting = std::ranges::find(all_settings(), name, &Setting::name);
    if (setting == all_settings().end()) throw Error(Fault::Usage, fmt::format("There is no setting '{}'.", name));
    return *setting;
}

Settings with_image_settings(Settings settings, const Settings& image_settings) {
    for (const Setting& setting : all_settings()) {
        if (setting.of_image) setting.parse(settings, setting.format(image_settings));
    }
    return settings;
}

void validate(const Settings& settings) {
    Settings scratch;
    for (const Setting& setting : all_settings()) setting.set(scratch, setting.format(settings));
}

}  // namespace parfocal
