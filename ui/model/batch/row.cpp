#include "ui/model/batch/row.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/io/open.h"
#include "core/pipeline/operation.h"
#include "core/pipeline/to_file.h"
#include "core/record/comparison.h"
#include "core/record/journal.h"
#include "ui/model/runs/result.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

constexpr Index kMostPictures = 4, kPicturePixels = 400;

void require_free(const std::filesystem::path& output, bool replace) {
    if (std::error_code unknown; !replace && std::filesystem::exists(output, unknown)) {
        throw Error(Fault::File, fmt::format("{} already exists.", to_utf8(output)),
                    "Tick 'Replace existing results', or choose another folder.");
    }
}

/// The window never asks whether to resume: it goes on where it can, and otherwise starts over.
Record deconvolve_file(const Job& job, Destination destination, Machine& machine, const Monitor& monitor) {
    require_free(destination.path, destination.policy.overwrite);
    try {
        destination.resume = Journal::find(destination.path).has_value();
        return run_to_file(job, machine, destination, monitor).value_or(Record());
    } catch (const CannotResume&) {
        return run_to_file(job, machine, {destination.path, destination.policy}, monitor).value();
    }
}

QString optics_text(const Job& job, const BatchRow::Choice& choice) {
    const ImageInfo& image = job.image->info();
    QStringList parts, wavelengths;
    Optics lens;
    for (const Index channel : job.psfs.empty() ? job.selection().channels : std::vector<Index>()) {
        if (job.passes_on(channel)) continue;
        lens = optics_of(image, job.settings, channel);
        const std::optional<double>& nm = lens.modality == Modality::TwoPhoton ? lens.excitation_nm : lens.emission_nm;
        wavelengths << (nm ? number_text(*nm, 3) : "?");
    }
    if (lens.modality)
        parts << qt(find_setting("modality").choices.at(static_cast<std::size_t>(*lens.modality) + 1).label);
    if (lens.numerical_aperture) parts << "NA " + number_text(*lens.numerical_aperture, 3);
    if (wavelengths.count("?") < wavelengths.size()) parts << wavelengths.join(" / ") + " nm";
    const VoxelSize size = job.scanned_info().calibration.voxel_um;
    if (size.x) parts << number_text(*size.x, 3) + (size.z ? " × " + number_text(*size.z, 3) : "") + " µm";
    const bool typed =
        with_group(job.settings, &Setting::of_optics, {}) != job.settings || job.settings.voxel_size != VoxelSize();
    return (choice.microscope ? "From " + qt(microscope_name(choice.microscope->path))
            : typed           ? "As entered"
            : parts.isEmpty() ? "Not stated"
                              : "From the file") +
           '\n' + parts.join(", ");
}

QString settings_text(const Job& job) {
    QStringList parts{job.settings.iterations ? counted(*job.settings.iterations, "iteration") : "Automatic"};
    parts << changed_settings(job.settings, [](const Setting& setting) {
        return !setting.of_optics && !setting.of_machine && setting.name != "iterations" &&
               setting.name != "voxel-size" && setting.name != "series";
    });
    if (job.mask) parts << "mask " + file_name(job.mask->info().name);
    return parts.join(", ");
}

std::vector<std::pair<QString, std::string>> pictures_of(const Job& job, const std::filesystem::path& output) {
    const Job result{.image = open_image(output), .settings = {.skew_deg = kNotSkewed}};
    const ImageInfo info = job.result_info();
    const std::optional<Deskewing> deskewing = job.deskewing();
    std::vector<std::pair<QString, std::string>> pictures;
    for (Index c = 0; c < std::min(info.channels, kMostPictures); ++c) {
        const Reader raw = job.input({0, c});
        pictures.emplace_back(channel_name(job.image->info(), job.selection().channels[c]),
                              comparison_png(deskewing ? deskewing->reader(raw) : raw, result.input({0, c}), info.shape,
                                             info.calibration.voxel_um, kPicturePixels));
    }
    return pictures;
}

}  // namespace

QString BatchRow::name() const {
    return qt(to_utf8(input.path.filename())) + (input.series ? QString(", series %1").arg(*input.series + 1) : "");
}

Job BatchRow::completed(Job opened) const {
    if (choice.microscope) opened.settings = choice.microscope->applied_to(opened.settings, opened.image->info());
    return opened;
}

BatchRow::Check BatchRow::checked(const BatchRun& files, bool replace, const Monitor& monitor) const {
    Check found{.psf = psf_names(job), .settings = settings_text(job)};
    const auto look = [&](const Job& opened, const Destination&) {
        const Job whole = completed(opened);
        std::tie(found.optics, found.settings) = std::pair(optics_text(whole, choice), settings_text(whole));
        found.warnings = whole.image->info().warnings;
        make_deconvolution(whole, recording_warnings({.is_cancelled = monitor.is_cancelled}, found.warnings));
        require_free(output, replace);
    };
    found.error = files.run(input, {}, look, monitor, job);
    std::erase_if(found.warnings, [](const Warning& warning) { return warning.code == "first-series"; });
    return found;
}

BatchRow BatchRow::restored(const BatchRun& files, const Destination& destination, Machine& machine,
                            const Monitor& monitor) const {
    BatchRow done = *this;
    const auto step = [&](const Job& opened, const Destination& to) {
        const Job whole = completed(opened);
        // A row that was added during the batch has had no check.
        if (!done.check) done.check = {optics_text(whole, choice), psf_names(whole), settings_text(whole)};
        const Record record = deconvolve_file(whole, to, machine, monitor);
        std::tie(done.seconds, done.warnings) = std::tie(record.seconds, record.warnings);
        const auto unexplained = [](const Record::Solved& volume) {
            return volume.verdict ? volume.verdict->unexplained : -1;
        };
        if (!record.volumes.empty())
            done.verdict = qt(std::ranges::max_element(record.volumes, {}, unexplained)->verdict_words);
        done.pictures = pictures_of(whole, to.path);
    };
    done.error = files.run(input, destination, step, monitor, job);
    if (done.check && !done.error) done.check->error.reset();
    done.state = done.error ? State::Failed : State::Done;
    return done;
}

}  // namespace parfocal::ui
