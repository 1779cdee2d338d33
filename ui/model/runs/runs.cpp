#include "ui/model/runs/runs.h"

#include <algorithm>
#include <ranges>

#include "core/base/host_memory.h"
#include "core/base/text.h"
#include "core/io/open.h"
#include "core/pipeline/result_files.h"
#include "core/record/journal.h"
#include "ui/model/runs/shown_result.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

/// Holds a result in memory, and tells of each volume as it arrives.
class ShowingSink final : public Sink {
public:
    using Show = std::function<void(const VolumeId&, const StackPtr&)>;

    ShowingSink(const ImageInfo& info, Show show) : image_(std::make_shared<Image>(info)), show_(std::move(show)) {}

    void write(const VolumeId& id, const Reader& volume) override {
        image_->write(id, volume);
        show_(id, std::make_shared<Stack>(image_, id));
    }
    std::shared_ptr<const Image> image() const { return image_; }

private:
    std::shared_ptr<Image> image_;
    Show show_;
};

}  // namespace

Runs::Runs(Services& services, Document& document, const Hardware& hardware)
    : services_(services),
      document_(document),
      hardware_(hardware),
      run_task_(services.compute, [this] { emit progressed(); }),
      preview_task_(services.compute, [this] { emit progressed(); }),
      save_task_(services.files, [this] { emit progressed(); }) {
    pause_.setSingleShot(true);
    pause_.setInterval(60);
    connect(&pause_, &QTimer::timeout, this, &Runs::start_preview);
    connect(&document, &Document::image_opened, this, &Runs::clear);
    connect(&document, &Document::run_opened, this, &Runs::adopt_saved_run);
    connect(&document, &Document::job_changed, this, [this] { set_preview(preview_box_, preview_time_); });
}

std::uint64_t Runs::scrubber_budget() { return std::min<std::uint64_t>(host_memory_bytes() / 8, 1 << 30); }

const Result* Runs::find(int id) const {
    const auto found = results_.find(id);
    return found == results_.end() ? nullptr : &found->second;
}

const Result* Runs::fitted_run() const {
    const Document::Recipe now = document_.recipe();
    for (const auto& [id, result] : results_ | std::views::reverse) {
        if (id == kPreviewLayer || result.fitted.empty()) continue;
        const bool same = result.recipe.psfs == now.psfs &&
                          result.recipe.settings.voxel_size == now.settings.voxel_size &&
                          with_group(now.settings, &Setting::of_optics, result.recipe.settings) == now.settings;
        if (same) return &result;
    }
    return nullptr;
}

void Runs::clear() {
    preview_box_.reset();
    run_task_.cancel();
    preview_task_.cancel();
    samples_.clear();
    services_.analysis.discard(std::exchange(results_, {}));
    last_id_ = 0;
    emit changed();
}

void Runs::drop(int id) {
    if (!results_.contains(id)) return;
    services_.analysis.discard(std::move(results_.extract(id).mapped()));
}

void Runs::start() {
    if (run_task_.running() || !document_.complete()) return;
    if (needs_file()) return start_to_file({default_output(to_path(document_.info().name))});
    prepare_run();
    launch(run_task_, ++last_id_, document_.job());
}

bool Runs::needs_file() const {
    return document_.has_image() && document_.job().result_info().bytes() > 2 * services_.resident_bytes;
}

void Runs::start_to_file(const Destination& destination, const std::optional<Job>& other) {
    const Job job = other.value_or(document_.job());
    if (run_task_.running()) return;
    prepare_run();
    const int id = ++last_id_;
    results_[id] = {
        .id = id, .job = job, .recipe = document_.recipe(), .latest = {job.result_box()}, .file = destination.path};
    results_[id].resumed = destination.resume;
    run_task_.start(
        [this, id, job, destination, planned = other ? std::nullopt : hardware_.current_plan(),
         &machine = services_.machine](const Task::Link& link) -> Call {
            Watcher watcher(job, 0, false);
            const std::optional<Record> made =
                run_to_file(job, machine, destination, link.monitor, observe(id, watcher, link), planned);
            return
                [this, id, record = made ? *made : record_from(load_json(record_path(destination.path)), "The record"),
                 fitted = picture_fits(job, made.value_or(Record())),
                 image = std::shared_ptr<const Source>(open_image(destination.path))] {
                    finish_file(id, image, record, fitted);
                };
        },
        failure_of(id));
    emit began(id);
    emit changed();
}

void Runs::adopt_saved_run() {
    const SavedRun& saved = document_.saved_run().value();
    const Job job = document_.job();
    const int id = ++last_id_;
    results_[id] = {.id = id,
                    .job = job,
                    .recipe = document_.recipe(),
                    .latest = {job.result_box()},
                    .resumed = true,
                    .file = saved.path};
    stop_ = std::make_shared<std::atomic<bool>>();
    finish_file(id, saved.result, saved.record, {});
    emit began(id);
}

