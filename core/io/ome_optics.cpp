#include "core/io/ome_optics.h"

#include <algorithm>
#include <map>

#include "core/image/text.h"
#include "core/io/units.h"

namespace parfocal {
namespace {

/// Writers put 0 or 1 for what they do not know.
std::optional<double> within(std::optional<double> value, double least, double most) {
    return value && *value >= least && *value <= most ? value : std::nullopt;
}

template <class T>
std::optional<T> look_up(const std::map<std::string_view, T>& table, const pugi::xml_attribute& key) {
    const auto found = table.find(key.value());
    return found == table.end() ? std::nullopt : std::optional(found->second);
}

/// The one that the settings name, or else the only one.
pugi::xml_node find_objective(const pugi::xml_node& root, const pugi::xml_node& settings) {
    std::vector<pugi::xml_node> all;
    for (const pugi::xml_node& instrument : children(root, "Instrument"))
        std::ranges::copy(children(instrument, "Objective"), std::back_inserter(all));
    if (settings)
        std::erase_if(all, [&](const pugi::xml_node& one) {
            return std::string_view(one.attribute("ID").value()) != settings.attribute("ID").value();
        });
    return all.size() == 1 ? all.front() : pugi::xml_node();
}

std::optional<double> wavelength_nm(const pugi::xml_node& channel, const std::string& name) {
    const std::optional<double> value = parse_number(channel.attribute(name).value());
    const std::optional<double> unit = micrometres_per(channel.attribute(name + "Unit").as_string("nm"));
    return value && unit ? within(*value * (*unit * 1000), 200, 2000) : std::nullopt;
}

}  // namespace

std::vector<pugi::xml_node> children(const pugi::xml_node& parent, std::string_view name) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node& child : parent.children()) {
        if (split(child.name(), ':').back() == name) found.push_back(child);
    }
    return found;
}

std::vector<Optics> read_ome_optics(const pugi::xml_node& pixels) {
    const std::map<std::string_view, double> media{
        {"Oil", 1.515}, {"Water", 1.333}, {"WaterDipping", 1.333}, {"Glycerol", 1.45}, {"Air", 1}};
    const std::map<std::string_view, Modality> modes{{"WideField", Modality::Widefield},
                                                     {"LaserScanningConfocalMicroscopy", Modality::Confocal},
                                                     {"SpinningDiskConfocal", Modality::SpinningDisk},
                                                     {"MultiPhotonMicroscopy", Modality::TwoPhoton},
                                                     {"SPIM", Modality::LightSheet}};
    const std::vector<pugi::xml_node> all_settings = children(pixels.parent(), "ObjectiveSettings");
    const pugi::xml_node settings = all_settings.empty() ? pugi::xml_node() : all_settings.front();
    const pugi::xml_node objective = find_objective(pixels.parent().parent(), settings);
    Optics lens{.numerical_aperture = within(parse_number(objective.attribute("LensNA").value()), 0.01, 1.8),
                .immersion_index = within(parse_number(settings.attribute("RefractiveIndex").value()), 1, 2)};
    for (const pugi::xml_attribute& medium : {settings.attribute("Medium"), objective.attribute("Immersion")}) {
        if (!lens.immersion_index) lens.immersion_index = look_up(media, medium);
    }
    std::vector<Optics> channels;
    for (const pugi::xml_node& channel : children(pixels, "Channel")) {
        Optics& optics = channels.emplace_back(lens);
        optics.modality = look_up(modes, channel.attribute("AcquisitionMode"));
        optics.emission_nm = wavelength_nm(channel, "EmissionWavelength");
        optics.excitation_nm = wavelength_nm(channel, "ExcitationWavelength");
    }
    return channels;
}

}  // namespace parfocal
