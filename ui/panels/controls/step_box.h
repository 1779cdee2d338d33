// Shows a step of the workflow: its mark, title and state are always seen, and its controls may fold away.
#pragma once

#include <QFrame>

#include "ui/model/steps.h"
#include "ui/panels/widgets.h"

namespace parfocal::ui {

class StepBox : public QFrame {
public:
    using Status = StepStatus (*)(const Session&);

    /// Without `unfolded`, it cannot be folded. With `lines`, its state always takes that many, and is cut to fit.
    StepBox(Session& session, const QString& title, Status status, QWidget* controls, std::optional<bool> unfolded = {},
            int lines = 0);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();
    void unfold(bool unfolded);

    Session& session_;
    int lines_;
    QString title_;
    Status status_;
    StepStatus::Mark last_mark_ = StepStatus::Mark::Waiting;
    QPushButton* heading_;
    QLabel* text_;

    QWidget* controls_;
    QPushButton* arrow_ = nullptr;
};

}  // namespace parfocal::ui
