#include "ui/model/batch/batch.h"

#include <fmt/format.h>

#include <QDateTime>
#include <algorithm>

#include "core/base/text.h"
#include "core/io/open.h"
#include "ui/model/batch/report.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace fs = std::filesystem;

Batch::Batch(Services& services, Document& document)
    : services_(services),
      document_(document),
      list_task_(services.files),
      choice_task_(services.files),
      check_task_(services.files),
      task_(services.compute, [this] { emit progressed(); }),
      report_task_(services.files) {
    pause_.setSingleShot(true);
    pause_.setInterval(200);
    connect(&pause_, &QTimer::timeout, this, [this] { check_next(0); });
    connect(&document, &Document::job_changed, this, &Batch::check_again);
}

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
    for (const BatchRow& row : rows_) queued.emplace(row.input.path, row.input.series);
    for (const BatchImage& image : list.images) {
        if (!queued.emplace(image.path, image.series).second) continue;
        BatchRow& row = rows_.emplace_back(BatchRow{++last_id_, image});
        if (!task_.running()) continue;
        files_->protect(image.path);
        row.job = job_of(row);
        row.output = files_->name_output(image);
    }
    check_again();
}

void Batch::remove(const Ids& ids) {
    std::erase_if(rows_, [&](const BatchRow& row) { return ids.contains(row.id) && row.state != State::Running; });
    check_again();
}

Index Batch::count(State state) const { return std::ranges::count(rows_, state, &BatchRow::state); }

qsizetype Batch::place_of(Index id) const {
    return std::ranges::lower_bound(rows_, id, {}, &BatchRow::id) - rows_.begin();
}

void Batch::set_options(const Options& options) {
    options_ = options;
    check_again();
}

void Batch::choose(const Ids& ids, const std::function<void(BatchRow::Choice&)>& change) {
    if (task_.running()) return;
    for (BatchRow& row : rows_) {
        if (!ids.contains(row.id)) continue;
        change(row.choice);
        row = {row.id, row.input, row.choice};
    }
    check_again();
}

void Batch::choose_psf(const Ids& ids, const fs::path& path) {
    choice_task_.start(
        [this, ids, path](const Task::Link&) -> Call {
            return [this, ids, psf = std::shared_ptr<const Source>(open_image(fs::absolute(path)))] {
                choose(ids, [&](BatchRow::Choice& choice) { choice.psfs = std::vector{psf}; });
            };
        },
        services_.notices.reporter());
}

void Batch::choose_microscope(const Ids& ids, const fs::path& path) {
    choice_task_.start(
        [this, ids, path](const Task::Link&) -> Call {
            BatchRow::Choice chosen{.psfs = std::vector<std::shared_ptr<const Source>>(),
                                    .microscope = std::make_shared<SavedMicroscope>(fs::absolute(path))};
            if (chosen.microscope->has_psfs) chosen.psfs->push_back(open_image(chosen.microscope->path));
            return [this, ids, chosen] {
                choose(ids, [&](BatchRow::Choice& choice) {
                    std::erase_if(choice.settings,
                                  [](const auto& entry) { return find_setting(entry.first).of_optics; });
                    std::tie(choice.psfs, choice.microscope) = std::tie(chosen.psfs, chosen.microscope);
                });
            };
        },
        services_.notices.reporter());
}

void Batch::choose_open_optics(const Ids& ids) {
    const Job open = document_.job();
    choose(ids, [&](BatchRow::Choice& choice) {
        for (const Setting& setting : all_settings()) {
            if (setting.of_optics || setting.name == "voxel-size")
                choice.settings[setting.name] = setting.format(open.settings);
        }
        std::tie(choice.psfs, choice.microscope) = std::tie(open.psfs, document_.microscope());
    });
}

Job Batch::job_of(const BatchRow& row) const {
    Job job = document_.job();
    const Settings page = job.settings;
    job.image.reset();
    if (!options_.with_image_settings) {
        job.settings = with_group(job.settings, &Setting::of_image, {});
        job.mask.reset();
    }
    job.settings.series.reset();
    if (document_.has_image() && to_path(document_.info().name) == row.input.path && !row.choice.microscope) {
        std::tie(job.settings.voxel_size, job.settings.skew_deg, job.settings.skew_axis, job.settings.geometry) =
            std::tie(page.voxel_size, page.skew_deg, page.skew_axis, page.geometry);
    } else if (document_.has_image()) {
        // What was entered for the open image, or came with its microscope, says nothing of another file.
        job.settings = with_group(job.settings, &Setting::of_optics, {});
        if (document_.psf_origin() == Document::PsfOrigin::Microscope || document_.is_demo()) job.psfs.clear();
        if (document_.microscope() && !document_.microscope()->shifts_um.empty())
            job.settings = with_channel_shifts(job.settings, {}, {});
    }
    job.psfs = row.choice.psfs.value_or(job.psfs);
    for (const auto& [name, text] : row.choice.settings) find_setting(name).set(job.settings, text);
    if (!job.psfs.empty()) std::tie(job.settings.depth_psfs, job.settings.fit_psf) = std::pair(0, std::nullopt);
    return job;
}

