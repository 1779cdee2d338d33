#include "core/io/annotation.h"

#include "core/io/json_reading.h"
#include "core/io/optics_json.h"

namespace parfocal {
namespace {

constexpr int kAnnotationFormat = 1;

/// As every format can hold them.
std::vector<std::string> comparable_names(std::vector<std::string> names, Index channels) {
    names.resize(channels);
    for (std::string& name : names) std::erase_if(name, [](char letter) { return letter <= ' ' || letter > '~'; });
    return names;
}

}  // namespace

nlohmann::ordered_json annotation_of(const ImageInfo& info) {
    using nlohmann::ordered_json;
    ordered_json optics = ordered_json::array();
    for (const Optics& channel : info.optics) optics.push_back(json_of(channel));
    return {{"format", kAnnotationFormat},
            {"names", info.channel_names},
            {"optics", optics},
            {"bit_depth", info.bit_depth ? ordered_json(*info.bit_depth) : ordered_json()},
            {"record", parse_json<ordered_json>(info.record)}};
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
    std::vector<std::string> names;
    for (const json& name : annotation.value("names", json())) names.push_back(name.is_string() ? name : "");
    const json optics = annotation.value("optics", json());
    if (!optics.is_array() || std::ssize(optics) != info.channels ||
        comparable_names(names, info.channels) != comparable_names(info.channel_names, info.channels))
        return;
    info.optics.clear();
    for (const json& channel : optics) info.optics.push_back(optics_from(channel));
}

void take_annotation_text(std::string_view text, ImageInfo& info) {
    take_annotation(parse_json<nlohmann::json>(text), info);
}

}  // namespace parfocal
