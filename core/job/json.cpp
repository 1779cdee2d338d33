#include "core/job/json.h"

#include <algorithm>

#include "core/image/text.h"
#include "core/image/version.h"

namespace parfocal {
namespace {

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json value_of(const Setting& setting, const Settings& settings) {
    std::string text = setting.format(settings);
    switch (setting.type) {
        case Setting::Type::Flag:
            return text == "true";
        case Setting::Type::Integer:
            return parse_integer(text) ? Json(*parse_integer(text)) : Json(text);
        case Setting::Type::Number:
            return parse_number(text) ? or_null(parse_number(text)) : Json(text);
        case Setting::Type::Lengths:
            return json_of(settings.voxel_size);
        case Setting::Type::Numbers:
        case Setting::Type::Choice:
        case Setting::Type::DeviceName:
        case Setting::Type::Region:
        case Setting::Type::List:
            break;
    }
    return text;
}

Json json_of(const Optics& optics) {
    return {
        {"modality", optics.modality ? Json(kModalityNames.at(static_cast<std::size_t>(*optics.modality))) : Json()},
        {"na", or_null(optics.numerical_aperture)},
        {"immersion_index", or_null(optics.immersion_index)},
        {"sample_index", or_null(optics.sample_index)},
        {"emission_nm", or_null(optics.emission_nm)},
        {"excitation_nm", or_null(optics.excitation_nm)},
        {"pinhole_au", or_null(optics.pinhole_au)},
        {"sheet_um", or_null(optics.sheet_um)},
        {"depth_um", or_null(optics.depth_um)}};
}

Json json_of(const Record::Inputs& inputs) {
    return {{"image", inputs.image}, {"psf", inputs.psfs}, {"mask", or_null(inputs.mask)}};
}

Json json_of(const std::array<Resolution, 2>& resolution) {
    const auto periods = [](const Resolution& one) {
        return Json{{"lateral", or_null(one.lateral)}, {"axial", or_null(one.axial)}};
    };
    return {{"before", periods(resolution[0])}, {"after", periods(resolution[1])}};
}

}  // namespace

Json json_of(const VoxelSize& lengths) {
    return Json::array({or_null(lengths.z), or_null(lengths.y), or_null(lengths.x)});
}

Json json_of(const Record::PsfUsed& psf) {
    return {{"file", or_null(psf.file)},
            {"optics", psf.optics ? json_of(*psf.optics) : Json()},
            {"steps", psf.steps},
            {"shape", json_of(psf.shape)},
            {"fwhm_voxels", json_of(psf.fwhm_voxels)}};
}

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
    for (Index c = 0; c < info.channels; ++c) {
        channels.push_back({{"name", or_null(info.channel_names.empty() ? "" : info.channel_names[c])}});
        channels.back().update(json_of(info.optics.empty() ? Optics() : info.optics[c]));
    }
    return {{"file", info.name},
            {"sizes",
             {{"T", info.times}, {"C", info.channels}, {"Z", info.shape.z}, {"Y", info.shape.y}, {"X", info.shape.x}}},
            {"dtype", type_name(info.type)},
            {"voxel_um", json_of(info.calibration.voxel_um)},
            {"series", info.series},
            {"channels", channels},
            {"optics", json_of(info.optics.empty() ? Optics() : info.optics.front())},
            {"warnings", json_of(info.warnings)}};
}

Json json_of(const Record& record) {
    Json volumes = Json::array();
    for (const Record::Solved& volume : record.volumes) {
        volumes.push_back({{"t", volume.id.t},
                           {"c", volume.id.c},
                           {"iterations", volume.iterations},
                           {"background", volume.background},
                           {"offset", volume.offset},
                           {"gain", or_null(volume.gain)},
                           {"saturation", or_null(volume.saturation)},
                           {"hot_pixels", volume.hot_pixels},
                           {"unmeasured_voxels", volume.unmeasured},
                           {"grid", json_of(volume.grid)},
                           {"psf_origin", json_of(volume.psf_origin)},
                           {"deviance", volume.deviances},
                           {"resolution_voxels", volume.resolution ? json_of(*volume.resolution) : Json()}});
    }
    Json psfs = Json::array();
    for (const Record::PsfUsed& psf : record.psfs) psfs.push_back(json_of(psf));
    return {{"format", kRecordFormat},
            {"version", version()},
            {"inputs", json_of(record.inputs)},
            {"sha256", json_of(record.hashes)},
            {"output", or_null(record.output)},
            {"output_scale", record.output_scale},
            {"settings", json_of(record.settings)},
            {"voxel_um", json_of(record.voxel_um)},
            {"engine", engine_name(record.engine)},
            {"devices", Json::array({json_of(record.device)})},
            {"chunks", 1},
            {"peak_device_bytes", record.peak_device_bytes},
            {"seconds", record.seconds},
            {"psfs", psfs},
            {"volumes", volumes},
            {"warnings", json_of(record.warnings)}};
}

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace parfocal
