// Starts, stops and keeps the runs on the open image, and its preview.
#pragma once

#include <QObject>
#include <QTimer>

#include "core/pipeline/to_file.h"
#include "ui/model/document/hardware.h"
#include "ui/model/runs/result.h"
#include "ui/model/runs/sharpness_samples.h"

namespace parfocal::ui {

class Runs : public QObject {
    Q_OBJECT

public:
    Runs(Services& services, Document& document, const Hardware& hardware);

    /// Returns the memory that all runs together may take for earlier iterations. The preview may take a quarter more.
    static std::uint64_t scrubber_budget();

    /// The document must be complete.
    void start();
    /// Tells whether the document's result is too large to be held, so that it has to go straight to a file.
    bool needs_file() const;
    /// Without a job, it runs that of the document.
    void start_to_file(const Destination& destination, const std::optional<Job>& other = {});
    /// Ends the run and keeps its estimate.
    void stop();
    /// Ends the run and discards it, though one that writes to a file can be resumed.
    void cancel();
    const Task& run_task() const { return run_task_; }
    bool stopping() const { return run_task_.running() && *stop_; }
    /// Returns null unless a run is under way.
    const Result* current() const { return run_task_.running() ? find(last_id_) : nullptr; }

    /// It holds nothing unless a run is under way.
    const std::optional<Activity>& activity() const { return activity_; }

    /// The box is deconvolved, at that time point, whenever the job changes.
    void set_preview(const std::optional<Box>& box, Index time);
    const std::optional<Box>& preview_box() const { return preview_box_; }
    bool previewing() const { return pause_.isActive() || preview_task_.running(); }

    /// They are sorted by id, so the preview comes first.
    const std::map<int, Result>& results() const { return results_; }
    const Result* find(int id) const;
    /// Returns the newest finished run whose PSF was fitted, if the optics are still those that it had.
    const Result* fitted_run() const;
    void remove(int id);
    /// Shows the kept iteration that is nearest.
    void scrub(int id, Index iteration);

    /// Saves a finished run at the iteration that is shown, with its record.
    void save(int id, const std::filesystem::path& path);
    const Task& save_task() const { return save_task_; }
    /// Counts the finished runs that were never saved.
    Index unsaved() const;

signals:
    void changed();
    void progressed();
    void began(int id);
    void finished(int id);
    /// This is sent when a run that writes to a file has ended, whether it finished, failed or was cancelled.
    void file_run_ended();

private:
    void clear();
    void adopt_saved_run();
    void prepare_run();
    void finish_file(int id, const std::shared_ptr<const Source>& image, const Record& record,
                     const std::map<Index, FittedPsf>& fitted);
    void launch(Task& task, int id, const Job& job);
    Task::Failed failure_of(int id);
    /// Sends what is seen of the run to the window.
    Observer observe(int id, Watcher& watcher, const Task::Link& link);
    void finish(int id, const std::shared_ptr<const Source>& image, const Record& record,
                const std::map<Index, FittedPsf>& fitted);
    void start_preview();
    void make_room();
    void drop(int id);

    Services& services_;
    Document& document_;
    const Hardware& hardware_;
    std::map<int, Result> results_;
    int last_id_ = 0;
    std::optional<Activity> activity_;
    std::shared_ptr<std::atomic<bool>> stop_ = std::make_shared<std::atomic<bool>>();
    std::optional<Box> preview_box_;
    Index preview_time_ = 0;
    QTimer pause_;
    SharpnessSamples samples_{services_};
    Task run_task_, preview_task_, save_task_;
};

}  // namespace parfocal::ui