void Runs::finish_file(int id, const std::shared_ptr<const Source>& image, const Record& record,
                       const std::map<Index, FittedPsf>& fitted) {
    Result& result = results_.at(id);
    const Selection selection = result.job.selection();
    result.latest.file = image;
    for (const Record::Solved& volume : record.volumes) result.latest.in_file[selection.source(volume.id)] = volume.id;
    finish(id, image, record, fitted);
}

void Runs::prepare_run() {
    activity_.reset();
    // Clicking Run may just have entered a value that was refused, and that must still be seen.
    if (const auto& error = services_.notices.error(); error && error->fault() != Fault::Usage)
        services_.notices.dismiss();
    set_preview({}, 0);
    stop_ = std::make_shared<std::atomic<bool>>();
}

void Runs::stop() {
    *stop_ = true;
    emit progressed();
}

void Runs::cancel() {
    if (!run_task_.running()) return;
    const bool to_file = !results_.at(last_id_).file.empty();
    drop(last_id_--);
    run_task_.cancel();
    if (to_file) emit file_run_ended();
    emit changed();
}

void Runs::launch(Task& task, int id, const Job& job) {
    const bool preview = id == kPreviewLayer;
    Result fresh{.id = id, .job = job, .recipe = document_.recipe(), .latest = {job.result_box()}};
    // The last preview stays in view until the next has replaced each of its volumes.
    if (const Result* last = find(id); last != nullptr && last->latest.box == fresh.latest.box &&
                                       last->job.settings.channels == job.settings.channels &&
                                       last->job.settings.times == job.settings.times) {
        fresh.latest = samples_.blend(job.settings.sharpness).value_or(last->shown());
    }
    drop(id);
    results_[id] = fresh;

    const auto work = [this, id, job, preview, stop = stop_,
                       planned = preview ? std::nullopt : hardware_.current_plan(),
                       &machine = services_.machine](const Task::Link& link) -> Call {
        const Selection selection = job.selection();
        ShowingSink sink(job.result_info(), [&](const VolumeId& volume, const StackPtr& stack) {
            link.send([this, id, source = selection.source(volume), stack] {
                services_.analysis.discard(std::exchange(results_.at(id).latest.volumes[source], stack));
                emit changed();
            });
        });
        Watcher watcher(job, scrubber_budget() / (preview ? 4 : 1), preview);
        Observer observer = observe(id, watcher, link);
        observer.should_stop = [&] { return !preview && *stop; };
        observer.on_checked = [&](const VolumeId& volume, Volume trust, Volume residual) {
            link.send([this, id, source = selection.source(volume),
                       maps = std::array<StackPtr, 2>{std::make_shared<Stack>(std::move(trust)),
                                                      std::make_shared<Stack>(std::move(residual))}] {
                results_.at(id).trust.volumes[source] = maps[0];
                results_.at(id).residual.volumes[source] = maps[1];
            });
        };
        const auto checksums = preview ? nullptr : std::make_unique<Checksums>(job);
        Record record =
            run(planned ? *planned : plan(job, machine, link.monitor), machine, sink, link.monitor, observer);
        if (checksums) record.hashes = checksums->get(link.monitor);
        return [this, id, image = sink.image(), record, fitted = picture_fits(job, preview ? Record() : record)] {
            finish(id, image, record, fitted);
        };
    };
    task.start(work, failure_of(id));
    emit began(id);
    emit changed();
}

Task::Failed Runs::failure_of(int id) {
    return [this, id](const Error& error) {
        const bool to_file = !results_.at(id).file.empty();
        drop(id);
        if (id != kPreviewLayer) --last_id_;
        services_.notices.report(error);
        if (to_file) emit file_run_ended();
        emit changed();
    };
}

Observer Runs::observe(int id, Watcher& watcher, const Task::Link& link) {
    Observer observer;
    observer.on_iteration = [this, id, &watcher, &link](const Iteration& iteration) {
        const std::optional<Glimpse> glimpse = watcher.look(iteration);
        if (!glimpse) return;
        link.send([this, id, glimpse] {
            StackPtr outdated = results_.at(id).latest.find(glimpse->id);
            results_.at(id).see(*glimpse);
            services_.analysis.discard(std::move(outdated));
            if (glimpse->keep) make_room();
            // For one more point of the plot, the next report of progress is soon enough.
            if (glimpse->estimate || glimpse->iteration <= 2) emit changed();
        });
    };
    if (id == kPreviewLayer) return observer;
    observer.on_activity = [this, &link](const Activity& activity) {
        link.send([this, activity] {
            activity_ = activity;
            emit progressed();
        });
    };
    return observer;
}

