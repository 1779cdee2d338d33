#include "app/python/bindings.h"
#include "core/image/image.h"
#include "core/pipeline/cluster.h"
#include "core/pipeline/run.h"
#include "core/pipeline/saved_microscope.h"
#include "core/pipeline/sixteen_bits.h"
#include "core/record/json.h"
#include "core/record/report.h"

namespace nb = nanobind;

namespace parfocal::python {
namespace {

using Path = std::optional<std::filesystem::path>;

/// The flags override the preset, and both override the microscope.
Job make_job(const std::shared_ptr<Source>& image, const std::vector<std::shared_ptr<Source>>& psfs,
             const std::shared_ptr<Source>& mask, const Flags& flags, const Path& scratch, const Path& preset,
             const Path& microscope) {
    Job job{.image = image,
            .psfs = {psfs.begin(), psfs.end()},
            .mask = mask,
            .settings = settings_of(flags, preset ? load_preset(*preset, {}) : Settings()),
            .scratch = scratch.value_or("")};
    if (!microscope) return job;
    const SavedMicroscope saved(*microscope);
    job.settings = saved.applied_to(job.settings, image->info());
    if (saved.has_psfs && psfs.empty()) job.psfs = {open_input(saved.path, {})};
    return job;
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
    return json_text({{"format", kRecordFormat},
                      {"step_files", step_files},
                      {"times", selection.times},
                      {"channels", selection.channels},
                      {"origin", json_of(selection.box.origin)},
                      {"result", json_of(job.result_info())},
                      {"shape", json_of(selection.box.shape)},
                      {"deskewed", job.deskewing().has_value()},
                      {"settings", json_of(job.settings)}});
}

/// Gives what a form needs to know of a setting, or of an option of a filter.
Json field_of(const Option& option) {
    Json choices = Json::object();
    for (const Option::Choice& choice : option.choices) choices[choice.value] = choice.label;
    if (option.type == Option::Type::Flag) choices = {{"false", "No"}, {"true", "Yes"}};
    return {{"name", option.key()},       {"label", option.label},
            {"help", option.help},        {"unit", option.unit},
            {"usual", option.usual},      {"choices", choices},
            {"example", option.example},  {"image", option.type == Option::Type::File},
            {"advanced", option.advanced}};
}

ArraySink sink_for(const DenseArray& out, const Plan& planned) {
    return {std::span(static_cast<std::byte*>(out.data()), out.nbytes()), planned.operation->result};
}

/// `maps` is empty, or has the arrays for the noise map and the residual.
std::string run_plan(Machine& machine, const Plan& planned, const DenseArray& out, const std::vector<DenseArray>& maps,
                     const nb::handle& progress) {
    ArraySink sink = sink_for(out, planned);
    Observer observer;
    if (!maps.empty()) {
        observer.on_checked = [&](const VolumeId& id, const Volume& noise, const Volume& residual) {
            sink_for(maps.at(0), planned).write(id, reader_of(noise.view()));
            sink_for(maps.at(1), planned).write(id, reader_of(residual.view()));
        };
    }
    return without_gil(progress, [&](const Monitor& monitor) {
        Record record = run(planned, machine, sink, monitor, observer);
        if (planned.job.filter || planned.job.settings.dtype != SampleType::Uint16) return json_text(json_of(record));
        const auto read = [&](Index first, std::span<float> values) {
            std::copy_n(static_cast<const float*>(out.data()) + first, values.size(), values.begin());
        };
        record.output_scale = as_recorded(scales_for_16_bits(planned.operation->result, read, monitor));
        return json_text(json_of(record));
    });
}

std::string estimate_plan(Machine& machine, const Plan& planned, const std::optional<std::string>& previous) {
    const auto earlier = previous ? std::optional(estimates_in(Json::parse(*previous))) : std::nullopt;
    return without_gil(nb::none(), [&](const Monitor& monitor) {
        return json_text(json_of(estimate(planned, machine, earlier, monitor)));
    });
}

std::string solve_plan(Machine& machine, const Plan& planned, const DenseArray& out, const std::string& estimated) {
    ArraySink sink = sink_for(out, planned);
    return without_gil(nb::none(), [&](const Monitor& monitor) {
        return json_text(json_of(solve(planned, machine, estimates_in(Json::parse(estimated)), sink, monitor)));
    });
}

std::string methods_of(const std::string& record) try {
    return methods_text(record_from(Json::parse(record), "`record`"));
} catch (const Json::exception& error) {
    throw Error(Fault::Usage, "`record` is not the record of a deconvolution.", {}, error.what());
}

}  // namespace

Settings settings_of(const Flags& flags, Settings settings) {
    for (const auto& [name, text] : flags) find_setting(name).set(settings, text);
    return settings;
}

void bind_jobs(nb::module_& module) {
    module.def("declarations", [] {
        Json settings = Json::object(), filters = Json::array();
        for (const Setting& setting : all_settings()) {
            (settings[setting.key()] = field_of(setting))
                .update({{"of_optics", setting.of_optics},
                         {"of_image", setting.of_image},
                         {"of_machine", setting.of_machine}});
        }
        for (const FilterKind& kind : all_filters()) {
            filters.push_back(
                {{"name", kind.name}, {"label", kind.label}, {"help", kind.help}, {"options", Json::array()}});
            for (const Option& option : kind.options) filters.back()["options"].push_back(field_of(option));
        }
        return json_text({{"settings", settings}, {"filters", filters}});
    });
    module.def("absolute_steps", [](const std::string& text) { return format_steps(parse_steps(text)); });
    module.def("methods_text", methods_of);
    nb::class_<Job>(module, "Job")
        .def(nb::new_(&make_job), nb::arg("image"), nb::arg("psfs"), nb::arg("mask").none(), nb::arg("settings"),
             nb::arg("scratch").none(), nb::arg("preset").none() = nb::none(),
             nb::arg("microscope").none() = nb::none())
        .def("for_volume", [](const Job& job, Index t, Index c) { return job.for_volume({t, c}); })
        .def("share_smoothing",
             [](Job& job, Job& other) {
                 if (!job.settings.same_smoothing) return;
                 if (!other.choices) other.choices = std::make_shared<Choices>();
                 job.choices = other.choices;
             })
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
        .def("run", run_plan, nb::arg("plan"), nb::arg("out").noconvert(), nb::arg("maps").noconvert(),
             nb::arg("progress").none())
        .def("estimate", estimate_plan, nb::arg("plan"), nb::arg("previous").none())
        .def("solve", solve_plan, nb::arg("plan"), nb::arg("out").noconvert(), nb::arg("estimated"));
}

}  // namespace parfocal::python
