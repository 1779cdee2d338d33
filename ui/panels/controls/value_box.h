// A ValueBox is a box to type a value in. Qt's spin boxes round what they show and drop what they cannot read; this one
// shows exactly the value in force, and says why it refuses another.
#pragma once

#include <QAbstractSpinBox>
#include <functional>

#include "ui/model/support/services.h"

namespace parfocal::ui {

class ValueBox : public QAbstractSpinBox {
public:
    /// Takes the value and says whether it was valid.
    using Take = std::function<bool(const QString&)>;

    /// `expected` finishes the sentence "Give …".
    ValueBox(const QString& name, const QString& help, QString expected, Notices& notices, Take take);

    /// Adds arrows that move a number within these limits.
    void set_steps(double step, double least, double most);
    /// Leaves alone what the user is typing.
    void show_value(const QString& text, const QString& placeholder = {});
    /// Takes what was typed. Returns false if it was refused.
    bool commit();
    void stepBy(int steps) override;
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    StepEnabled stepEnabled() const override;
    void wheelEvent(QWheelEvent* event) override;

private:
    void mark_refused(bool refused);

    QString expected_, shown_;
    Notices& notices_;
    Take take_;
    double step_ = 0, least_ = 0, most_ = 0;
};

/// Takes what was typed in all boxes of a dialog. Returns false if one was refused.
bool commit_all(const QWidget& dialog);

/// Makes a box for a number from `least` to `most`.
ValueBox* make_number_box(const QString& name, const QString& help, double least, double most, Notices& notices,
                          const std::function<void(double)>& take);

}  // namespace parfocal::ui
