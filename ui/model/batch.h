// Holds a queue of files that are deconvolved with the document's PSFs and settings, from disk to disk.
#pragma once

#include <QObject>

#include "core/pipeline/batch.h"
#include "ui/model/document/document.h"

namespace parfocal::ui {

class Batch : public QObject {
    Q_OBJECT

public:
    enum class State : std::uint8_t { Waiting, Running, Done, Failed };

    struct Item {
        BatchImage input;
        std::filesystem::path output;
        State state = State::Waiting;
        std::optional<Error> error;
        double seconds = 0;
        std::vector<Warning> warnings;
    };

    struct Options {
        std::filesystem::path folder;  ///< Empty puts each result beside its image.
        bool replace = false;
        /// If set, the open image's voxel size, crop, channels, times and mask apply too.
        bool with_image_settings = false;
        std::string ending;  ///< The ending picks the format. Empty takes the usual one.
    };

    Batch(Services& services, Document& document);

    /// Adds a row for each series of these files and folders. Of a folder, PSFs and earlier results are left out.
    void add(const std::vector<std::filesystem::path>& paths);
    /// Removes those rows, except one that is running.
    void remove(std::vector<Index> rows);
    const std::vector<Item>& items() const { return items_; }
    /// Names each file that the last addition has left out, and why.
    const QStringList& left_out() const { return left_out_; }
    Index count(State state) const;

    /// Says why the queue cannot start, or returns empty text if it can.
    QString obstacle() const;
    /// Does the files that wait, and those that failed again. The settings are taken as they are now.
    void start(const Options& options);
    /// Leaves the current file waiting, to be resumed.
    void cancel();
    const Task& task() const { return task_; }

signals:
    void changed();
    void progressed();

private:
    void append(const BatchList& list);
    void start_next();
    /// Frees what the files have left on the devices.
    void rest();
    Item& running_item();

    Services& services_;
    Document& document_;
    std::vector<Item> items_;
    std::vector<std::filesystem::path> unlisted_;
    QStringList left_out_;
    std::shared_ptr<BatchRun> files_;
    Task list_task_, task_;
};

}  // namespace parfocal::ui