void Batch::prepare() {
    OutputPolicy policy = document_.output_policy();
    policy.overwrite = options_.replace;
    std::vector<fs::path> taken;
    std::set<std::string> auxiliary;
    for (BatchRow& row : rows_) {
        if (row.state == State::Done) {
            taken.push_back(row.output);
            continue;
        }
        row.job = job_of(row);
        for (const std::string& name : row.job.input_names()) auxiliary.insert(name);
    }
    policy.protect({auxiliary.begin(), auxiliary.end()});
    const bool shares = std::ranges::any_of(rows_, [](const BatchRow& row) { return row.job.settings.same_smoothing; });
    files_ = std::make_shared<BatchRun>(Job{.settings = {.same_smoothing = shares}}, options_.folder, options_.ending,
                                        policy, taken);
    for (BatchRow& row : rows_) {
        files_->protect(row.input.path);
        if (row.state != State::Done) row.output = files_->name_output(row.input);
    }
}

void Batch::check_again() {
    if (!task_.running()) {
        check_task_.cancel();
        for (BatchRow& row : rows_) {
            if (row.state != State::Done) row = {row.id, row.input, row.choice};
        }
        rows_.empty() ? pause_.stop() : pause_.start();
    }
    emit changed();
}

void Batch::check_next(qsizetype from) {
    if (from == 0) prepare();
    const auto row = std::find_if(rows_.begin() + from, rows_.end(), [](const BatchRow& each) { return !each.check; });
    if (row != rows_.end()) {
        check_task_.start(
            [this, files = files_, own = *row, replace = options_.replace](const Task::Link& link) -> Call {
                return [this, id = own.id, check = own.checked(*files, replace, link.monitor)] {
                    rows_.at(place_of(id)).check = check;
                    emit row_changed(place_of(id));
                    check_next(place_of(id) + 1);
                };
            },
            services_.notices.reporter());
    }
    emit progressed();
}

QString Batch::obstacle() const {
    if (document_.opening_psf()) return "The PSF is being opened.";
    const auto follows_page = [](const BatchRow& row) { return row.state != State::Done && !row.choice.psfs; };
    const bool incomplete = options_.with_image_settings ? document_.channel_without_psf().has_value()
                                                         : std::ranges::count(document_.psfs(), nullptr) > 0;
    if (incomplete && std::ranges::any_of(rows_, follows_page))
        return "Give each channel its PSF on the Deconvolve page first.";
    if (count(State::Waiting) + count(State::Failed) == 0)
        return rows_.empty() ? "Add files or a folder." : "Every image is done.";
    if (checking()) return "Checking the images…";
    const auto can_run = [](const BatchRow& row) {
        return row.state != State::Done && (!row.check || !row.check->error);
    };
    return std::ranges::any_of(rows_, can_run)
               ? QString()
               : "The images that are left cannot run as they are. Select them, and give them what they lack.";
}

void Batch::start() {
    if (task_.running() || !obstacle().isEmpty()) return;
    services_.notices.dismiss();
    for (BatchRow& row : rows_) {
        if (row.state == State::Failed)
            row = {.id = row.id, .input = row.input, .choice = row.choice, .check = row.check};
    }
    report_.clear();
    prepare();
    start_next();
    emit changed();
}

void Batch::start_next() {
    const auto row = std::ranges::find(rows_, State::Waiting, &BatchRow::state);
    if (row == rows_.end()) {
        emit services_.notices.told(qt(batch_summary(count(State::Done), count(State::Failed))));
        return finish();
    }
    row->state = State::Running;
    task_.start(
        [this, files = files_, own = *row, destination = files_->destination(row->output),
         &machine = services_.machine](const Task::Link& link) -> Call {
            return [this, done = own.restored(*files, destination, machine, link.monitor)] {
                rows_.at(place_of(done.id)) = done;
                emit row_changed(place_of(done.id));
                start_next();
            };
        },
        services_.notices.reporter());
    emit row_changed(row - rows_.begin());
}

void Batch::finish() {
    services_.compute.submit([&machine = services_.machine] { machine.rest(); });
    emit changed();
    const auto first = std::ranges::find(rows_, State::Done, &BatchRow::state);
    if (first == rows_.end()) return;
    const QString name = QDateTime::currentDateTime().toString("'batch_'yyyy-MM-dd_HHmmss'.html'");
    report_task_.start(
        [this, rows = rows_, path = first->output.parent_path() / path_of(name)](const Task::Link&) -> Call {
            save_bytes(path, report_html(rows), {.overwrite = true});
            return [this, path] {
                report_ = path;
                emit progressed();
            };
        },
        services_.notices.reporter());
}

void Batch::cancel() {
    if (!task_.running()) return;
    std::ranges::find(rows_, State::Running, &BatchRow::state)->state = State::Waiting;
    task_.cancel();
    finish();
}

}  // namespace parfocal::ui
