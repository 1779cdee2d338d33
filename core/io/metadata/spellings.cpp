#include "core/io/metadata/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/base/text.h"
#include "core/io/bytes/read_errors.h"

namespace parfocal {
namespace {

constexpr std::string_view kDigits = "0123456789";

template <class T, std::size_t N>
std::optional<T> by_start(const std::array<std::pair<std::string_view, T>, N>& table, std::string_view word) {
    std::string plain = lower_case(word.substr(0, 100));
    std::erase_if(plain, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
    const auto found = std::ranges::find_if(table, [&](const auto& entry) { return plain.starts_with(entry.first); });
    return found != table.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

std::optional<Modality> modality_named(std::string_view name) {
    using enum Modality;
    // Huygens writes names such as IncohConfMicr and MPhotonConfMicr, where "Incoh" only says that it is fluorescence.
    if (lower_case(name).starts_with("incoh")) name.remove_prefix(5);
    constexpr auto kNames = std::to_array<std::pair<std::string_view, Modality>>({{"widefield", Widefield},
                                                                                  {"wf", Widefield},
                                                                                  {"laserscanning", Confocal},
                                                                                  {"conf", Confocal},
                                                                                  {"spinningdisk", SpinningDisk},
                                                                                  {"multiphoton", TwoPhoton},
                                                                                  {"mphoton", TwoPhoton},
                                                                                  {"twophoton", TwoPhoton},
                                                                                  {"spim", LightSheet},
                                                                                  {"lightsheet", LightSheet},
                                                                                  {"lattice", LightSheet},
                                                                                  {"sora", Other},
                                                                                  {"rescan", Other},
                                                                                  {"arr", Other},
                                                                                  {"structuredillumination", Other},
                                                                                  {"palm", Other},
                                                                                  {"storm", Other}});
    const std::string plain = lower_case(name);
    if (plain.find("nipkow") != std::string::npos) return SpinningDisk;
    return plain.find("4pi") != std::string::npos || plain.find("sted") != std::string::npos ? Other
                                                                                             : by_start(kNames, name);
}

void take_channel_kind(Optics& optics, std::string_view mode, std::string_view illumination,
                       std::string_view contrast) {
    if (const std::optional<Modality> named = modality_named(mode)) optics.modality = named;
    if (illumination == "NonLinear" || contrast == "MultiPhotonFluorescence") optics.modality = Modality::TwoPhoton;
    constexpr std::array kContrasts{"Brightfield", "Phase", "DIC", "HoffmanModulation", "PolarizedLight", "Darkfield"};
    optics.transmitted =
        !contrast.ends_with("Fluorescence") &&
        (illumination == "Transmitted" || mode == "BrightField" || std::ranges::count(kContrasts, contrast) > 0);
}

std::optional<double> index_of_medium(std::string_view medium) {
    constexpr std::array<std::pair<std::string_view, double>, 6> kMedia{
        {{"oil", 1.515}, {"water", 1.333}, {"glyc", 1.45}, {"sil", 1.406}, {"air", 1}, {"dry", 1}}};
    return by_start(kMedia, medium == "W" || medium == "WI" ? "water" : medium == "O" ? "oil" : medium);
}

void complete_from_objective(Optics& optics, std::string_view name) {
    name = name.substr(0, 200);
    std::size_t times = 0;
    do {
        times = name.find_first_of("xX", times + 1);
    } while (times != std::string_view::npos && kDigits.find(name[times - 1]) == std::string_view::npos);
    if (times == std::string_view::npos) return;
    const std::vector<double> before = numbers_in(name.substr(0, times));
    if (!(optics.magnification > 0) && !before.empty()) optics.magnification = before.back();
    // The aperture is the first number with a decimal point, which "Ph1" lacks.
    std::size_t point = name.find('.', times);
    while (point != std::string_view::npos && name.find_first_of(kDigits, point) != point + 1)
        point = name.find('.', point + 1);
    if (!(optics.numerical_aperture > 0) && point != std::string_view::npos) {
        const std::vector<double> after = numbers_in(name.substr(name.find_last_not_of(kDigits, point - 1) + 1));
        if (!after.empty()) optics.numerical_aperture = after.front();
    }
    // Olympus joins the medium to the magnification, as in "60XO" and "60XW".
    std::vector<std::string_view> words = split(name, ' ');
    words.push_back(split(name.substr(times + 1), ' ').front());
    for (const std::string_view word : words) {
        if (const std::optional<double> index = index_of_medium(word); index && !(optics.immersion_index > 1))
            optics.immersion_index = index;
    }
}

std::vector<double> numbers_in(std::string_view text) {
    std::vector<double> numbers;
    for (std::size_t at = 0; numbers.size() < 16 && (at = text.find_first_of(kDigits, at)) != std::string_view::npos;) {
        const std::size_t end = std::min(text.find_first_not_of(".0123456789", at), text.size());
        if (const std::optional<double> number = parse_number(text.substr(at, end - at))) numbers.push_back(*number);
        at = end;
    }
    return numbers;
}

std::optional<double> wavelength_in(std::string_view text) {
    const std::vector<double> numbers = numbers_in(text);
    if (numbers.empty()) return std::nullopt;
    // "525/50" is a middle and a width.
    return numbers.size() == 2 && numbers[1] > numbers[0] ? (numbers[0] + numbers[1]) / 2 : numbers[0];
}

Colour colour_named(std::string_view name) {
    if (name.starts_with('#')) name.remove_prefix(1);
    std::uint32_t value = 0;
    const char* first = name.data();
    const char* end = first + name.size();
    if ((name.size() == 6 || name.size() == 8) && std::from_chars(first, end, value, 16).ptr == end)
        return value & 0xFFFFFF;
    constexpr std::array<std::pair<std::string_view, std::uint32_t>, 8> kNames{{{"red", 0xFF0000},
                                                                                {"green", 0x00FF00},
                                                                                {"blue", 0x0000FF},
                                                                                {"cyan", 0x00FFFF},
                                                                                {"magenta", 0xFF00FF},
                                                                                {"yellow", 0xFFFF00},
                                                                                {"gray", 0xFFFFFF},
                                                                                {"grey", 0xFFFFFF}}};
    return by_start(kNames, name);
}

void split_into_primaries(ImageInfo& info, Index samples) {
    if (samples == 1) return;
    const Index wholes = std::exchange(info.channels, std::min(info.channels, kMostChannels + 1) * samples);
    if (info.channels > kMostChannels) return;
    const auto spread = [&]<class T>(std::vector<T>& values) {
        if (std::ssize(values) != wholes) return;
        std::vector<T> all;
        for (const T& value : values) all.insert(all.end(), samples, value);
        values = std::move(all);
    };
    spread(info.channel_names);
    spread(info.optics);
    if ((samples != 3 && samples != 4) || std::ssize(info.colours) == info.channels) return;
    info.colours.assign(info.channels, {});
    for (Index c = 0; c < info.channels; ++c) {
        if (c % samples < 3) info.colours[c] = kPrimaries.at(c % samples);
    }
}

Warning already_processed(const std::string& file, std::string_view how) {
    return {"already-processed",
            fmt::format("{} says that it is {}. The optics that it states no longer describe its blur, "
                        "so use the raw data if you have them.",
                        file, how)};
}

std::optional<double> micrometres_per(std::string_view unit) {
    // Micro may be the micro sign or the Greek mu, in UTF-8 or as ImageJ escapes them, or the sign in Latin-1.
    constexpr std::array<std::pair<std::string_view, double>, 30> kUnits{
        {{"um", 1},           {"\xC2\xB5m", 1},    {"\xCE\xBCm", 1},    {"\xB5m", 1},        {"\\u00b5m", 1},
         {"\\u03bcm", 1},     {"micron", 1},       {"micrometer", 1},   {"micrometre", 1},   {"nm", 1e-3},
         {"nanometer", 1e-3}, {"nanometre", 1e-3}, {"mm", 1e3},         {"millimeter", 1e3}, {"millimetre", 1e3},
         {"cm", 1e4},         {"centimeter", 1e4}, {"centimetre", 1e4}, {"m", 1e6},          {"meter", 1e6},
         {"metre", 1e6},      {"inch", 25400},     {"inches", 25400},   {"in", 25400},       {"\xC3\x85", 1e-4},
         {"\\u00c5", 1e-4},   {"angstrom", 1e-4},  {"pm", 1e-6},        {"picometer", 1e-6}, {"\xE2\x84\xAB", 1e-4}}};
    const std::string name = lower_case(trim(unit));
    for (const auto& [known, micrometres] : kUnits) {
        if (name == known || (known.size() > 4 && name == std::string(known) + "s")) return micrometres;
    }
    return std::nullopt;
}

std::optional<double> voxel_length(std::optional<double> value, std::string_view unit) {
    const std::optional<double> factor = micrometres_per(unit);
    if (!value || !factor) return std::nullopt;
    const double length = *value * *factor;
    // Dots per inch are a print resolution, unless they are far finer than any printer's.
    const double largest = *factor == 25400 ? 5 : 1e6;
    for (const double dots : {72, 96, 150, 200, 300, 600}) {
        if (*factor == 1e4 && std::abs(25400 / dots / length - 1) < 0.002) return std::nullopt;
    }
    return length > 1e-7 && length < largest ? std::optional(length) : std::nullopt;
}

std::optional<double> frame_seconds(const Calibration& calibration) {
    constexpr std::array<std::pair<std::string_view, double>, 15> kUnits{{{"", 1},
                                                                          {"s", 1},
                                                                          {"sec", 1},
                                                                          {"second", 1},
                                                                          {"ms", 1e-3},
                                                                          {"msec", 1e-3},
                                                                          {"millisecond", 1e-3},
                                                                          {"us", 1e-6},
                                                                          {"\xC2\xB5s", 1e-6},
                                                                          {"microsecond", 1e-6},
                                                                          {"min", 60},
                                                                          {"minute", 60},
                                                                          {"h", 3600},
                                                                          {"hr", 3600},
                                                                          {"hour", 3600}}};
    const std::string name = lower_case(trim(calibration.time_unit));
    for (const auto& [known, seconds] : kUnits) {
        if (calibration.frame_interval > 0 && (name == known || (known.size() > 2 && name == std::string(known) + "s")))
            return *calibration.frame_interval * seconds;
    }
    return std::nullopt;
}

}  // namespace parfocal
