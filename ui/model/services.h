#pragma once

#include <QObject>
#include <QString>
#include <optional>

#include "core/job/machine.h"
#include "ui/model/task.h"

namespace parfocal::ui {

/// What the window has to tell its user.
class Notices : public QObject {
    Q_OBJECT

public:
    /// Stays until it is dismissed or replaced.
    void report(const Error& error);
    Task::Failed reporter();
    void dismiss();
    const std::optional<Error>& error() const { return error_; }

signals:
    void changed();
    /// Passing good news, such as where a file was saved.
    void told(const QString& text);

private:
    std::optional<Error> error_;
};

/// An error with what a bug report needs.
QString error_details(const Error& error);

/// What every part of the model shares.
struct Services {
    explicit Services(Drivers drivers) : machine(std::move(drivers)) {}

    bool idle() const { return compute.idle() && files.idle() && analysis.idle(); }

    Notices notices;
    Machine machine;  ///< Only for work on `compute`.
    Worker compute, files, analysis;
};

}  // namespace parfocal::ui
