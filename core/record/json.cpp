#include "core/record/json.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/io/bytes/unicode.h"
#include "core/io/metadata/annotation.h"
#include "core/io/metadata/json_reading.h"
#include "core/io/metadata/spellings.h"

namespace parfocal {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::optional<double> number_from(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional<double>(json);
}

Resolution resolution_from(const Json& json) {
    return {number_from(json.at("lateral")), number_from(json.at("axial"))};
}

Json json_of(const std::array<Resolution, 2>& resolution) {
    const auto periods = [](const Resolution& one) { return Json{{"lateral", one.lateral}, {"axial", one.axial}}; };
    return {{"before", periods(resolution[0])}, {"after", periods(resolution[1])}};
}

Json verdict_json(const Record::Solved& volume) {
    if (!volume.verdict) return {};
    const auto& [misfit, unexplained, worst] = *volume.verdict;
    return {
        {"text", volume.verdict_words},
        {"misfit", misfit},
        {"unexplained", unexplained},
        {"worst", worst ? Json{{"origin", parfocal::json_of(worst->origin)}, {"shape", parfocal::json_of(worst->shape)}}
                        : Json()}};
}

Verdict verdict_from(const Json& json) {
    Verdict verdict{number_from(json.at("misfit")), json.at("unexplained")};
    if (const Json& worst = json.at("worst"); !worst.is_null())
        verdict.worst = {shape_from(worst.at("origin")), shape_from(worst.at("shape"))};
    return verdict;
}

Json fit_json(const std::optional<PsfParameters>& fitted) {
    if (!fitted) return {};
    Json json = parfocal::json_of(fitted->optics);
    const LensModes& modes = fitted->modes;
    json.update({{"astigmatism", {modes[0], modes[1]}},
                 {"coma", {modes[2], modes[3]}},
                 {"z_direction", fitted->downwards ? "down" : "up"}});
    return json;
}

std::optional<PsfParameters> fit_from(const Json& json) {
    if (json.is_null()) return std::nullopt;
    const Json &astigmatism = json.at("astigmatism"), &coma = json.at("coma");
    return PsfParameters{optics_from(json),
                         {astigmatism.at(0), astigmatism.at(1), coma.at(0), coma.at(1)},
                         json.at("z_direction") == "down"};
}

Json filter_json(const Record& record) {
    const FilterStep& step = record.filter->step;
    Json options = Json::object();
    for (const Option& option : find_filter(step.name).options) options[option.name] = or_null(step.text(option.name));
    const auto counts = [](const Setting& setting) { return setting.of_machine || setting.of_image; };
    return {{"format", kReportFormat},
            {"version", version()},
            {"filter", step.name},
            {"options", options},
            {"input", record.inputs.image},
            {"output", or_null(record.output)},
            {"settings", json_of(record.settings, counts)},
            {"engine", engine_name(record.engine())},
            {"devices", Json::array({json_of(record.device())})},
            {"method", record.filter->transformed ? "fft" : "direct"},
            {"chunks", record.filter->chunks},
            {"peak_device_bytes", record.peak_device_bytes()},
            {"seconds", record.seconds},
            {"warnings", json_of(record.warnings)}};
}

DeviceUse use_from(const Json& json) {
    DeviceUse use{
        {json.at("id"), json.at("name"), DeviceKind::Gpu, json.at("shares_host_memory"), json.at("platform"),
         json.at("driver"), json.at("memory_bytes"), json.at("max_allocation_bytes"), json.at("compute_units")},
        Engine::Fused,
        json.at("peak_bytes"),
        0,
        json.at("tasks"),
        json.value("worker", "")};
    for (const DeviceKind kind : {DeviceKind::OpenClCpu, DeviceKind::Cpu})
        use.device.kind = json.at("kind") == kind_name(kind) ? kind : use.device.kind;
    for (const Engine engine : {Engine::ClFft, Engine::Cpu})
        use.engine = json.at("engine") == engine_name(engine) ? engine : use.engine;
    return use;
}

VoxelSize lengths_from(const Json& json) {
    VoxelSize lengths;
    for (int axis = 0; axis < 3 && json.is_array(); ++axis) {
        if (json.at(axis).is_number()) lengths[axis] = json[axis].get<double>();
    }
    return lengths;
}

PsfUsed psf_from(const Json& json) {
    PsfUsed psf{.steps = json.at("steps"),
                .fitted = fit_from(json.value("fitted", Json())),
                .layers = json.value("depths", 1),
                .shape = shape_from(json.at("shape")),
                .fwhm_voxels = lengths_from(json.value("fwhm_voxels", Json()))};
    if (const Json file = json.value("file", Json()); file.is_string()) psf.file = file;
    if (const Json optics = json.value("optics", Json()); optics.is_object() && optics_from(optics).modality)
        psf.stated = {optics_from(optics)};
    psf.unit = json.value("brightness_unit", psf.unit);
    return psf;
}

}  // namespace

bool is_restored(const ImageInfo& image) { return parse_json<Json>(image.record).contains("volumes"); }

