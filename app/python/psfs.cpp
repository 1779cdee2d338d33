// Models, fits, distils and measures PSFs. One that is fitted or distilled comes with the report of its command.
#include "app/python/bindings.h"
#include "core/pipeline/psf_report.h"
#include "core/pipeline/result_files.h"

namespace nb = nanobind;

namespace parfocal::python {
namespace {

using Made = std::pair<std::shared_ptr<Source>, std::string>;

/// `make` fills the report, and the warnings are added to it.
Made with_report(const nb::handle& progress,
                 const std::function<std::shared_ptr<Source>(const Monitor&, Json& report)>& make) {
    return without_gil(progress, [&](const Monitor& monitor) -> Made {
        std::vector<Warning> warnings;
        Json report = Json::object();
        const std::shared_ptr<Source> psf = make(recording_warnings(monitor, warnings), report);
        report["warnings"] = json_of(warnings);
        return {psf, json_text(report)};
    });
}

Made model(const Triple& shape, const Flags& flags) {
    const Settings settings = settings_of(flags);
    return with_report(nb::none(), [&](const Monitor& monitor, Json&) {
        return centred(model_psfs(settings, from_triple(shape), monitor), settings.voxel_size);
    });
}

Made fit(const Job& job, const std::optional<Triple>& lengths, Machine& machine, const nb::handle& progress) {
    const auto shape = lengths ? std::optional(from_triple(*lengths)) : std::nullopt;
    return with_report(progress, [&](const Monitor& monitor, Json& report) {
        const std::vector<PsfUsed> psfs = fit_psfs(job, machine, monitor);
        std::shared_ptr<Source> image = fitted_image(psfs, job.scanned_info(), shape, monitor);
        report = widths_json(measure_psfs(*image));
        report["psfs"] = json_of(psfs);
        return image;
    });
}

Made distil(const std::shared_ptr<Source>& beads, double bead_um, const Flags& flags, const nb::handle& progress) {
    const Settings settings = settings_of(flags);
    return with_report(progress, [&](const Monitor& monitor, Json& report) {
        const BeadOutcome outcome = distil_beads(beads, {.bead_um = bead_um, .settings = settings}, monitor);
        report = widths_json(measure_psfs(*outcome.psfs));
        report.update(json_of(outcome));
        return outcome.psfs;
    });
}

}  // namespace

void bind_psfs(nb::module_& module) {
    module.def("model_psf", model);
    module.def("fit_psf", fit, nb::arg("job"), nb::arg("shape").none(), nb::arg("machine"), nb::arg("progress").none());
    module.def("distil_psf", distil, nb::arg("beads"), nb::arg("bead_um"), nb::arg("settings"),
               nb::arg("progress").none());
    module.def("measure_psf", [](const Source& psf, const Flags& flags) {
        return without_gil(nb::none(), [&, given = settings_of(flags).voxel_size](const Monitor&) {
            return json_text(widths_json(measure_psfs(psf, given)));
        });
    });
}

}  // namespace parfocal::python
