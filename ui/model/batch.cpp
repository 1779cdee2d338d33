#include "ui/model/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/pipeline/batch.h"
#include "core/pipeline/to_file.h"
#include "core/record/journal.h"
#include "core/settings/job.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace fs = std::filesystem;
namespace {

/// The window never asks whether to resume: it goes on where it can, and otherwise starts over.
Record deconvolve_file(const Job& job, Destination destination, Machine& machine, const Monitor& monitor) {
    if (std::error_code unknown; !destination.policy.overwrite && fs::exists(destination.path, unknown)) {
        throw Error(Fault::File, fmt::format("{} already exists.", to_utf8(destination.path)),
                    "Tick 'Replace existing results', or choose another folder.");
    }
    try {
        destination.resume = Journal::find(destination.path).has_value();
        return run_to_file(job, machine, destination, monitor).value_or(Record());
    } catch (const CannotResume&) {
        return run_to_file(job, machine, {destination.path, destination.policy}, monitor).value();
    }
}

}  // namespace

Batch::Batch(Services& services, Document& document)
    : services_(services),
      document_(document),
      list_task_(services.files),
      task_(services.compute, [this] { emit progressed(); }) {}

void Batch::add(const std::vector<fs::path>& paths) {
    // This start cancels a listing that is under way, so it takes over that one's paths.
    unlisted_.insert(unlisted_.end(), paths.begin(), paths.end());
    Job job = document_.job();
    job.image.reset();
    OutputPolicy own;
    own.protect(job.input_names());
    list_task_.start(
        [this, all = unlisted_, auxiliary = own.inputs](const Task::Link& link) -> Call {
            BatchList list({}, auxiliary);
            for (const fs::path& path : all) list.add(fs::absolute(path), link.monitor);
            return [this, list] { append(list); };
        },
        [this](const Error& error) {
            unlisted_.clear();
            services_.notices.report(error);
        });
}

void Batch::append(const BatchList& list) {
    left_out_.clear();
    for (const auto& [path, reason] : list.left_out)
        left_out_ << qt(fmt::format("{} is left out, because {}.", to_utf8(path.filename()), reason));
    if (list.images.empty() && !unlisted_.empty()) {
        services_.notices.report(
            {Fault::File, fmt::format("{} holds no image to deconvolve.", to_utf8(unlisted_.front())),
             "Choose the folder that holds the stacks themselves; folders within it are not searched."});
    }
    unlisted_.clear();
    std::set<std::pair<fs::path, std::optional<Index>>> queued;
    for (const Item& item : items_) queued.emplace(item.input.path, item.input.series);
    for (const BatchImage& image : list.images) {
        if (!queued.emplace(image.path, image.series).second) continue;
        items_.push_back({image});
        if (files_) files_->protect(image.path);
    }
    emit changed();
}

void Batch::remove(std::vector<Index> rows) {
    std::ranges::sort(rows, std::greater());
    for (const Index row : rows) {
        if (items_.at(row).state != State::Running) items_.erase(items_.begin() + row);
    }
    emit changed();
}

Index Batch::count(State state) const { return std::ranges::count(items_, state, &Item::state); }

QString Batch::obstacle() const {
    if (document_.opening_psf()) return "The PSF is being opened.";
    if (document_.channel_without_psf()) return "Give each channel its PSF on the Deconvolve page first.";
    if (count(State::Waiting) + count(State::Failed) == 0)
        return items_.empty() ? "Add files or a folder." : "Every file is done.";
    return {};
}

void Batch::start(const Options& options) {
    if (task_.running() || !obstacle().isEmpty()) return;
    if (!options.with_image_settings && std::ranges::count(document_.psfs(), nullptr) > 0) {
        return services_.notices.report({Fault::Usage, "Not every channel has a PSF.",
                                         "Give each its PSF, or apply the open image's choice of channels too."});
    }
    services_.notices.dismiss();
    Job job = document_.job();
    job.image.reset();
    job.settings.series.reset();
    if (!options.with_image_settings) {
        job.settings = with_group(job.settings, &Setting::of_image, {});
        job.mask.reset();
    }
    OutputPolicy policy = document_.output_policy();
    policy.overwrite = options.replace;
    std::vector<fs::path> taken;
    for (Item& item : items_) {
        if (item.state == State::Failed) item = {item.input};
        if (item.state == State::Done) taken.push_back(item.output);
    }
    files_ = std::make_shared<BatchRun>(job, options.folder, options.ending, policy, taken);
    for (const Item& item : items_) files_->protect(item.input.path);
    start_next();
}

void Batch::start_next() {
    const auto item = std::ranges::find(items_, State::Waiting, &Item::state);
    if (item == items_.end()) {
        rest();
        emit services_.notices.told(qt(batch_summary(count(State::Done), count(State::Failed))));
        emit changed();
        return;
    }
    item->output = files_->name_output(item->input);
    item->state = State::Running;
    task_.start(
        [this, files = files_, file = *item, destination = files_->destination(item->output),
         &machine = services_.machine](const Task::Link& link) -> Call {
            Item done = file;
            const auto step = [&](const Job& job, const Destination& to) {
                const Record record = deconvolve_file(job, to, machine, link.monitor);
                std::tie(done.seconds, done.warnings) = std::tie(record.seconds, record.warnings);
            };
            done.error = files->run(file.input, destination, step, link.monitor);
            done.state = done.error ? State::Failed : State::Done;
            return [this, done] {
                running_item() = done;
                start_next();
            };
        },
        services_.notices.reporter());
    emit changed();
}

void Batch::rest() {
    services_.compute.submit([&machine = services_.machine] { machine.rest(); });
}

Batch::Item& Batch::running_item() { return *std::ranges::find(items_, State::Running, &Item::state); }

void Batch::cancel() {
    if (!task_.running()) return;
    running_item().state = State::Waiting;
    task_.cancel();
    rest();
    emit changed();
}

}  // namespace parfocal::ui
