#include "core/io/metadata/annotation.h"

namespace parfocal {
namespace {

constexpr int kAnnotationFormat = 1;

/// Reduces the names to the letters that every format can hold, so that they compare equal after a round trip.
std::vector<std::string> comparable_names(std::vector<std::string> names, Index channels) {
    names.resize(channels);
    for (std::string& name : names) std::erase_if(name, [](char letter) { return letter <= ' ' || letter > '~'; });
    return names;
}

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

Optics optics_from(const nlohmann::json& json) {
    Optics optics;
    for (std::size_t i = 0; i < kModalityNames.size(); ++i) {
        if (json.contains("modality") && json["modality"] == kModalityNames.at(i))
            optics.modality = static_cast<Modality>(i);
    }
    for (const OpticsKey& key : kOpticsKeys) {
        if (json.contains(key.name) && json[key.name].is_number()) optics.*key.member = json[key.name].get<double>();
    }
    optics.transmitted = json.contains("transmitted") && json["transmitted"] == true;
    return plausible(optics);
}

nlohmann::ordered_json annotation_of(const ImageInfo& info) {
    using nlohmann::ordered_json;
    ordered_json optics = ordered_json::array();
    for (const Optics& channel : info.optics) optics.push_back(json_of(channel));
    ordered_json annotation{{"format", kAnnotationFormat},
                            {"names", info.channel_names},
                            {"optics", optics},
                            {"bit_depth", info.bit_depth ? ordered_json(*info.bit_depth) : ordered_json()},
                            {"record", parse_json<ordered_json>(info.record)}};
    if (info.skew) annotation["skew"] = json_of(*info.skew);
    return annotation;
}

std::string annotation_text(const ImageInfo& info) {
    return annotation_of(info).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

void take_annotation(const nlohmann::json& annotation, ImageInfo& info) {
    using nlohmann::json;
    if (!annotation.is_object()) return;
    if (const json format = annotation.value("format", json()); format.is_number() && format > kAnnotationFormat) {
        info.warnings.push_back({"newer-format",
                                 "A newer Parfocal wrote this image. Its optics and its record are read only as far as "
                                 "other programs can. Update Parfocal for all of them."});
        return;
    }
    if (const json record = annotation.value("record", json()); record.is_object())
        info.record = record.dump(-1, ' ', false, json::error_handler_t::replace);
    if (const json bits = annotation.value("bit_depth", json()); bits.is_number_integer() && bits <= 64)
        info.bit_depth = bits.get<int>();
    if (const json skew = annotation.value("skew", json()); skew.is_object() && skew.value("deg", json()).is_number())
        info.skew = {skew["deg"].get<double>(), skew.value("axis", json()) == "y" ? kAxisY : kAxisX};
    std::vector<std::string> names;
    for (const json& name : annotation.value("names", json())) names.push_back(name.is_string() ? name : "");
    const json optics = annotation.value("optics", json());
    if (!optics.is_array() || std::ssize(optics) != info.channels ||
        comparable_names(names, info.channels) != comparable_names(info.channel_names, info.channels))
        return;
    info.optics.clear();
    for (const json& channel : optics) info.optics.push_back(optics_from(channel));
}

nlohmann::ordered_json json_of(const Optics& optics) {
    using Json = nlohmann::ordered_json;
    Json json{
        {"modality", optics.modality ? Json(kModalityNames.at(static_cast<std::size_t>(*optics.modality))) : Json()}};
    for (const OpticsKey& key : kOpticsKeys) json[key.name] = optics.*key.member ? Json(*(optics.*key.member)) : Json();
    if (optics.transmitted) json["transmitted"] = true;
    return json;
}

nlohmann::ordered_json json_of(const Skew& skew) {
    return {{"deg", skew.degrees}, {"axis", skew.axis == kAxisY ? "y" : "x"}};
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
