#include "core/settings/names.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/io/metadata/channel_names.h"

namespace parfocal {
namespace {

struct Medium {
    std::string_view name;
    double index;
    bool immerses, mounts;
};

/// The index of a mountant that sets is that which its maker states for when it has cured.
constexpr auto kMedia = std::to_array<Medium>({{"Air", 1, true, false},
                                               {"Water", 1.333, true, true},
                                               {"Silicone", 1.406, true, false},
                                               {"Glycerol", 1.45, true, true},
                                               {"Oil", 1.515, true, false},
                                               {"Cells", 1.38, false, true},
                                               {"Fluoromount-G", 1.4, false, true},
                                               {"Vectashield", 1.45, false, true},
                                               {"ProLong Gold", 1.47, false, true},
                                               {"ProLong Glass", 1.52, false, true}});

bool is_wavelength(std::string_view setting) { return setting == "emission-nm" || setting == "excitation-nm"; }

bool suits(const Medium& medium, std::string_view setting) {
    return setting == "immersion-index" ? medium.immerses : setting == "sample-index" && medium.mounts;
}

}  // namespace

std::vector<std::string> names_for(std::string_view setting) {
    if (is_wavelength(setting))
        return {"DAPI",      "CFP",     "GFP",       "Alexa 488", "YFP", "Cy3",
                "Alexa 568", "mCherry", "Alexa 594", "Alexa 647", "Cy7"};
    std::vector<std::string> names;
    for (const Medium& medium : kMedia) {
        if (suits(medium, setting)) names.emplace_back(medium.name);
    }
    return names;
}

std::optional<double> value_named(std::string_view setting, std::string_view name) {
    if (is_wavelength(setting)) {
        Optics dye{.modality = Modality::Confocal};
        // "488 nm" is a mistyped number, and must not pass for the dye that such a laser excites.
        if (!name.empty() && lower_case(name).front() >= 'a' && lower_case(name).front() <= 'z')
            complete_from_channel_name(dye, name);
        return setting == "emission-nm" ? dye.emission_nm : dye.excitation_nm;
    }
    const auto* medium = std::ranges::find_if(
        kMedia, [&](const Medium& each) { return suits(each, setting) && lower_case(each.name) == lower_case(name); });
    return medium != kMedia.end() ? std::optional(medium->index) : std::nullopt;
}

}  // namespace parfocal