Json json_of(const PsfUsed& psf) {
    return {{"file", or_null(psf.file)},      {"optics", psf.stated ? json_of(psf.stated->optics) : Json()},
            {"fitted", fit_json(psf.fitted)}, {"depths", psf.layers},
            {"brightness_unit", psf.unit},    {"steps", psf.steps},
            {"shape", json_of(psf.shape)},    {"fwhm_voxels", json_of(psf.fwhm_voxels)}};
}

Json json_of(const Shape& shape) { return Json::array({shape.z, shape.y, shape.x}); }

Json json_of(const std::vector<Warning>& warnings) {
    Json json = Json::array();
    for (const Warning& warning : warnings) {
        json.push_back({{"code", warning.code}, {"message", warning.message}});
        if (warning.channel) json.back()["channel"] = *warning.channel;
    }
    return json;
}

Json json_of(const Error& error) {
    return {{"status", exit_status(error.fault())}, {"message", error.what()}, {"details", error.details()}};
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
        channels.push_back(
            {{"name", or_null(info.channel_names.empty() ? "" : info.channel_names[c])},
             {"color",
              info.colours.empty() || !info.colours[c] ? Json() : Json(fmt::format("#{:06X}", *info.colours[c]))}});
        channels.back().update(json_of(info.optics.empty() ? Optics() : info.optics[c]));
    }
    Json optics = json_of(info.optics.empty() ? Optics() : info.optics.front());
    optics["bit_depth"] = info.bit_depth;
    return {{"file", info.name},
            {"format", info.format},
            {"sizes",
             {{"T", info.times}, {"C", info.channels}, {"Z", info.shape.z}, {"Y", info.shape.y}, {"X", info.shape.x}}},
            {"dtype", type_name(info.type)},
            {"voxel_um", json_of(info.calibration.voxel_um)},
            {"skew", info.skew ? json_of(*info.skew) : Json()},
            {"frame_interval_s", frame_seconds(info.calibration)},
            {"series", info.series},
            {"series_number", info.series_number},
            {"series_name", or_null(info.series_name)},
            {"own_series", info.own_series.empty() ? Json() : Json(info.own_series)},
            {"channels", channels},
            {"optics", optics},
            {"record", parse_json<Json>(info.record)},
            {"warnings", json_of(info.warnings)}};
}

Json json_of(const Inputs& inputs) {
    Json json{{"image", inputs.image}, {"psf", inputs.psfs}, {"mask", or_null(inputs.mask)}};
    if (!inputs.before.empty()) json["before"] = inputs.before;
    // JSON cannot hold a name that is not UTF-8.
    std::vector<std::string> names{inputs.image, inputs.mask};
    names.insert(names.end(), inputs.psfs.begin(), inputs.psfs.end());
    if (std::ranges::all_of(names, [](const std::string& name) { return valid_utf8(name) == name; })) return json;
    for (const std::string& name : names) json["encoded"].push_back(percent_encoded(name));
    return json;
}

Json json_of(const Record::Solved& volume) {
    return {{"t", volume.id.t},
            {"c", volume.id.c},
            {"iterations", volume.iterations},
            {"smoothing", volume.weight},
            {"sparing", volume.sparing},
            {"glow", volume.glow},
            {"caution", volume.caution},
            {"verdict", verdict_json(volume)},
            {"background", volume.background},
            {"offset", volume.offset},
            {"mean", volume.mean},
            {"peak", volume.peak},
            {"followed", volume.followed},
            {"gain", volume.gain},
            {"saturation", volume.saturation},
            {"at_least", volume.at_least},
            {"saturated_voxels", volume.saturated},
            {"camera_offset", volume.camera_offset},
            {"dark_noise", volume.dark_noise},
            {"padding", volume.padding},
            {"zeros_unmeasured", volume.zeros_unmeasured},
            {"plane_gains", volume.plane_gains},
            {"fitted_psf", fit_json(volume.fitted)},
            {"hot_pixels", volume.hot_pixels},
            {"unmeasured_voxels", volume.unmeasured},
            {"grid", json_of(volume.grid)},
            {"psf_origin", json_of(volume.psf_origin)},
            {"overlap_mismatch", volume.mismatch},
            {"deviance", volume.deviances},
            {"resolution_voxels", volume.resolution ? json_of(*volume.resolution) : Json()}};
}

