// Holds a queue of images that are checked in the background, and deconvolved from disk to disk.
#pragma once

#include <QObject>
#include <QTimer>
#include <set>

#include "ui/model/batch/row.h"

namespace parfocal::ui {

class Batch : public QObject {
    Q_OBJECT

public:
    using State = BatchRow::State;
    using Ids = std::set<Index>;

    struct Options {
        std::filesystem::path folder;  ///< Empty puts each result beside its image.
        bool replace = false;
        /// If set, the open image's voxel size, skew, crop, channels, times and mask apply too.
        bool with_image_settings = false;
        std::string ending;  ///< The ending picks the format. Empty takes the usual one.
    };

    Batch(Services& services, Document& document);

    /// Adds a row for each series of these files and folders. Of a folder, PSFs and earlier results are left out.
    void add(const std::vector<std::filesystem::path>& paths);
    /// Removes those rows, except one that is running.
    void remove(const Ids& ids);
    const std::vector<BatchRow>& rows() const { return rows_; }
    /// Names each file that the last addition has left out, and why.
    const QStringList& left_out() const { return left_out_; }
    Index count(State state) const;

    const Options& options() const { return options_; }
    void set_options(const Options& options);
    /// Changes what is chosen for those rows. One that is done then waits to be done again.
    void choose(const Ids& ids, const std::function<void(BatchRow::Choice&)>& change);
    void choose_psf(const Ids& ids, const std::filesystem::path& path);
    void choose_microscope(const Ids& ids, const std::filesystem::path& path);
    /// Gives those rows the optics and the voxel size that were entered for the open image, and its microscope.
    void choose_open_optics(const Ids& ids);

    bool checking() const { return pause_.isActive() || check_task_.running(); }
    /// Says why the queue cannot start, or returns empty text if it can.
    QString obstacle() const;
    /// Does the rows that wait, and those that failed again. A change of the Deconvolve page no longer reaches them.
    void start();
    /// Leaves the current row waiting, to be resumed.
    void cancel();
    const Task& task() const { return task_; }
    /// Names the web page of the last batch. It is empty until that is written.
    const std::filesystem::path& report() const { return report_; }

signals:
    void changed();
    void row_changed(qsizetype row);
    void progressed();

private:
    void append(const BatchList& list);
    Job job_of(const BatchRow& row) const;
    /// Gives each row that is not done its job and the name of its result.
    void prepare();
    void check_again();
    void check_next(qsizetype from);
    void start_next();
    /// Frees what the rows have left on the devices, and writes the report.
    void finish();
    qsizetype place_of(Index id) const;

    Services& services_;
    Document& document_;
    Options options_;
    std::vector<BatchRow> rows_;
    Index last_id_ = 0;
    std::vector<std::filesystem::path> unlisted_;
    QStringList left_out_;
    std::shared_ptr<BatchRun> files_;
    std::filesystem::path report_;
    QTimer pause_;
    Task list_task_, choice_task_, check_task_, task_, report_task_;
};

}  // namespace parfocal::ui
