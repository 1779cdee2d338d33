#include "app/python/arrays.h"
#include "app/python/bindings.h"
#include "core/job/json.h"
#include "core/job/plan.h"

namespace nb = nanobind;

namespace parfocal::python {
namespace {

Job make_job(const std::shared_ptr<Source>& image, const std::vector<std::shared_ptr<Source>>& psfs,
             const std::shared_ptr<Source>& mask, const std::map<std::string, std::string>& settings,
             const std::optional<std::filesystem::path>& scratch) {
    return {.image = image,
            .psfs = {psfs.begin(), psfs.end()},
            .mask = mask,
            .settings = settings_of(settings),
            .scratch = scratch.value_or(""),
            .skip_hashes = true};
}

std::string describe_job(const Job& job) {
    const Selection selection = job.selection();
    std::vector<std::string> step_files;
    for (const FilterStep& step : job.settings.before) std::ranges::copy(step.files(), std::back_inserter(step_files));
    return json_text({{"step_files", step_files},
                      {"times", selection.times},
                      {"channels", selection.channels},
                      {"origin", json_of(selection.box.origin)},
                      {"shape", json_of(selection.box.shape)},
                      {"settings", json_of(job.settings)}});
}

}  // namespace

Settings settings_of(const std::map<std::string, std::string>& flags) {
    Settings settings;
    for (const auto& [name, text] : flags) find_setting(name).set(settings, text);
    return settings;
}

void bind_jobs(nb::module_& module) {
    module.def("setting_names", [] {
        std::vector<std::string> names;
        for (const Setting& setting : all_settings()) names.push_back(setting.name);
        return names;
    });

    nb::class_<Job>(module, "Job")
        .def(nb::new_(&make_job), nb::arg("image"), nb::arg("psfs"), nb::arg("mask").none(), nb::arg("settings"),
             nb::arg("scratch").none())
        .def("describe", describe_job)
        .def("follow",
             [](Job& job, const std::string& volume) { job.precedent = solved_from(Json::parse(volume)).precedent(); })
        .def("adopt",
             [](Job& job, const std::string& findings) { job.findings = findings_from(Json::parse(findings)); });

    nb::class_<Machine>(module, "Machine")
        .def(nb::init<>())
        .def("devices",
             [](Machine& machine) {
                 return without_gil(nb::none(), [&](const Monitor&) {
                     Json all = Json::array();
                     for (const Device& device : machine.inventory().devices) all.push_back(json_of(device));
                     return json_text(all);
                 });
             })
        .def("plan",
             [](Machine& machine, const Job& job) {
                 return without_gil(nb::none(), [&](const Monitor& monitor) {
                     return json_text(json_of(plan(job, machine, monitor)));
                 });
             })
        .def(
            "run",
            [](Machine& machine, const Job& job, const ResultArray& out, const nb::handle& progress) {
                ArraySink sink({out.data(), out.size()}, job.result_info());
                return without_gil(progress, [&](const Monitor& monitor) {
                    return json_text(json_of(run(job, machine, sink, monitor)));
                });
            },
            nb::arg("job"), nb::arg("out").noconvert(), nb::arg("progress").none());
}

}  // namespace parfocal::python
