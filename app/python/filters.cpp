#include "app/python/arrays.h"
#include "app/python/bindings.h"
#include "core/job/filter_job.h"

namespace nb = nanobind;

namespace parfocal::python {
namespace {

using Texts = std::map<std::string, std::string>;

CheckedFilter make_filter_job(const std::shared_ptr<Source>& image, const std::string& name, const Texts& options,
                              const std::map<std::string, std::shared_ptr<Source>>& images, const Texts& settings) {
    FilterJob job{image, {name}, {images.begin(), images.end()}, settings_of(settings)};
    for (const auto& [option, text] : options) job.step.set(option, text);
    for (const auto& [option, source] : images) job.step.set(option, source->info().name);
    std::optional<CheckedFilter> checked;
    without_gil(nb::none(), [&](const Monitor&) {
        checked.emplace(job);
        return std::string();
    });
    return std::move(*checked);
}

}  // namespace

void bind_filters(nb::module_& module) {
    module.def("absolute_steps", [](const std::string& text) { return format_steps(parse_steps(text)); });
    nb::class_<CheckedFilter>(module, "FilterJob")
        .def(nb::new_(&make_filter_job))
        .def("keeps_units", [](const CheckedFilter& job) { return job.filter->keeps_units(); })
        .def("describe", [](const CheckedFilter& job) { return json_text(json_of(job.result)); })
        .def(
            "run",
            [](const CheckedFilter& job, Machine& machine, const nb::ndarray<nb::c_contig, nb::device::cpu>& out,
               const nb::handle& progress) {
                return without_gil(progress, [&](const Monitor& monitor) {
                    return json_text(json_of(
                        run_filter(job, machine, {static_cast<std::byte*>(out.data()), out.nbytes()}, monitor)));
                });
            },
            nb::arg("machine"), nb::arg("out").noconvert(), nb::arg("progress").none());
}

}  // namespace parfocal::python
