#include "core/job/json.h"

#include <algorithm>

#include "core/image/text.h"
#include "core/image/version.h"

namespace parfocal {
namespace {

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json sizes_of(const VoxelSize& size) { return Json::array({or_null(size.z), or_null(size.y), or_null(size.x)}); }

Json value_of(const Setting& setting, const Settings& settings) {
    std::string text = setting.format(settings);
    switch (setting.type) {
        case Setting::Type::Flag:
            return text == "true";
        case Setting::Type::Integer:
            return parse_integer(text).value_or(0);
        case Setting::Type::Number:
        case Setting::Type::NumberOrNone:
            return parse_number(text) ? or_null(parse_number(text)) : Json(text);
        case Setting::Type::Lengths:
            return sizes_of(settings.voxel_size);
        case Setting::Type::Choice:
        case Setting::Type::DeviceName:
        case Setting::Type::Region:
        case Setting::Type::List:
            break;
    }
    return text;
}

}  // namespace

Json json_of(const Shape& shape) { return Json::array({shape.z, shape.y, shape.x}); }

Json json_of(const Settings& settings) {
    Json json = Json::object();
    for (const Setting& setting : all_settings()) {
        std::string key = setting.name;
        std::ranges::replace(key, '-', '_');
        json[key] = value_of(setting, settings);
    }
    return json;
}

Json json_of(const std::vector<Warning>& warnings) {
    Json json = Json::array();
    for (const Warning& warning : warnings) json.push_back({{"code", warning.code}, {"message", warning.message}});
    return json;
}

Json json_of(const Device& device) {
    return {{"id", device.id},
            {"name", device.name},
            {"kind", kind_name(device.kind)},
            {"memory_bytes", device.memory_bytes},
            {"max_allocation_bytes", device.max_allocation_bytes},
            {"usable", device.usable()},
            {"reason", device.reason},
            {"shares_host_memory", device.shares_host_memory},
            {"compute_units", device.compute_units},
            {"platform", device.platform},
            {"driver", device.driver}};
}

Json json_of(const ImageInfo& info) {
    Json channels = Json::array();
    for (Index c = 0; c < info.channels; ++c)
        channels.push_back({{"name", or_null(info.channel_names.empty() ? "" : info.channel_names[c])}});
    return {{"file", info.name},
            {"sizes",
             {{"T", info.times}, {"C", info.channels}, {"Z", info.shape.z}, {"Y", info.shape.y}, {"X", info.shape.x}}},
            {"dtype", type_name(info.type)},
            {"voxel_um", sizes_of(info.calibration.voxel_um)},
            {"series", info.series},
            {"channels", channels},
            {"optics", Json::object()},
            {"warnings", json_of(info.warnings)}};
}

Json json_of(const Record& record) {
    Json volumes = Json::array();
    for (const Record::Solved& volume : record.volumes) {
        volumes.push_back({{"t", volume.id.t},
                           {"c", volume.id.c},
                           {"iterations", volume.iterations},
                           {"background", volume.background},
                           {"unmeasured_voxels", volume.unmeasured},
                           {"grid", json_of(volume.grid)},
                           {"psf_origin", json_of(volume.psf_origin)}});
    }
    return {{"format", kRecordFormat},
            {"version", version()},
            {"inputs", {{"image", record.image}, {"psf", record.psfs}, {"mask", or_null(record.mask)}}},
            {"output", or_null(record.output)},
            {"settings", json_of(record.settings)},
            {"voxel_um", sizes_of(record.voxel_um)},
            {"engine", engine_name(record.engine)},
            {"devices", Json::array({json_of(record.device)})},
            {"chunks", 1},
            {"peak_device_bytes", record.peak_device_bytes},
            {"seconds", record.seconds},
            {"volumes", volumes},
            {"warnings", json_of(record.warnings)}};
}

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace parfocal
