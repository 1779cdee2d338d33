#include "core/io/metadata/channel_names.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/base/text.h"
#include "core/io/metadata/spellings.h"

namespace parfocal {
namespace {

/// The wavelengths, in nm, of the usual laser for a dye and of the middle of the light that is collected from it.
struct Dye {
    std::string_view name;
    double excitation, emission;
};

/// A name that holds another comes before that one.
constexpr auto kDyes = std::to_array<Dye>(
    {{"dapi", 405, 460},     {"hoechst", 405, 460},     {"bfp", 405, 455},       {"cfp", 440, 480},
     {"cerulean", 440, 480}, {"turquoise", 440, 480},   {"gfp", 488, 515},       {"fitc", 488, 520},
     {"cy2", 488, 510},      {"fluorescein", 488, 520}, {"gcamp", 488, 515},     {"neongreen", 488, 520},
     {"staygold", 488, 510}, {"yfp", 514, 535},         {"venus", 514, 535},     {"citrine", 514, 535},
     {"cy35", 561, 600},     {"cy3", 561, 575},         {"tritc", 561, 580},     {"rhodamine", 561, 580},
     {"tmr", 561, 580},      {"tomato", 561, 585},      {"dsred", 561, 590},     {"irfp", 640, 700},
     {"rfp", 561, 600},      {"scarlet", 561, 600},     {"ruby", 561, 600},      {"cherry", 561, 615},
     {"texasred", 561, 615}, {"txred", 561, 615},       {"propidium", 561, 620}, {"mkate", 561, 635},
     {"cy55", 640, 700},     {"cy5", 640, 670},         {"draq5", 640, 695},     {"topro", 640, 665},
     {"cy7", 730, 775}});

/// Many dyes are named after the laser that excites them, as Alexa Fluor 488 is, and so are many channels.
constexpr auto kLaserLines = std::to_array<std::pair<double, double>>(
    {{350, 445}, {405, 450}, {440, 480}, {445, 480}, {458, 485}, {488, 520}, {491, 520},
     {514, 540}, {532, 560}, {543, 575}, {546, 575}, {555, 575}, {561, 595}, {568, 605},
     {594, 620}, {633, 660}, {637, 670}, {638, 670}, {640, 670}, {642, 670}, {647, 670}});

constexpr std::string_view kSmallLetters = "abcdefghijklmnopqrstuvwxyz";

std::vector<std::string> words_of(std::string name) {
    std::ranges::replace_if(
        name, [](char letter) { return std::string_view("-_./").find(letter) != std::string_view::npos; }, ' ');
    std::vector<std::string> words;
    for (const std::string_view word : split(name, ' ')) {
        if (!word.empty()) words.emplace_back(word);
    }
    return words;
}

std::optional<Dye> dye_named(const std::string& channel) {
    const std::vector<std::string> words = words_of(channel);
    // An antibody against a fluorescent protein carries a dye of its own.
    const auto is_antibody = [](const std::string& word) {
        return word.starts_with("anti") || word.ends_with("booster") || word == "nanobody";
    };
    if (std::ranges::any_of(words, is_antibody)) return std::nullopt;
    // Words are joined only where they make a dye's name, as "Texas Red" does and "Golgi-RFP" does not.
    std::string name;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const auto is_joined = [&](const Dye& dye) {
            return dye.name.size() > words[i - 1].size() && (words[i - 1] + words[i]).starts_with(dye.name);
        };
        name += (i > 0 && std::ranges::any_of(kDyes, is_joined) ? "" : " ") + words[i];
    }
    // "DAPI/FITC/TRITC" is the name of a filter cube, and does not tell which of them this channel is.
    std::optional<Dye> found;
    for (const Dye& dye : kDyes) {
        const std::size_t at = name.find(dye.name);
        if (at == std::string::npos) continue;
        if (found && std::abs(found->emission - dye.emission) > 30) return std::nullopt;
        name.replace(at, dye.name.size(), " ");
        found = found.value_or(dye);
    }
    return found;
}

std::optional<Dye> laser_named(std::string_view name) {
    std::optional<Dye> found;
    for (const double number : numbers_in(name)) {
        const auto* line = std::ranges::find(kLaserLines, number, &std::pair<double, double>::first);
        if (line == kLaserLines.end()) continue;
        if (found && found->excitation != number) return std::nullopt;
        found = Dye{{}, line->first, line->second};
    }
    return found;
}

/// Every word must be one of transmitted light, so that "S phase marker" is not.
bool names_transmitted_light(std::string_view name) {
    const std::set<std::string_view> telling{"dic",         "bf",           "brightfield", "bright", "trans",
                                             "transmitted", "transmission", "tl",          "td",     "tld",
                                             "chd",         "esid",         "tpmt",        "phase"},
        others{"field", "light", "contrast", "t", "pmt", "ph", "ch", "led", "x", "laser"};
    bool told = name.starts_with("t pmt") || name.starts_with("t-pmt");
    for (std::size_t at = 0; (at = name.find_first_of(kSmallLetters, at)) != std::string_view::npos;) {
        const std::string_view word = name.substr(at, name.find_first_not_of(kSmallLetters, at) - at);
        if (!telling.contains(word) && !others.contains(word)) return false;
        told = told || telling.contains(word);
        at += word.size();
    }
    return told;
}

}  // namespace

void complete_from_channel_name(Optics& optics, std::string_view name) {
    const std::string plain = lower_case(name.substr(0, 100));
    std::optional<Dye> dye = dye_named(plain);
    // Some programs call every channel bright-field unless they are told otherwise.
    optics.transmitted = !dye && (optics.transmitted || (!optics.emission_nm && names_transmitted_light(plain)));
    const std::optional<Dye> laser = laser_named(plain);
    // A laser that cannot excite the dye shows that the name means something else.
    if (dye && laser && std::abs(laser->excitation - dye->excitation) > 75) return;
    // So does a stated wavelength that is not the dye's.
    if (dye && optics.emission_nm > 0 && std::abs(*optics.emission_nm - dye->emission) > 50) dye.reset();
    if (!dye) dye = laser;
    if (!dye || optics.transmitted) return;
    if (!optics.emission_nm) optics.emission_nm = dye->emission;
    // Elsewhere a laser's wavelength would be taken as a sign of a scanner, and that of two photons is not the dye's.
    if (!optics.excitation_nm && is_scanned(optics.modality) && optics.modality != Modality::TwoPhoton &&
        dye->excitation < optics.emission_nm)
        optics.excitation_nm = dye->excitation;
}

}  // namespace parfocal
