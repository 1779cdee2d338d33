#include "ui/model/session.h"

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/pipeline/result_files.h"
#include "core/record/command.h"
#include "core/settings/preset.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {

Session::Session(const QString& preferences_path, Drivers drivers)
    : services(std::move(drivers)), preferences(preferences_path) {
    document.set_settings(with_group(preferences.settings(), &Setting::of_optics, {}));
    document.offer_optics(preferences.settings());
    connect(&document, &Document::job_changed, this, [this] {
        // Until other optics are entered, those on offer stay for the next start.
        const Settings& now = document.settings();
        const bool entered = with_group(now, &Setting::of_optics, {}) != now || !document.earlier_optics();
        preferences.set_settings(entered ? now
                                         : with_group(now, &Setting::of_optics, document.earlier_optics()->settings));
        if (document.microscope()) preferences.add_microscope(qt(to_utf8(document.microscope()->path)));
    });
    connect(&document, &Document::image_opened, this, [this] {
        if (!document.is_demo()) preferences.add_recent_file(qt(document.info().name));
    });
    // The run has measured the device's pace.
    connect(&runs, &Runs::finished, &hardware, &Hardware::plan_again);

    connect(&document, &Document::job_changed, this, &Session::changed);
    connect(&document, &Document::progressed, this, &Session::changed);
    connect(&hardware, &Hardware::changed, this, &Session::changed);
    connect(&runs, &Runs::progressed, this, &Session::changed);
    connect(&resumable, &Resumable::changed, this, &Session::changed);
    connect(&filtering, &Filtering::changed, this, &Session::changed);
    connect(&viewer, &Viewer::changed, this, &Session::changed);
    connect(&measurement, &BoxMeasurement::changed, this, &Session::changed);
}

bool Session::idle() const {
    return services.idle() && !hardware.planning() && !runs.previewing() && !lesson.working() && !batch.checking();
}

QString Session::at_stake(bool closing) const {
    QStringList losses;
    if (runs.run_task().running())
        losses << (runs.current()->file.empty() ? "A run is under way." : "A run is under way, which can be resumed.");
    if (closing && batch.task().running()) losses << "The batch is under way.";
    // A filter's save ends with its image.
    if (filtering.save_task().running() || (closing && (runs.save_task().running() || files_to_save_ > 0)))
        losses << "A file is being saved.";
    if (const Index unsaved = runs.unsaved(); unsaved > 0)
        losses << counted(unsaved, "result") + (unsaved == 1 ? " is not saved." : " are not saved.");
    return losses.join(' ');
}

const Result* Session::result_to_save() const {
    std::vector<int> ids{viewer.state().right, viewer.shown_layers().front()};
    std::ranges::reverse_copy(std::views::keys(runs.results()), std::back_inserter(ids));
    for (const int id : ids) {
        const Result* result = runs.find(id);
        if (id != kPreviewLayer && result != nullptr && result->finished()) return result;
    }
    return nullptr;
}

QString Session::command() const {
#ifdef _WIN32
    constexpr Shell kShell = Shell::PowerShell;
#else
    constexpr Shell kShell = Shell::Posix;
#endif
    return (document.is_demo() ? "parfocal simulate -o demo; " : "") + qt(command_for(document.job(), kShell));
}

void Session::distil(const BeadJob& job) {
    services.notices.dismiss();
    bead_task_.start(
        [this, job, policy = document.output_policy()](const Task::Link& link) -> Call {
            return [this, job, outcome = distil_file(job, policy, link.monitor)] {
                document.open_psf(job.output);
                emit distilled(outcome);
            };
        },
        services.notices.reporter());
}

void Session::save_fitted_psf(const std::filesystem::path& path) {
    const Result* run = runs.fitted_run();
    if (run == nullptr) return;
    services.notices.dismiss();
    bead_task_.start(
        [this, path, psfs = run->record.psfs, image = run->job.scanned_info(),
         policy = document.output_policy()](const Task::Link& link) -> Call {
            link.monitor.report({"Saving the fitted PSF"});
            save_psfs(*fitted_image(psfs, image, {}, link.monitor), path, policy);
            return [this, path] { emit services.notices.told("Saved " + qt(to_utf8(path))); };
        },
        services.notices.reporter());
}

void Session::save_microscope(const std::filesystem::path& path) {
    services.notices.dismiss();
    bead_task_.start(
        [this, path, job = document.job(), policy = document.output_policy()](const Task::Link& link) -> Call {
            link.monitor.report({"Saving the microscope"});
            parfocal::save_microscope(job, path, policy);
            return [this, path] {
                preferences.add_microscope(qt(to_utf8(path)));
                emit services.notices.told("Saved " + qt(to_utf8(path)));
                emit document.job_changed();
            };
        },
        services.notices.reporter());
}

void Session::load_preset(const std::filesystem::path& path) {
    preset_task_.start(
        [this, path, base = document.settings()](const Task::Link&) -> Call {
            return [this, path, loaded = parfocal::load_preset(path, base)] {
                document.set_settings(with_group(loaded, &Setting::of_image, document.settings()));
                emit services.notices.told("Loaded the settings of " + qt(to_utf8(path)));
            };
        },
        services.notices.reporter());
}

void Session::save_preset(const std::filesystem::path& path) {
    save_file(path, [settings = document.settings()] { return preset_text(settings); });
}

void Session::save_file(const std::filesystem::path& path, std::function<std::string()> make) {
    // Not a Task: saving a second file must not cancel the first.
    ++files_to_save_;
    services.files.submit(
        [this, &files = services.files, path, make = std::move(make), policy = document.output_policy()] {
            std::optional<Error> failure;
            try {
                save_bytes(path, make(), policy);
            } catch (...) {
                failure = as_error(std::current_exception());
            }
            files.deliver([this, path, failure] {
                --files_to_save_;
                if (failure) return services.notices.report(*failure);
                emit services.notices.told("Saved " + qt(to_utf8(path)));
            });
        });
}

}  // namespace parfocal::ui
