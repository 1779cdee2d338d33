#include "core/io/metadata/fiji_info.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/metadata/spellings.h"

namespace parfocal {
namespace {

using Texts = std::vector<std::string>;

class InfoText {
public:
    explicit InfoText(std::string_view text) {
        for (const std::string_view line : split(text, '\n')) {
            const std::size_t equals = line.find(" = ");
            if (equals == std::string_view::npos || entries_.size() > 100'000) continue;
            // Values that share a key are numbered, as in "Channel|Name #2", and listed in that order.
            std::string key;
            for (const std::string_view part : split(trim(line.substr(0, equals)), '|'))
                key += '|' + lower_case(trim(part.substr(0, part.rfind(" #"))));
            entries_.emplace_back(key, trim(line.substr(equals + 3)));
        }
    }

    /// Gives the values of the first of these endings that any key has.
    Texts all(std::initializer_list<std::string_view> endings) const {
        Texts values;
        for (const std::string_view ending : endings) {
            for (const auto& [key, value] : entries_) {
                if (key.ends_with(ending)) values.emplace_back(value);
            }
            if (!values.empty()) break;
        }
        return values;
    }

    /// The text may describe several series, so this gives nothing unless all values agree.
    std::string one(std::initializer_list<std::string_view> endings) const {
        const Texts values = all(endings);
        return !values.empty() && std::ranges::count(values, values.front()) == std::ssize(values) ? values.front()
                                                                                                   : "";
    }

private:
    std::vector<std::pair<std::string, std::string_view>> entries_;
};

Optics lens_in(const InfoText& text) {
    Optics lens{.numerical_aperture = parse_number(
                    text.one({"information|instrument|objective|lensna", "definition|numericalaperture",
                              "|dobjectivena", "numerical aperture", "objectivelens navalue", "objective lens na"})),
                .immersion_index = parse_number(
                    text.one({"information|image|refractiveindex", "image|objectivesettings|refractiveindex",
                              "definition|refractionindex", "|drefractindex1", "refractive index"}))};
    if (!(lens.immersion_index >= 1))
        lens.immersion_index = index_of_medium(text.one({"instrument|objective|immersion", "definition|immersion"}));
    complete_from_objective(lens, text.one({"instrument|objective|manufacturer|model", "definition|objectivename",
                                            "wsobjectivename", "objectivelens name", "objective lens name"}));
    const auto has = [&](std::string_view ending) { return !text.all({ending}).empty(); };
    if (has("atlcamerasettingdefinition|numericalaperture")) lens.modality = Modality::Widefield;
    if (has("atlconfocalsettingdefinition|numericalaperture") || has("objectivelens navalue") ||
        has("objective lens na"))
        lens.modality = Modality::Confocal;
    return lens;
}

/// Nikon lists all that applies, as in "Widefield Fluorescence, Laser Scan Confocal", with the most telling last.
void take_nikon_modality(Optics& optics, std::string_view list) {
    for (const std::string_view part : split(list, ',')) {
        const std::string name = lower_case(trim(part));
        const std::optional<Modality> kind = name.starts_with("laser scan") ? Modality::Confocal : modality_named(name);
        if (kind && optics.modality != Modality::Other) optics.modality = kind;
    }
}

struct OriginalChannel {
    std::string name;
    Optics optics;
};

std::vector<OriginalChannel> channels_in(const InfoText& text, Index count) {
    std::vector<OriginalChannel> channels(count, {"", lens_in(text)});
    // A list has no gaps for the channels that lack the value, so it counts only if its length tells which have it.
    const auto listed = [&](std::initializer_list<std::string_view> endings) {
        Texts values = text.all(endings);
        if (std::ssize(values) == count) return values;
        const auto scanned = [](const OriginalChannel& channel) { return is_scanned(channel.optics.modality); };
        Texts spread(count);
        if (std::ranges::count_if(channels, scanned) != std::ssize(values)) return spread;
        for (Index c = 0, taken = 0; c < count; ++c) spread[c] = scanned(channels[c]) ? values[taken++] : "";
        return spread;
    };
    const Texts modes = listed({"image|channel|acquisitionmode"}), lights = listed({"image|channel|illuminationtype"}),
                contrasts = listed({"image|channel|contrastmethod"}), nikon = listed({"|modality"});
    for (Index c = 0; c < count; ++c) {
        take_channel_kind(channels[c].optics, modes[c], lights[c], contrasts[c]);
        take_nikon_modality(channels[c].optics, nikon[c]);
    }
    Texts names = listed({"image|channel|name", "multiband|dyename"});
    // Nikon's list of names may begin with that of another part of the microscope.
    if (const Texts all = text.all({"|name"}); !nikon.front().empty() && std::ssize(all) >= count)
        names.assign(all.end() - count, all.end());
    const Texts emitted = listed({"image|channel|emissionwavelength"}),
                exciting = listed({"image|channel|excitationwavelength"}),
                pinholes = listed({"image|channel|pinholesizeairy"});
    for (Index c = 0; c < count; ++c) {
        const auto or_olympus = [&](const std::string& value, std::string_view key) {
            return !value.empty() ? value : text.one({fmt::format("[channel {} parameters] {}", c + 1, key)});
        };
        Optics& optics = channels[c].optics;
        channels[c].name = or_olympus(names[c], "dyename");
        optics.emission_nm = parse_number(or_olympus(emitted[c], "emissionwavelength"));
        optics.excitation_nm = parse_number(or_olympus(exciting[c], "excitationwavelength"));
        if (has_pinhole(optics.modality)) optics.pinhole_au = parse_number(pinholes[c]);
    }
    return channels;
}

}  // namespace

void describe_from_fiji_info(std::string_view text, const std::vector<std::string>& labels, ImageInfo& info) {
    const InfoText entries(text);
    const Index count = parse_integer(entries.one({"|sizec"})).value_or(0);
    if (count < 1 || count > 100) return;
    const std::vector<OriginalChannel> original = channels_in(entries, count);
    const bool named = !info.channel_names.empty();
    info.channel_names.resize(info.channels);
    for (Index c = 0; c < info.channels; ++c) {
        const bool labelled = c < std::ssize(labels) && labels[c].starts_with("c:");
        const Index source = labelled ? parse_integer(labels[c].substr(2, labels[c].find('/') - 2)).value_or(0) - 1
                             : count == 1 || count == info.channels ? std::min(c, count - 1)
                                                                    : -1;
        const bool known = source >= 0 && source < count && (labelled || count == info.channels);
        info.optics.push_back(known ? original[source].optics : lens_in(entries));
        if (known && !named) info.channel_names[c] = original[source].name;
    }
}

}  // namespace parfocal