void Runs::finish(int id, const std::shared_ptr<const Source>& image, const Record& record,
                  const std::map<Index, FittedPsf>& fitted) {
    Result& result = results_.at(id);
    result.fitted = fitted;
    result.image = image;
    result.record = record;
    result.stopped = id != kPreviewLayer && *stop_;
    // After a stop, the last estimate that was kept may be the result itself.
    result.kept.erase(result.iterations());
    // On several devices, a volume may have passed an iteration before that was chosen to be kept.
    const Selection selection = result.job.selection();
    std::erase_if(result.kept, [&](const auto& kept) {
        return std::ranges::any_of(record.volumes, [&](const Record::Solved& volume) {
            return volume.iterations > kept.first && !kept.second.volumes.contains(selection.source(volume.id));
        });
    });
    // The volumes that never got as far as a kept iteration stand at their last.
    for (auto& [iteration, layer] : result.kept)
        layer.volumes.insert(result.latest.volumes.begin(), result.latest.volumes.end());
    result.scrubbed.reset();
    if (id == kPreviewLayer && !result.job.settings.same_smoothing) samples_.add(result.job, result.latest);
    if (!result.file.empty()) {
        result.saved.insert(result.iterations());
        emit file_run_ended();
    }
    emit changed();
    emit finished(id);
}

/// The oldest runs give up their earlier iterations first.
void Runs::make_room() {
    std::uint64_t bytes = 0;
    for (auto entry = results_.rbegin(); entry != results_.rend() && entry->first != kPreviewLayer; ++entry) {
        Result& result = entry->second;
        bytes += result.kept_bytes();
        if (bytes <= scrubber_budget() || result.kept.empty()) continue;
        result.scrubbed.reset();
        services_.analysis.discard(std::exchange(result.kept, {}));
    }
}

void Runs::set_preview(const std::optional<Box>& box, Index time) {
    if (!box && !preview_box_) return;
    preview_box_ = box;
    preview_time_ = time;
    preview_task_.cancel();
    samples_.pause();
    if (box) {
        pause_.start();
    } else {
        pause_.stop();
        drop(kPreviewLayer);
    }
    emit changed();
}

void Runs::start_preview() {
    if (!preview_box_ || !document_.complete()) {
        drop(kPreviewLayer);
        emit changed();
        return;
    }
    Job job = document_.job();
    job.settings.crop = crop_of(*preview_box_);
    job.settings.times = {preview_time_};
    // A GPU would compile kernels for each new size of box, which takes longer than the CPU needs for all of it.
    job.settings.device = "cpu";
    job.settings.engine.reset();
    job.settings.check = false;
    // The PSF that a run has fitted serves its previews. Until there is one they take the ideal PSF, since a fit takes
    // long.
    job.choices = std::make_shared<Choices>();
    const Result* fitted = fitted_run();
    if (job.psfs.empty())
        job.settings.fit_psf = fitted != nullptr && fitted->job.settings.channels == job.settings.channels;
    for (Index c = 0; fitted != nullptr && c < std::ssize(fitted->record.psfs); ++c)
        job.choices->fitted[c] = fitted->record.psfs[c].fitted.value();
    // While only the sharpness moves, the last preview's trial and the samples still hold.
    const Result* last = find(kPreviewLayer);
    Document::Recipe recipe = document_.recipe();
    if (last != nullptr) recipe.settings.sharpness = last->recipe.settings.sharpness;
    if (last != nullptr && !job.settings.same_smoothing && recipe == last->recipe &&
        last->job.settings.crop == job.settings.crop && last->job.settings.times == job.settings.times)
        job.choices = last->job.choices;
    else
        samples_.clear();
    launch(preview_task_, kPreviewLayer, job);
}

void Runs::remove(int id) {
    if (id == kPreviewLayer) return set_preview({}, 0);
    if (current() != nullptr && current()->id == id) return cancel();
    drop(id);
    emit changed();
}

void Runs::scrub(int id, Index iteration) {
    Result& result = results_.at(id);
    result.scrubbed.reset();
    for (const auto& [number, layer] : result.kept) {
        if (std::abs(number - iteration) < std::abs(result.shown_iteration() - iteration)) result.scrubbed = number;
    }
    emit changed();
}

void Runs::save(int id, const std::filesystem::path& path) {
    const Result* result = find(id);
    if (result == nullptr || !result->finished() || !result->file.empty() || save_task_.running()) return;
    services_.notices.dismiss();
    OutputPolicy policy = document_.output_policy();
    policy.protect(result->job.input_names());
    save_task_.start(
        [this, id, path, policy, image = result->image, iteration = result->shown_iteration(),
         shown = ShownResult(*result, document_.settings())](const Task::Link& link) -> Call {
            shown.save(path, policy, link.monitor);
            return [this, id, path, image, iteration] {
                if (find(id) != nullptr && find(id)->image == image) results_.at(id).saved.insert(iteration);
                emit services_.notices.told("Saved " + qt(to_utf8(path)));
                emit changed();
            };
        },
        services_.notices.reporter());
}

Index Runs::unsaved() const {
    return std::ranges::count_if(results_, [](const auto& entry) {
        return entry.first != kPreviewLayer && entry.second.finished() && entry.second.saved.empty();
    });
}

}  // namespace parfocal::ui
