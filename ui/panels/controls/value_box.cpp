#include "ui/panels/controls/value_box.h"

#include <QLineEdit>
#include <QStyle>
#include <QWheelEvent>
#include <algorithm>

#include "core/base/text.h"
#include "ui/model/support/words.h"
#include "ui/panels/widgets.h"

namespace parfocal::ui {

ValueBox::ValueBox(const QString& name, const QString& help, QString expected, Notices& notices, Take take)
    : expected_(std::move(expected)), notices_(notices), take_(std::move(take)) {
    describe(this, name, help);
    setButtonSymbols(NoButtons);
    setFocusPolicy(Qt::StrongFocus);
    connect(this, &QAbstractSpinBox::editingFinished, this, &ValueBox::commit);
}

void ValueBox::set_steps(double step, double least, double most) {
    step_ = step;
    least_ = least;
    most_ = most;
    setButtonSymbols(UpDownArrows);
}

void ValueBox::show_value(const QString& text, const QString& placeholder) {
    const bool typing = (hasFocus() || property("refused").toBool()) && lineEdit()->text() != shown_;
    shown_ = text;
    lineEdit()->setPlaceholderText(placeholder);
    if (typing || lineEdit()->text() == text) return;
    lineEdit()->setText(text);
    lineEdit()->setCursorPosition(0);
}

bool ValueBox::commit() {
    const QString typed = lineEdit()->text();
    mark_refused(false);
    if (notices_.error() && notices_.error()->fault() == Fault::Usage &&
        (typed != shown_ || window()->inherits("QDialog")))
        notices_.dismiss();
    if (typed == shown_) return true;
    lineEdit()->setText(shown_);
    if (take_(typed)) return true;
    // What was typed stays to be corrected. But a panel that the user has left must show the value that is in force.
    if (hasFocus() || window()->inherits("QDialog")) {
        lineEdit()->setText(typed);
        mark_refused(true);
    }
    notices_.report({Fault::Usage, QString("%1 cannot be '%2'.").arg(accessibleName(), typed).toStdString(),
                     ("Give " + expected_ + '.').toStdString()});
    return false;
}

void ValueBox::mark_refused(bool refused) {
    if (property("refused").toBool() == refused) return;
    setProperty("refused", refused);
    style()->polish(this);
}

bool commit_all(const QWidget& dialog) {
    return std::ranges::all_of(dialog.findChildren<QAbstractSpinBox*>(), [](QAbstractSpinBox* child) {
        auto* box = dynamic_cast<ValueBox*>(child);
        return box == nullptr || box->commit();
    });
}

void ValueBox::stepBy(int steps) {
    const double now = parse_number(typed_number(lineEdit()->text())).value_or(least_);
    lineEdit()->setText(number_text(std::clamp(now + steps * step_, least_, most_), 9));
    commit();
}

QSize ValueBox::sizeHint() const {
    return {fontMetrics().horizontalAdvance("0.00000") + 8, fontMetrics().height() + 8};
}

QAbstractSpinBox::StepEnabled ValueBox::stepEnabled() const {
    return step_ > 0 ? StepUpEnabled | StepDownEnabled : StepEnabled();
}

void ValueBox::wheelEvent(QWheelEvent* event) { event->ignore(); }

ValueBox* make_number_box(const QString& name, const QString& help, double least, double most, Notices& notices,
                          const std::function<void(double)>& take) {
    const QString expected = QString("a number from %1 to %2").arg(number_text(least), number_text(most));
    return new ValueBox(name, help, expected, notices, [=](const QString& text) {
        const std::optional<double> value = parse_number(typed_number(text));
        const bool valid = value && *value >= least && *value <= most;
        if (valid) take(*value);
        return valid;
    });
}

}  // namespace parfocal::ui
