#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/base/monitor.h"
#include "core/base/text.h"
#include "core/pipeline/psf_report.h"
#include "core/pipeline/result_files.h"
#include "core/settings/job.h"

namespace parfocal::cli {

Report measure_psf(const std::string& file, const Settings& settings) {
    const std::vector<MeasuredPsf> channels = measure_psfs(*open_input(to_path(file), settings), settings.voxel_size);
    Report report{widths_json(channels)};
    for (const auto& [centre, widths, lengths] : channels) {
        for (int axis = 0; axis < 3; ++axis) {
            report.text +=
                fmt::format("{}  centre {:7.2f}  FWHM {}{}\n", "ZYX"[axis], centre[axis],
                            lengths[axis] ? fmt::format("{:.3g} µm, ", *lengths[axis]) : "",
                            widths[axis] ? fmt::format("{:.3g} voxels", *widths[axis]) : "not within the stack");
        }
    }
    return report;
}

Report model_psf(const PsfArguments& arguments, const Monitor& monitor) {
    std::vector<Warning> warnings;
    const std::vector<Volume> psfs =
        model_psfs(arguments.settings, arguments.shape, recording_warnings(monitor, warnings));
    save_psfs(*centred(psfs, arguments.settings.voxel_size), to_path(arguments.output), {arguments.overwrite});
    Report report = measure_psf(arguments.output, {});
    report.json.update({{"output", arguments.output}, {"warnings", json_of(warnings)}});
    return report;
}

Report fit_psf(const PsfArguments& arguments, const Monitor& monitor) {
    Job job{.image = open_input(to_path(arguments.file), arguments.settings), .settings = arguments.settings};
    if (arguments.is_bead) job.psfs = {job.image};
    OutputPolicy policy{arguments.overwrite};
    policy.protect(job.input_names());
    // A name that is taken is refused before the work.
    std::ignore = Output(to_path(arguments.output), output_kind(to_path(arguments.output)), policy);
    std::vector<Warning> warnings;
    Machine machine(cli_drivers());
    const std::vector<PsfUsed> psfs = fit_psfs(job, machine, recording_warnings(monitor, warnings));
    const auto shape = voxels(arguments.fitted_shape) > 0 ? std::optional(arguments.fitted_shape) : std::nullopt;
    save_psfs(*fitted_image(psfs, job.scanned_info(), shape, monitor), to_path(arguments.output), policy);
    Report report = measure_psf(arguments.output, {});
    report.json.update({{"output", arguments.output}, {"psfs", json_of(psfs)}, {"warnings", json_of(warnings)}});
    for (const PsfUsed& psf : psfs)
        report.text += fmt::format("Channel {}: {}.\n", &psf - psfs.data() + 1, psf.steps.back());
    return report;
}

Report distil_psf(const PsfArguments& arguments, const Monitor& monitor) {
    const BeadOutcome outcome =
        distil_file({to_path(arguments.file), to_path(arguments.output), arguments.bead_um, arguments.settings},
                    {arguments.overwrite}, monitor);
    if (arguments.bead_um == 0)
        monitor.note("The beads' own size stays in the PSF. Give it with --bead-um to take it out.");
    Report report = measure_psf(arguments.output, {});
    report.json["output"] = arguments.output;
    report.json.update(json_of(outcome));
    const VoxelSize& size = outcome.voxel_um;
    const bool calibrated = size.z && size.y && size.x;
    report.text +=
        fmt::format("\nChannel      Z      Y      X   FWHM Z      Y      X  ({})\n", calibrated ? "µm" : "voxels");
    std::string shifts;
    for (Index c = 0; c < std::ssize(outcome.beads); ++c) {
        for (const auto& [place, verdict, centre, widths] : outcome.beads[c]) {
            const VoxelSize lengths = widths_in_um(widths, size);
            report.text += fmt::format("{:7} {:6} {:6} {:6}  ", c + 1, place.z, place.y, place.x);
            for (int axis = 0; axis < 3; ++axis) {
                report.text +=
                    widths[axis] ? fmt::format("{:7.3f}", calibrated ? *lengths[axis] : *widths[axis]) : "      -";
            }
            report.text += fmt::format("  {}\n", verdict_name(verdict));
        }
        const auto& [z, y, x] = outcome.shifts[c];
        if (std::hypot(z, y, x) > 0)
            shifts += fmt::format(
                "Channel {} lies {:.2f}, {:.2f}, {:.2f} voxels (Z, Y, X) from channel 1. This PSF aligns it.\n", c + 1,
                z, y, x);
    }
    report.text += shifts;
    return report;
}

}  // namespace parfocal::cli
