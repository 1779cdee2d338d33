#include "core/io/optics_json.h"

namespace parfocal {
namespace {

struct OpticsKey {
    const char* name;
    std::optional<double> Optics::* member;
    double least, most;
};

constexpr std::array<OpticsKey, 10> kOpticsKeys{{{"na", &Optics::numerical_aperture, 0.01, 1.8},
                                                 {"immersion_index", &Optics::immersion_index, 1, 2},
                                                 {"sample_index", &Optics::sample_index, 1, 2},
                                                 {"emission_nm", &Optics::emission_nm, 200, 2000},
                                                 {"excitation_nm", &Optics::excitation_nm, 200, 2000},
                                                 {"pinhole_au", &Optics::pinhole_au, 0.01, 20},
                                                 {"sheet_um", &Optics::sheet_um, 0.1, 100},
                                                 {"depth_um", &Optics::depth_um, 0, 1000},
                                                 {"magnification", &Optics::magnification, 0.1, 1000},
                                                 {"pinhole_um", &Optics::pinhole_um, 1, 5000}}};

}  // namespace

nlohmann::ordered_json json_of(const Optics& optics) {
    using Json = nlohmann::ordered_json;
    Json json{
        {"modality", optics.modality ? Json(kModalityNames.at(static_cast<std::size_t>(*optics.modality))) : Json()}};
    for (const OpticsKey& key : kOpticsKeys) json[key.name] = optics.*key.member ? Json(*(optics.*key.member)) : Json();
    return json;
}

Optics optics_from(const nlohmann::json& json) {
    Optics optics;
    for (std::size_t i = 0; i < kModalityNames.size(); ++i) {
        if (json.contains("modality") && json["modality"] == kModalityNames.at(i))
            optics.modality = static_cast<Modality>(i);
    }
    for (const OpticsKey& key : kOpticsKeys) {
        if (json.contains(key.name) && json[key.name].is_number()) optics.*key.member = json[key.name].get<double>();
    }
    return plausible(optics);
}

Optics plausible(Optics optics) {
    for (const auto& [name, member, least, most] : kOpticsKeys) {
        if (!(optics.*member >= least && optics.*member <= most)) (optics.*member).reset();
    }
    return optics;
}

std::pair<double, double> optics_range(std::string_view key) {
    for (const OpticsKey& known : kOpticsKeys) {
        if (known.name == key) return {known.least, known.most};
    }
    throw std::invalid_argument(std::string(key) + " is not of the optics");
}

}  // namespace parfocal
