#include "core/settings/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "core/base/text.h"
#include "core/io/axes.h"
#include "core/io/metadata/annotation.h"
#include "core/settings/names.h"

namespace parfocal {
namespace {

using Type = Option::Type;

// These pairs take each type of member to text and back. The text has passed Option::accepts().
std::string to_text(bool value) { return value ? "true" : "false"; }
void from_text(std::string_view text, bool& value) { value = text == "true"; }

std::string to_text(double value) { return fmt::format("{}", value); }
void from_text(std::string_view text, double& value) { value = parse_number(text).value(); }

std::string to_text(Index value) { return std::to_string(value); }
void from_text(std::string_view text, Index& value) { value = static_cast<Index>(parse_number(text).value()); }

std::string to_text(std::uint64_t bytes) { return bytes_argument(bytes); }
void from_text(std::string_view text, std::uint64_t& bytes) { bytes = parse_bytes(text).value(); }

std::string to_text(const std::vector<double>& values) {
    std::vector<std::string> parts(values.size());
    std::ranges::transform(values, parts.begin(), [](double value) { return value > 0 ? to_text(value) : "auto"; });
    return values.empty() ? "auto" : fmt::format("{}", fmt::join(parts, ","));
}
void from_text(std::string_view text, std::vector<double>& values) {
    values.clear();
    for (const std::string_view part : split(text, ',')) values.push_back(parse_number(part).value_or(0));
    if (std::ranges::max(values) == 0) values.clear();
}

std::string to_text(const VoxelSize& size) {
    const auto text = [&](int axis) { return size[axis] ? to_text(*size[axis]) : ""; };
    return fmt::format("{},{},{}", text(kAxisZ), text(kAxisY), text(kAxisX));
}
void from_text(std::string_view text, VoxelSize& size) {
    for (int axis = 0; axis < 3; ++axis) size[axis] = parse_number(split(text, ',').at(axis));
}

template <class T>
std::string to_text(const std::optional<T>& value) {
    return value ? to_text(*value) : "auto";
}
template <class T>
void from_text(std::string_view text, std::optional<T>& value) {
    text == "auto" ? value.reset() : from_text(text, value.emplace());
}

template <class T>
Setting bound(Option option, T Settings::* member) {
    Setting setting{std::move(option)};
    setting.format = [member](const Settings& settings) { return to_text(settings.*member); };
    setting.parse = [member](Settings& settings, std::string_view text) {
        from_text(text, settings.*member);
        return true;
    };
    return setting;
}

/// Lets an optional number also be given as the option's word, which stands for `meaning`.
Setting with_word(Option option, std::optional<double> Settings::* member, double meaning) {
    Setting setting{std::move(option)};
    setting.automatic = true;
    setting.format = [=, word = setting.word](const Settings& settings) {
        return settings.*member == meaning ? word : to_text(settings.*member);
    };
    setting.parse = [=, word = setting.word](Settings& settings, std::string_view text) {
        text == word ? void(settings.*member = meaning) : from_text(text, settings.*member);
        return true;
    };
    return setting;
}

/// Lets the option's word stand for "auto".
Setting with_word_for_auto(Setting setting) {
    setting.parse = [word = setting.word, parse = setting.parse](Settings& settings, std::string_view text) {
        return parse(settings, text == word ? "auto" : text);
    };
    return setting;
}

/// Lets a setting take a value for each channel.
Setting for_each_channel(Setting setting) {
    setting.per_channel = true;
    setting.format = [name = setting.name, one = setting.format](const Settings& settings) {
        const auto list = settings.by_channel.find(name);
        return list == settings.by_channel.end() ? one(settings) : fmt::format("{}", fmt::join(list->second, ","));
    };
    setting.parse = [name = setting.name, one = setting.parse](Settings& settings, std::string_view text) {
        std::vector<std::string> values;
        for (const std::string_view value : split(text, ',')) values.emplace_back(trim(value));
        settings.by_channel.erase(name);
        if (values.size() > 1) settings.by_channel[name] = values;
        return one(settings, values.front());
    };
    return setting;
}

/// The range of an optical value is the same as for one that is read from a file.
Option optical(Option option) {
    std::tie(option.min, option.max) = optics_range(option.key());
    return option;
}

Option wavelengths(Option option) {
    option.type = Type::Numbers;
    option.unit = "nm";
    option.example = "520,610";
    option.most_count = SIZE_MAX;
    return optical(option);
}

template <class T>
Setting choice(Option declared, T Settings::* member, const std::vector<std::pair<T, Option::Choice>>& options) {
    Setting setting{std::move(declared)};
    setting.type = Type::Choice;
    for (const auto& option : options) setting.choices.push_back(option.second);
    setting.format = [member, options](const Settings& settings) {
        const auto option =
            std::ranges::find_if(options, [&](const auto& each) { return each.first == settings.*member; });
        return option != options.end() ? option->second.value : "";
    };
    setting.parse = [member, options, option = Option(setting)](Settings& settings, std::string_view text) {
        settings.*member = options.at(option.choice(text)).first;
        return true;
    };
    return setting;
}

/// Binds a choice that is declared elsewhere. The `values` are in the order of its choices.
template <class T>
Setting choice_of(Option declared, T Settings::* member, const std::vector<T>& values) {
    std::vector<std::pair<T, Option::Choice>> options;
    for (const Option::Choice& one : std::exchange(declared.choices, {}))
        options.emplace_back(values.at(options.size()), one);
    return choice(declared, member, options);
}

std::optional<std::string> parse_devices(std::string_view text) {
    const bool gap = std::ranges::any_of(split(text, ','), [](std::string_view name) { return trim(name).empty(); });
    return gap ? std::nullopt : std::optional<std::string>(text);
}

/// Binds a member whose type has its own way to and from text.
template <class T>
Setting structured(Option option, T Settings::* member, std::string (*format)(const T&),
                   std::optional<T> (*parse)(std::string_view)) {
    Setting setting{std::move(option)};
    setting.format = [=](const Settings& settings) { return format(settings.*member); };
    setting.parse = [=](Settings& settings, std::string_view text) {
        const std::optional<T> value = parse(text);
        settings.*member = value.value_or(T());
        return value.has_value();
    };
    return setting;
}

std::vector<Setting> declare_image_settings() {
    const FilterKind& deskew = find_filter(kDeskew);
    const std::string picks = "all, or numbers from 1, as in 1,3-5";
    return {
        bound({.name = "voxel-size",
               .label = "Voxel size",
               .help = "Replaces the size in the file, along Z, Y and X. A size that is left empty stays as the "
                       "file has it.",
               .unit = "µm",
               .type = Type::Lengths,
               .min = 1e-4,
               .max = 1e4,
               .least_count = 3,
               .most_count = 3},
              &Settings::voxel_size),
        structured(
            {.name = "crop",
             .label = "Crop",
             .help = "Work only on this box, which is faster and takes less memory.",
             .type = Type::Text,
             .grammar = "none, or START:STOP for each of Z,Y,X, in voxels from 0 and without STOP, as in :,0:64,100:"},
            &Settings::crop, format_crop, parse_crop),
        structured({.name = "channels",
                    .label = "Channels",
                    .help = "The channels to work on.",
                    .type = Type::Text,
                    .grammar = picks},
                   &Settings::channels, format_picks, parse_picks),
        structured({.name = "times",
                    .label = "Time points",
                    .help = "The time points to work on.",
                    .type = Type::Text,
                    .grammar = picks},
                   &Settings::times, format_picks, parse_picks),
        with_word_for_auto(bound({.name = "series",
                                  .label = "Series",
                                  .help = "Which of the images in a file to take, counted from 0. Without it, all are "
                                          "taken where results go to files.",
                                  .word = "all",
                                  .max = 100000,
                                  .whole = true},
                                 &Settings::series)),
        structured(
            {.name = "axes",
             .label = "Axes",
             .help = "What the file's axes really are, where it has them wrong.",
             .type = Type::Text,
             .grammar =
                 "auto; or T, C and Z in the order that renames the file's, as in ZCT to swap Z and T; or its planes "
                 "dealt out with the slowest axis first and sizes for all but one, as in ZC2 for two channels in turn"},
            &Settings::axes, format_axes, parse_axes),
        with_word(deskew.option("skew-deg"), &Settings::skew_deg, kNotSkewed),
        choice_of<std::optional<int>>(deskew.option("skew-axis"), &Settings::skew_axis, {std::nullopt, kAxisX, kAxisY}),
        choice_of<ResultGeometry>(deskew.option("geometry"), &Settings::geometry,
                                  {ResultGeometry::Deskewed, ResultGeometry::Coverslip, ResultGeometry::Skewed}),
    };
}

std::vector<Setting> declare_optics() {
    std::vector<std::pair<std::optional<Modality>, Option::Choice>> modalities{{std::nullopt, {"auto", "Automatic"}}};
    for (const char* label : {"Widefield", "Confocal", "Spinning disk", "Two-photon", "Light sheet",
                              "Airyscan, reassigned", "Another kind"})
        modalities.push_back(
            {static_cast<Modality>(modalities.size() - 1), {kModalityNames.at(modalities.size() - 1), label}});
    return {
        choice({.name = "modality",
                .label = "Microscope",
                .help = "The kind of microscope. Auto takes it from the file, from a pinhole or a laser, or from the "
                        "data, and asks if none of these tells. Another kind, such as STED, needs a PSF file."},
               &Settings::modality, modalities),
        bound(optical({.name = "na",
                       .label = "NA",
                       .help = "The numerical aperture, which is written on the objective after its magnification.",
                       .step = 0.05}),
              &Settings::na),
        bound(optical({.name = "immersion-index",
                       .label = "Immersion",
                       .help = "The refractive index between the objective and the coverslip: a number, or air, water, "
                               "silicone, glycerol or oil.",
                       .step = 0.01}),
              &Settings::immersion_index),
        bound(wavelengths({.name = "emission-nm",
                           .label = "Emission",
                           .help = "The dye's wavelength, or its name, such as DAPI, GFP or mCherry. One for all "
                                   "channels, or one for each. In a list, auto leaves a channel to the file."}),
              &Settings::emission_nm),
        bound(wavelengths({.name = "excitation-nm",
                           .label = "Excitation",
                           .help = "The laser's wavelength, or the dye's name for its usual laser. One for all "
                                   "channels, or one for each."}),
              &Settings::excitation_nm),
        bound(optical({.name = "pinhole-au",
                       .label = "Pinhole",
                       .help = "Its diameter in Airy units. It is fitted if it is not given.",
                       .unit = "AU",
                       .step = 0.1}),
              &Settings::pinhole_au),
        bound(optical({.name = "sheet-um",
                       .label = "Light sheet",
                       .help = "The sheet's thickness at half its brightness. It is fitted if it is not given.",
                       .unit = "µm",
                       .step = 0.5}),
              &Settings::sheet_um),
        bound(optical({.name = "sample-index",
                       .label = "Sample index",
                       .help = "The refractive index of the specimen or its mountant, or a name such as water or "
                               "Vectashield. If it is not "
                               "given, the fit of the PSF finds the mismatch.",
                       .step = 0.01}),
              &Settings::sample_index),
        bound(optical({.name = "depth-um",
                       .label = "Depth",
                       .help = "How far the middle of the stack lies from the coverslip. It matters if the two "
                               "indices differ, and is fitted if it is not given.",
                       .unit = "µm"}),
              &Settings::depth_um),
        choice<ZDirection>({.name = "z-direction",
                            .label = "Z direction",
                            .help = "Up means that the first plane is the one nearest the coverslip. Auto leaves that "
                                    "to the fit of the PSF, and is up without a fit."},
                           &Settings::z_direction,
                           {{ZDirection::Auto, {"auto", "Automatic"}},
                            {ZDirection::Up, {"up", "Up from the coverslip"}},
                            {ZDirection::Down, {"down", "Down to the coverslip"}}}),
        bound({.name = "depth-psfs",
               .label = "PSFs in depth",
               .help = "For a thick specimen whose index differs from the immersion's: this many PSFs from the first "
                       "plane to the last. 0 takes as many as the sample index calls for.",
               .max = 16,
               .whole = true},
              &Settings::depth_psfs),
        choice<std::optional<bool>>(
            {.name = "fit-psf",
             .label = "Fit the PSF",
             .help =
                 "Finds the index mismatch, the effective NA, astigmatism and coma. Auto fits a modelled PSF to the "
                 "specimen. Yes also fits the model to the bead in a PSF file, and uses it in the file's place."},
            &Settings::fit_psf, {{std::nullopt, {"auto", "Automatic"}}, {true, {"yes", "Yes"}}, {false, {"no", "No"}}}),
    };
}

std::vector<Setting> declare_solving() {
    return {
        choice<Method>({.name = "method",
                        .label = "Method",
                        .help = "All are Richardson-Lucy. Accelerated needs far fewer iterations than plain. "
                                "Wiener-Butterworth needs only a few, and is less exact."},
                       &Settings::method,
                       {{Method::Accelerated, {"accelerated", "Accelerated"}},
                        {Method::RichardsonLucy, {"rl", "Plain Richardson-Lucy"}},
                        {Method::WienerButterworth, {"wiener-butterworth", "Wiener-Butterworth"}}}),
        for_each_channel(bound(
            {.name = "iterations",
             .label = "Iterations",
             .help = "Auto runs until the smoothed result has settled. A count turns the automatic smoothing off, so "
                     "that more iterations sharpen more, until they amplify noise.",
             .min = 1,
             .max = 100000,
             .step = 5,
             .whole = true},
            &Settings::iterations)),
        for_each_channel(
            bound({.name = "sharpness",
                   .label = "Sharpness",
                   .help = "Moves the automatic smoothing: each step up halves its weight, for a sharper and noisier "
                           "result, and each step down doubles it.",
                   .min = -4,
                   .max = 4,
                   .step = 0.5},
                  &Settings::sharpness)),
        for_each_channel(bound(
            {.name = "smoothing",
             .label = "Smoothing",
             .help = "The weight of the prior that keeps noise down. 0 is off, and 0.01 suits a well-exposed image. "
                     "Auto chooses it in a trial, and is off if a count or total variation is given.",
             .advanced = true,
             .max = 100,
             .step = 0.005},
            &Settings::smoothing)),
        bound({.name = "same-smoothing",
               .label = "Same smoothing for all",
               .help = "Give all channels, time points and files of a batch the same weight and count, so that their "
                       "peaks can be compared.",
               .type = Type::Flag},
              &Settings::same_smoothing),
        bound({.name = "tv",
               .label = "Total variation",
               .help = "A prior in place of the smoothing, which favours flat regions with sharp edges. 0 is off, and "
                       "0.002 is typical.",
               .advanced = true,
               .max = 1,
               .step = 0.001},
              &Settings::tv),
    };
}

std::vector<Setting> declare_measurement() {
    return {
        for_each_channel(with_word(
            {.name = "background",
             .label = "Background",
             .help = "Keep leaves all light in the result. A value is left out of it: that of a voxel where there is "
                     "no specimen, less the offset. Auto takes that value from the darkest regions.",
             .unit = "counts",
             .word = "keep",
             .max = 1e30,
             .step = 10},
            &Settings::background, kKeepBackground)),
        bound({.name = "check",
               .label = "Check the result",
               .help = "Also restore two halves of the photons, for a map of the noise in the result, the residual "
                       "and the resolution. Takes about twice as long.",
               .type = Type::Flag},
              &Settings::check),
        for_each_channel(
            bound({.name = "offset",
                   .label = "Camera offset",
                   .help = "The counts that the camera adds without any light, which are subtracted first. Auto finds "
                           "them from the noise, or is 0 if the background is given as a value.",
                   .unit = "counts",
                   .advanced = true,
                   .min = -1e30,
                   .max = 1e30,
                   .step = 10},
                  &Settings::offset)),
        for_each_channel(with_word(
            {.name = "saturation",
             .label = "Saturated from",
             .help = "Voxels at or above this value only tell that they are at least so bright. With a count as well, "
                     "they are taken as not measured. Auto finds the camera's ceiling.",
             .unit = "counts",
             .advanced = true,
             .word = "none",
             .min = 1e-30,
             .max = kNeverSaturated},
            &Settings::saturation, kNeverSaturated)),
        choice<std::optional<bool>>(
            {.name = "hot-pixels",
             .label = "Hot pixels",
             .help = "Single voxels that are too sharp to be light can be taken as not measured. Auto does so unless a "
                     "saturation is given.",
             .advanced = true},
            &Settings::hot_pixels,
            {{std::nullopt, {"auto", "Automatic"}}, {true, {"remove", "Remove"}}, {false, {"keep", "Keep"}}}),
        choice<ZCorrection>(
            {.name = "z-correction",
             .label = "Plane levels",
             .help =
                 "Auto rescales only planes that jump more than the PSF allows, unless a saturation is given. The last "
                 "two choices rescale every plane of a widefield stack, for the lamp's flicker or also for bleaching.",
             .advanced = true},
            &Settings::z_correction,
            {{ZCorrection::Auto, {"auto", "Automatic"}},
             {ZCorrection::None, {"none", "No"}},
             {ZCorrection::Flicker, {"flicker", "Flicker"}},
             {ZCorrection::Bleaching, {"bleaching", "Flicker and bleaching"}}}),
    };
}

std::vector<Setting> declare_others() {
    return {
        structured<std::vector<FilterStep>>(
            {.name = "before",
             .label = "Corrections",
             .help =
                 "Filters that correct the image first: flat-field, double-flat-field and shift. The offset and the "
                 "background are then those of the corrected image.",
             .type = Type::Steps,
             .advanced = true,
             .grammar =
                 R"(none, or filters as 'parfocal filter' takes them, with | between, as in "flat-field --flat flat.tif | shift --by 0,1.5,0")",
             .separator = " | "},
            &Settings::before, format_steps, [](std::string_view text) { return std::optional(parse_steps(text)); }),
        choice<SampleType>(
            {.name = "dtype",
             .label = "Save as",
             .help = "16 bits take half the space. All volumes then share one scale, unless that would round a dim "
                     "channel away. The record states it.",
             .advanced = true},
            &Settings::dtype,
            {{SampleType::Float32, {"float32", "32-bit float"}}, {SampleType::Uint16, {"uint16", "16-bit integer"}}}),
        choice<Boundary>({.name = "boundary",
                          .label = "Boundary",
                          .help = "Open lets the specimen go on past the edges of the image. Periodic joins opposite "
                                  "edges, which suits only simulated data.",
                          .advanced = true},
                         &Settings::boundary,
                         {{Boundary::Open, {"open", "Open"}}, {Boundary::Periodic, {"periodic", "Periodic"}}}),
        bound({.name = "psf-as-is",
               .label = "Use the PSF as it is",
               .help = "Only scale the PSF to sum 1, and take its middle voxel as its centre. Otherwise it is freed of "
                       "background, centred, resampled and trimmed. It implies a simple PSF.",
               .type = Type::Flag,
               .advanced = true},
              &Settings::psf_as_is),
        bound({.name = "simple-psf",
               .label = "Simple PSF",
               .help = "Use the PSF as one array that sums to 1, without a separate haze. A model then reaches only a "
                       "few micrometres, is not fitted unless you ask, and is widefield if nothing says otherwise.",
               .type = Type::Flag,
               .advanced = true},
              &Settings::simple_psf),
        choice<Chunking>(
            {.name = "chunking",
             .label = "Chunks",
             .help = "For a volume that does not fit the device. Exact gives the result of the whole. Blend "
                     "solves each chunk alone, which is much faster on a card and a little off. Automatic blends where "
                     "that saves much time, unless the iterations are given.",
             .advanced = true},
            &Settings::chunking,
            {{Chunking::Auto, {"auto", "Automatic"}},
             {Chunking::Exact, {"exact", "Exact"}},
             {Chunking::Blend, {"blend", "Blend"}}}),
    };
}

std::vector<Setting> declare_machine() {
    return {
        structured<std::string>(
            {.name = "device",
             .label = "Device",
             .help =
                 "Where to compute. Automatic takes the best graphics card, or else the CPU. Several share the work.",
             .type = Type::Text,
             .grammar = "auto, cpu, all, an id from 'parfocal devices', or part of a device's name; several with "
                        "commas between",
             .separator = ","},
            &Settings::device, [](const std::string& names) { return names; }, parse_devices),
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
        bound({.name = "memory",
               .label = "Device memory",
               .help = "The most that the buffers on each device may take. Larger volumes go in chunks.",
               .type = Type::Bytes,
               .advanced = true},
              &Settings::memory),
        bound(
            {.name = "host-memory",
             .label = "Host memory",
             .help = "The most of the computer's memory that a run may take; auto is three quarters. Larger volumes go "
                     "through scratch files.",
             .type = Type::Bytes,
             .advanced = true},
            &Settings::host_memory),
    };
}

std::vector<Setting> declare() {
    std::vector<Setting> settings = declare_solving();
    std::ranges::copy(declare_measurement(), std::back_inserter(settings));
    std::ranges::copy(declare_others(), std::back_inserter(settings));
    for (const Setting& setting : declare_machine()) settings.emplace_back(setting).of_machine = true;
    for (const Setting& setting : declare_optics()) settings.emplace_back(setting).of_optics = true;
    for (const Setting& setting : declare_image_settings()) settings.emplace_back(setting).of_image = true;
    for (Setting& setting : settings) {
        setting.usual = setting.format({});
        if (setting.usual == "auto" && setting.type != Type::Choice && setting.type != Type::Text)
            setting.automatic = true;
        if (setting.per_channel)
            setting.grammar = setting.expected() + "; or one for each channel, with commas between";
    }
    return settings;
}

}  // namespace

Settings Settings::for_channel(Index channel) const {
    Settings own = *this;
    for (const auto& [name, values] : by_channel) find_setting(name).parse(own, values.at(channel));
    return own;
}

std::vector<OtherPrior> Settings::other_priors() const {
    std::vector<OtherPrior> priors{{{kTotalVariation, tv},
                                    "total variation",
                                    "Dey et al.",
                                    "Dey N, Blanc-Féraud L, Zimmer C, et al. (2006). Microsc Res Tech 69, 260."}};
    std::erase_if(priors, [](const OtherPrior& other) { return other.prior.weight == 0; });
    return priors;
}

Prior Settings::prior() const {
    if (const std::vector<OtherPrior> others = other_priors(); !others.empty()) return others.front().prior;
    return smoothing > 0 || chooses_smoothing() ? Prior{kRoughness, smoothing.value_or(0)} : Prior();
}

bool Setting::read(Settings& settings, std::string_view text) const {
    // Steps hold the names of files.
    std::string plain = type == Type::Steps ? std::string(trim(text)) : lower_case(trim(text));
    if (!names_for(name).empty()) {
        std::vector<std::string> parts;
        for (const std::string_view part : split(plain, ',')) {
            const std::optional<double> value = value_named(name, trim(part));
            parts.push_back(value ? to_text(*value) : std::string(trim(part)));
        }
        plain = fmt::format("{}", fmt::join(parts, ","));
    }
    // A later value that begins as "05" does is the end of a number with a decimal comma.
    const auto fits = [&](std::string_view value) {
        const bool decimals = value.data() != plain.data() && value.size() > 1 && value[0] == '0' && value[1] != '.';
        return !decimals && accepts(trim(value));
    };
    return (per_channel || type == Type::Numbers ? std::ranges::all_of(split(plain, ','), fits) : accepts(plain)) &&
           parse(settings, plain);
}

void Setting::set(Settings& settings, std::string_view text) const {
    Settings changed = settings;
    if (!read(changed, text)) {
        const bool comma = type == Type::Number && !whole && text.find(',') != std::string_view::npos;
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
    if (setting != all_settings().end()) return *setting;
    std::vector<std::string> known(all_settings().size());
    std::ranges::transform(all_settings(), known.begin(), &Setting::name);
    throw Error(Fault::Usage, fmt::format("There is no setting '{}'.", name),
                fmt::format("The nearest is '{}'.", nearest_word(name, known)));
}

Settings with_group(Settings settings, bool Setting::* group, const Settings& other) {
    for (const Setting& setting : all_settings()) {
        if (setting.*group) setting.parse(settings, setting.format(other));
    }
    return settings;
}

const Setting* first_difference(const Settings& one, const Settings& other) {
    const auto found = std::ranges::find_if(all_settings(), [&](const Setting& setting) {
        return !setting.of_machine && setting.format(one) != setting.format(other);
    });
    return found == all_settings().end() ? nullptr : &*found;
}

void validate(const Settings& settings) {
    Settings scratch;
    for (const Setting& setting : all_settings()) setting.set(scratch, setting.format(settings));
}

}  // namespace parfocal
