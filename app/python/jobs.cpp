#include "app/python/bindings.h"
#include "core/image/image.h"
#include "core/pipeline/run.h"
#include "core/record/json.h"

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
            .scratch = scratch.value_or("")};
}

void set_filter(Job& job, const std::string& name, const std::map<std::string, std::string>& options,
                const std::map<std::string, std::shared_ptr<Source>>& images) {
    job.filter = {name};
    job.filter_images = {images.begin(), images.end()};
    for (const auto& [option, text] : options) job.filter->set(option, text);
    for (const auto& [option, source] : images) job.filter->set(option, source->info().name);
}

std::string describe_plan(const Plan& planned) {
    Json json = json_of(planned.layout.devices, planned.layout.tiling);
    json.update({{"result", json_of(planned.operation->result)}, {"keeps_units", planned.operation->keeps_units}});
    return json_text(json);
}

std::string describe_job(const Job& job) {
    const Selection selection = job.selection();
    std::vector<std::string> step_files;
    for (const FilterStep& step : job.settings.before) std::ranges::copy(step.files(), std::back_inserter(step_files));
    return json_text({{"step_files", step_files},
                      {"times", selection.times},
                      {"channels", selection.channels},

                      {"shape", json_of(selection.box.shape)},
                      {"deskewed", job.deskewing().has_value()},
                      {"settings", json_of(job.settings)}});
}

/// Gives what a form needs to know of a setting, or of an option of a filter.
Json field_of(const Option& option) {
    Json choices = Json::object();
    for (const Option::Choice& choice : option.choices) choices[choice.value] = choice.label;
    if (option.type == Option::Type::Flag) choices = {{"false", "No"}, {"true", "Yes"}};
    return {{"name", option.key()},      {"label", option.label},
            {"help", option.help},       {"unit", option.unit},
            {"usual", option.usual},     {"choices", choices},
            {"example", option.example}, {"image", option.type == Option::Type::File}};
}

}  // namespace

Settings settings_of(const std::map<std::string, std::string>& flags) {
    Settings settings;
    for (const auto& [name, text] : flags) find_setting(name).set(settings, text);
    return settings;
}

void bind_jobs(nb::module_& module) {
    module.def("declarations", [] {
        Json settings = Json::object(), filters = Json::array();
        for (const Setting& setting : all_settings())
            (settings[setting.key()] = field_of(setting))["of_optics"] = setting.of_optics;
        for (const FilterKind& kind : all_filters()) {
            filters.push_back(
                {{"name", kind.name}, {"label", kind.label}, {"help", kind.help}, {"options", Json::array()}});
            for (const Option& option : kind.options) filters.back()["options"].push_back(field_of(option));
        }
        return json_text({{"settings", settings}, {"filters", filters}});
    });
    module.def("absolute_steps", [](const std::string& text) { return format_steps(parse_steps(text)); });
    nb::class_<Job>(module, "Job")
        .def(nb::new_(&make_job), nb::arg("image"), nb::arg("psfs"), nb::arg("mask").none(), nb::arg("settings"),
             nb::arg("scratch").none())
        .def("describe", describe_job)
        .def("set_filter", set_filter);
    nb::class_<Plan>(module, "Plan").def("describe", describe_plan);

    nb::class_<Machine>(module, "Machine")
        .def("__init__",
             [](Machine* place, const std::filesystem::path& tester) { new (place) Machine({.tester = tester}); })
        .def("devices",
             [](Machine& machine) {
                 return without_gil(nb::none(),
                                    [&](const Monitor&) { return json_text(json_of(machine.inventory().devices)); });
             })
        .def(
            "plan",
            [](Machine& machine, const Job& job, const nb::handle& progress) {
                return without_gil(progress, [&](const Monitor& monitor) { return plan(job, machine, monitor); });
            },
            nb::arg("job"), nb::arg("progress").none())
        .def(
            "run",
            [](Machine& machine, const Plan& planned, const nb::ndarray<nb::c_contig, nb::device::cpu>& out,
               const nb::handle& progress) {
                ArraySink sink(std::span(static_cast<std::byte*>(out.data()), out.nbytes()), planned.operation->result);
                return without_gil(progress, [&](const Monitor& monitor) {
                    return json_text(json_of(run(planned, machine, sink, monitor)));
                });
            },
            nb::arg("plan"), nb::arg("out").noconvert(), nb::arg("progress").none());
}

}  // namespace parfocal::python
