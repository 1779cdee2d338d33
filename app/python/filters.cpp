#include "app/python/arrays.h"
#include "app/python/bindings.h"
#include "core/job/filter_job.h"

namespace nb = nanobind;

namespace parfocal::python {
namespace {

using Texts = std::map<std::string, std::string>;

FilterJob make_filter_job(const std::shared_ptr<Source>& image, const std::string& name, const Texts& options,
                          const std::map<std::string, std::shared_ptr<Source>>& images, const Texts& settings) {
    FilterJob job{image, {name}, {images.begin(), images.end()}, settings_of(settings)};
    for (const auto& [option, text] : options) job.step.set(option, text);
    for (const auto& [option, source] : images) job.step.set(option, source->info().name);
    return job;
}

}  // namespace

void bind_filters(nb::module_& module) {
    module.def("absolute_steps", [](const std::string& text) { return format_steps(parse_steps(text)); });
    nb::class_<FilterJob>(module, "FilterJob")
        .def(nb::new_(&make_filter_job))
        .def("keeps_units", &FilterJob::keeps_units, nb::call_guard<nb::gil_scoped_release>())
        .def("describe",
             [](const FilterJob& job) {
                 return without_gil(nb::none(), [&](const Monitor&) { return json_text(json_of(job.result_info())); });
             })
        .def(
            "run",
            [](const FilterJob& job, Machine& machine, const nb::ndarray<nb::c_contig, nb::device::cpu>& out,
               const nb::handle& progress) {
                return without_gil(progress, [&](const Monitor& monitor) {
                    return json_text(json_of(
                        run_filter(job, machine, {static_cast<std::byte*>(out.data()), out.nbytes()}, monitor)));
                });
            },
            nb::arg("machine"), nb::arg("out").noconvert(), nb::arg("progress").none());
}

}  // namespace parfocal::python