Shape shape_from(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

Record::Solved solved_from(const Json& json) {
    // The keys that have a default here are missing from records of format 1.
    Record::Solved volume{{{.iterations = json.at("iterations"),
                            .weight = json.value("smoothing", 0.0),
                            .sparing = json.value("sparing", 0.0),
                            .glow = json.value("glow", 0.0),
                            .caution = json.value("caution", 1.0),
                            .deviances = json.at("deviance"),
                            .followed = json.at("followed")}},
                          {json.at("t"), json.at("c")},
                          shape_from(json.at("grid")),
                          shape_from(json.at("psf_origin"))};
    volume.offset = json.at("offset");
    volume.background = json.at("background");
    volume.mean = json.at("mean");
    volume.peak = json.value("peak", 0.0);
    volume.gain = number_from(json.at("gain"));
    volume.camera_offset = json.value("camera_offset", 0.0);
    volume.dark_noise = json.value("dark_noise", 0.0);
    volume.saturation = number_from(json.at("saturation"));
    volume.at_least = number_from(json.value("at_least", Json()));
    volume.padding = number_from(json.value("padding", Json()));
    volume.zeros_unmeasured = json.value("zeros_unmeasured", false);
    volume.plane_gains = json.value("plane_gains", std::vector<double>());
    volume.fitted = fit_from(json.value("fitted_psf", Json()));
    volume.hot_pixels = json.at("hot_pixels");
    volume.unmeasured = json.at("unmeasured_voxels");
    volume.saturated = json.value("saturated_voxels", Index{0});
    if (const Json verdict = json.value("verdict", Json()); !verdict.is_null()) {
        volume.verdict = verdict_from(verdict);
        volume.verdict_words = verdict.at("text");
    }
    volume.mismatch = number_from(json.at("overlap_mismatch"));
    if (const Json& both = json.at("resolution_voxels"); !both.is_null())
        volume.resolution = {resolution_from(both.at("before")), resolution_from(both.at("after"))};
    return volume;
}

std::vector<Warning> warnings_from(const Json& json) {
    std::vector<Warning> all;
    for (const Json& warning : json) {
        all.push_back({warning.at("code"), warning.at("message")});
        if (warning.contains("channel")) all.back().channel = warning.at("channel").get<Index>();
    }
    return all;
}

Record record_from(const Json& json, const std::string& name) {
    Record record{recipe_from(json, name)};
    record.seconds = json.value("seconds", 0.0);
    record.voxel_um = lengths_from(json.value("voxel_um", Json()));
    std::ranges::transform(json.value("psfs", Json::array()), std::back_inserter(record.psfs), psf_from);
    if (const Json scale = json.value("output_scale", Json(1)); scale != 1)
        record.output_scale = scale.is_array() ? scale.get<std::vector<double>>() : std::vector{scale.get<double>()};
    std::ranges::transform(json.at("devices"), std::back_inserter(record.devices), use_from);
    std::ranges::transform(json.at("volumes"), std::back_inserter(record.volumes), solved_from);
    record.warnings = warnings_from(json.at("warnings"));
    return record;
}

std::shared_ptr<Choices> choices_to_repeat(const std::filesystem::path& path, const Job& job,
                                           const Monitor& monitor) try {
    const Json json = load_settings_file(path);
    Recipe earlier = recipe_from(json, to_utf8(path));
    // The type of the output has no bearing on the values.
    earlier.settings.dtype = job.settings.dtype;
    if (first_difference(earlier.settings, job.settings) != nullptr || earlier.hashes != job.input_hashes(monitor))
        return nullptr;
    auto choices = std::make_shared<Choices>();
    for (const Json& entry : json.value("volumes", Json())) {
        const Record::Solved volume = solved_from(entry);
        const bool fits = volume.plane_gains.empty() || std::ssize(volume.plane_gains) == job.selection().box.shape.z;
        if (volume.iterations > 0 && fits) choices->recorded[volume.id] = volume;
    }
    return choices;
} catch (const Json::exception& error) {
    throw Error(Fault::File, fmt::format("The volumes in {} are damaged.", to_utf8(path)),
                "Remove the key \"volumes\" from it, to have them estimated anew.", error.what());
}

Json json_of(const std::vector<DeviceUse>& devices, const Tiling& tiling) {
    Json used = Json::array();
    std::uint64_t peak = 0;
    for (const DeviceUse& use : devices) {
        used.push_back(json_of(use.device));
        used.back().update({{"engine", engine_name(use.engine)}, {"peak_bytes", use.bytes}, {"tasks", use.tasks}});
        if (!use.worker.empty()) used.back()["worker"] = use.worker;
        peak = std::max(peak, use.bytes);
    }
    return {{"engine", engine_name(devices.empty() ? Engine::Cpu : devices.front().engine)},
            {"devices", used},
            {"chunks", tiling.count()},
            {"chunking", tiling.count() == 1 ? "whole"
                         : tiling.blended()  ? "blend"
                                             : "exact"},
            {"chunk_shape", json_of(tiling.chunk)},
            {"chunk_margin", json_of(tiling.margin)},
            {"peak_device_bytes", peak}};
}

Json json_of(const Record& record) {
    if (record.filter) return filter_json(record);
    Json json{
        {"format", kRecordFormat},
        {"version", version()},
        {"inputs", json_of(record.inputs)},
        {"sha256", json_of(record.hashes)},
        {"output", or_null(record.output)},
        {"output_scale", record.output_scale.size() == 1 ? Json(record.output_scale[0]) : Json(record.output_scale)},
        {"settings", json_of(record.settings)},
        {"voxel_um", json_of(record.voxel_um)}};
    if (record.skew) json["skew"] = json_of(*record.skew);
    json.update(json_of(record.devices, record.tiling));
    json.update({{"seconds", record.seconds},
                 {"psfs", json_of(record.psfs)},
                 {"volumes", json_of(record.volumes)},
                 {"warnings", json_of(record.warnings)}});
    return json;
}

}  // namespace parfocal
