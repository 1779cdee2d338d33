#include "core/pipeline/saved_microscope.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/estimate/given_psfs.h"
#include "core/io/metadata/json_reading.h"
#include "core/io/open.h"
#include "core/pipeline/result_files.h"
#include "core/settings/preset.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

constexpr int kMicroscopeFormat = 1;

/// How deep a specimen lies is no property of a microscope.
bool is_kept(const Setting& setting) {
    return (setting.of_optics && !setting.name.starts_with("depth-")) || setting.name == "voxel-size";
}

Settings optics_in_force(const Job& job) {
    const ImageInfo& image = job.image->info();
    Settings settings = with_group({}, &Setting::of_optics, job.settings);
    settings.voxel_size = job.scanned_info().calibration.voxel_um;
    std::vector<Optics> all(image.channels);
    for (Index c = 0; c < image.channels; ++c) all[c] = optics_of(image, job.settings, c);
    const Optics lens = std::ranges::min(all, {}, &Optics::transmitted);
    std::tie(settings.modality, settings.na, settings.immersion_index, settings.pinhole_au, settings.sheet_um) =
        std::tie(lens.modality, lens.numerical_aperture, lens.immersion_index, lens.pinhole_au, lens.sheet_um);
    for (const auto& [list, member] :
         {std::pair{&settings.emission_nm, &Optics::emission_nm}, {&settings.excitation_nm, &Optics::excitation_nm}}) {
        list->clear();
        for (const Optics& optics : all) list->push_back((optics.*member).value_or(0));
        if (std::ranges::max(*list) == 0) list->clear();
    }
    return settings;
}

}  // namespace

bool is_microscope_file(const fs::path& path) {
    return lower_case(to_utf8(path.filename())).ends_with(kMicroscopeEnding);
}

std::string microscope_name(const fs::path& path) {
    return to_utf8(is_microscope_file(path) ? path.stem().stem() : path.stem());
}

SavedMicroscope::SavedMicroscope(fs::path file) : path(std::move(file)) {
    const std::string name = to_utf8(path);
    const Json record = parse_json<Json>(open_image(path)->info().record);
    try {
        const Json& own = record.at("microscope");
        if (own.at("format") > kMicroscopeFormat)
            throw Error(Fault::File, fmt::format("{} comes from a newer Parfocal.", name),
                        "Update Parfocal to use it.");
        settings = recipe_from({{"settings", record.at("settings")}}, name).settings;
        channels = own.at("channels");
        has_psfs = own.at("psfs");
        for (const Json& shift : own.at("channel_shift_um"))
            shifts_um.push_back({shift.at(0), shift.at(1), shift.at(2)});
    } catch (const Json::exception& error) {
        throw Error(Fault::File, fmt::format("{} is not a saved microscope.", name),
                    "Choose a file that Parfocal has saved as a microscope, and that no other program has saved again.",
                    error.what());
    }
}

Settings SavedMicroscope::applied_to(Settings given, const ImageInfo& image) const {
    if (channels != image.channels) {
        throw Error(Fault::Usage,
                    fmt::format("The microscope {} describes {} channel{}, but {} has {}.", microscope_name(path),
                                channels, channels == 1 ? "" : "s", image.name, image.channels),
                    "Choose a microscope that was saved with the same channels as this image.");
    }
    for (const Setting& setting : all_settings()) {
        if (setting.of_optics && setting.format(given) == setting.usual) setting.set(given, setting.format(settings));
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (!given.voxel_size[axis] && !image.calibration.voxel_um[axis])
            given.voxel_size[axis] = settings.voxel_size[axis];
    }
    if (shifts_um.empty() || std::ranges::count(given.before, "shift", &FilterStep::name) > 0) return given;
    return with_channel_shifts(given, shifts_um, overridden(image.calibration.voxel_um, given.voxel_size));
}

void save_microscope(const Job& job, const fs::path& path, const OutputPolicy& policy) {
    const Settings settings = optics_in_force(job);
    std::vector<GivenPsf> given = job.psfs.empty() ? std::vector<GivenPsf>() : read_given(job, {});
    std::vector<Volume> psfs;
    for (GivenPsf& psf : given) {
        if (psf.voxel_um != given.front().voxel_um || psf.keeps_shift != given.front().keeps_shift) {
            throw Error(Fault::File,
                        fmt::format("The PSFs {} and {} differ in their voxel size or in how they were made.",
                                    given.front().name, psf.name),
                        "A microscope takes PSFs that were all recorded in the same way.");
        }
        psfs.push_back(std::move(psf.values));
    }
    Json shifts = Json::array();
    for (const auto& [z, y, x] : channel_shifts_um(job.settings, settings.voxel_size)) shifts.push_back({z, y, x});
    Json record{{"microscope",
                 {{"format", kMicroscopeFormat},
                  {"channels", job.image->info().channels},
                  {"psfs", !psfs.empty()},
                  {"channel_shift_um", shifts}}},
                {"settings", json_of(settings, is_kept)}};
    if (!given.empty() && given.front().keeps_shift) record[kChannelShiftKey] = nullptr;
    // A TIFF must have a pixel, even where the PSF is left to the model.
    if (psfs.empty()) psfs.emplace_back(Shape{1, 1, 1});
    // A PSF that states no voxel size has that of the image, which need not be that of the next one.
    const VoxelSize voxel_um = given.empty() ? VoxelSize() : overridden(job.upright_voxel_um(), given.front().voxel_um);
    save_psfs(*centred(psfs, voxel_um, record), path, policy);
}

}  // namespace parfocal
