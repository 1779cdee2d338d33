#include "ui/model/filtering.h"

#include "core/base/text.h"
#include "core/image/image.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

constexpr Shape kLargestPreview{1, 1024, 1024};

Volume filtered_part(const Plan& planned, Machine& machine, const Monitor& monitor, QStringList& warnings) {
    const ImageInfo& info = planned.operation->result;
    std::vector<std::byte> samples(info.bytes());
    ArraySink sink(samples, info);
    for (const Warning& warning : run(planned, machine, sink, monitor).warnings) warnings << qt(warning.message);
    return ArraySource(info, {samples.data(), [](const void*) {}}, ArraySource::dense(info)).read({});
}

}  // namespace

Filtering::Filtering(Services& services, Document& document, const Viewer& viewer)
    : services_(services),
      document_(document),
      viewer_(viewer),
      preview_task_(services.analysis, [this] { emit changed(); }),
      save_task_(services.compute, [this] { emit changed(); }) {
    connect(&viewer, &Viewer::changed, this, &Filtering::start_preview);
    connect(&document, &Document::job_changed, this, &Filtering::start_preview);
}

void Filtering::begin(const std::string& name) {
    end();
    notices.dismiss();
    step_ = {name};
    for (const Option& option : find_filter(name).options) {
        if (!option.example.empty()) step_.set(option.name, option.example);
    }
    if (earlier_.contains(name)) step_ = earlier_[name];
    const std::vector<FilterStep>& in_use = document_.settings().before;
    if (const auto used = std::ranges::find(in_use, name, &FilterStep::name); used != in_use.end()) step_ = *used;
    start_preview();
}

void Filtering::end() {
    if (!step_.name.empty()) earlier_[step_.name] = step_;
    step_ = {};
    asked_.reset();
    preview_ = {};
    preview_task_.cancel();
    save_task_.cancel();
}

bool Filtering::set(const std::string& option, const std::string& text) {
    try {
        if (text.empty()) step_.options.erase(option);
        if (!text.empty()) step_.set(option, text);
    } catch (const Error&) {
        return false;
    }
    if (!text.empty()) step_.options.erase(find_filter(step_.name).option(option).instead_of);
    start_preview();
    emit changed();
    return true;
}

Job Filtering::job() const {
    return {.image = document_.job().image, .settings = document_.settings(), .filter = step_};
}

void Filtering::start_preview() {
    if (step_.name.empty() || !document_.has_image()) return;
    const ViewState& view = viewer_.state();
    const Box box = document_.scanned_around(view.cursor, kLargestPreview);
    Job part = job();
    part.settings = {.voxel_size = part.settings.voxel_size,
                     .device = "cpu",
                     .crop = crop_of(box),
                     .channels = {view.channel},
                     .times = {view.time}};
    if (std::exchange(asked_, std::pair(step_, part.settings)) == asked_) return;
    preview_task_.start(
        [this, part](const Task::Link& link) -> Call {
            const Job raw{.image = part.image, .settings = part.settings};
            Volume plane(raw.selection().box.shape);
            raw.input({})({}, plane.view());
            Preview made{std::make_shared<Stack>(std::move(plane))};
            try {
                // The preview has a machine of its own, since the window's may be deconvolving.
                Machine machine;
                const Plan planned = plan(part, machine, link.monitor);
                QStringList warnings;
                made.after = std::make_shared<Stack>(filtered_part(planned, machine, link.monitor, warnings));
                made.problem = warnings.join('\n');
                made.keeps_units = planned.operation->keeps_units;
            } catch (const Error& error) {
                made.problem = qt(error.what());
            }
            return [this, made, step = *part.filter] { std::tie(preview_, previewed_step_) = std::tie(made, step); };
        },
        [this](const Error& error) { preview_ = {.problem = qt(error.what())}; });
}

void Filtering::save_deskewed(const std::filesystem::path& path) {
    end();
    step_ = {kDeskew};
    save(path);
    step_ = {};
}

void Filtering::save(const std::filesystem::path& path) {
    notices.dismiss();
    save_task_.start(
        [this, path, whole = job(), policy = document_.output_policy(),
         &machine = services_.machine](const Task::Link& link) -> Call {
            run_to_file(whole, machine, {path, policy}, link.monitor);
            return [this, path] {
                emit services_.notices.told("Saved " + qt(to_utf8(path)));
                emit saved(path);
            };
        },
        (step_.name == kDeskew ? services_.notices : notices).reporter());
}

void Filtering::use_before_deconvolution() {
    Settings settings = document_.settings();
    auto place = std::ranges::find(settings.before, step_.name, &FilterStep::name);
    // A flat belongs to the camera's pixels, so it comes before anything is moved.
    if (place == settings.before.end())
        place = settings.before.emplace(std::ranges::find(settings.before, "shift", &FilterStep::name));
    *place = step_;
    document_.set_settings(settings);
    emit services_.notices.told(qt(find_filter(step_.name).label) + " now comes before each deconvolution.");
}

}  // namespace parfocal::ui
