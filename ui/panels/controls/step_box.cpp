#include "ui/panels/controls/step_box.h"

#include "ui/views/theme.h"

namespace parfocal::ui {
namespace {

QIcon mark_icon(StepStatus::Mark mark) {
    switch (mark) {
        case StepStatus::Mark::Busy:
            return icon("busy", &Tones::second_trace);
        case StepStatus::Mark::Ready:
            return icon("ready", &Tones::good);
        case StepStatus::Mark::Caution:
            return icon("caution", &Tones::caution);
        case StepStatus::Mark::Blocked:
            return icon("blocked", &Tones::danger);
        case StepStatus::Mark::Waiting:
            break;
    }
    return icon("waiting", &Tones::muted);
}

}  // namespace

StepBox::StepBox(Session& session, const QString& title, Status status, QWidget* controls, std::optional<bool> unfolded,
                 int lines)
    : session_(session),
      lines_(lines),
      title_(title),
      status_(status),
      text_(make_note("muted")),

      controls_(controls) {
    setObjectName("step");
    const auto toggle = [this] {
        session_.preferences.set_window("unfolded-" + title_.toLower(), controls_->isHidden());
        unfold(controls_->isHidden());
    };
    heading_ = make_button(title, unfolded ? "Show or hide this step's controls." : "", toggle);
    heading_->setAccessibleName(title + " step");
    heading_->setFlat(true);
    heading_->setProperty("heading", true);
    heading_->setIcon(mark_icon(last_mark_));
    heading_->setIconSize({18, 18});
    heading_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    text_->setAccessibleName(title + " status");
    text_->setContentsMargins(25, 0, 0, 0);
    // The fields below must not move when the words change.
    if (lines > 0) text_->setFixedHeight(lines * fontMetrics().lineSpacing());
    text_->setAlignment(Qt::AlignTop);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 3, 10, 7);
    layout->setSpacing(0);
    QWidget* top = make_row({heading_});
    controls->setContentsMargins(3, 6, 0, 0);
    for (QWidget* part : std::initializer_list<QWidget*>{top, text_, controls}) layout->addWidget(part);
    if (unfolded) {
        arrow_ = make_button({}, heading_->accessibleDescription(), toggle);
        arrow_->setAccessibleName("Fold " + title);
        arrow_->setFlat(true);
        arrow_->setFocusPolicy(Qt::NoFocus);
        top->layout()->addWidget(arrow_);
        unfold(session.preferences.window("unfolded-" + title.toLower(), *unfolded).toBool());
    } else {
        heading_->setFocusPolicy(Qt::NoFocus);
        heading_->setAttribute(Qt::WA_TransparentForMouseEvents);
    }
    connect(&session, &Session::changed, this, &StepBox::refresh);
    refresh();
}

void StepBox::resizeEvent(QResizeEvent* /*event*/) { refresh(); }

void StepBox::unfold(bool unfolded) {
    if (arrow_ == nullptr) return;
    controls_->setVisible(unfolded);
    arrow_->setIcon(icon(unfolded ? "unfolded" : "folded", &Tones::muted));
}

void StepBox::refresh() {
    const StepStatus status = status_(session_);
    // Each line but the last loses a part of its width where it wraps.
    const int line = text_->contentsRect().width(), room = line + (lines_ - 1) * line * 7 / 10;
    set_note(text_, lines_ > 0 ? fontMetrics().elidedText(status.text, Qt::ElideRight, room) : status.text);
    text_->setToolTip(plain_tip(status.text));
    text_->setAccessibleDescription(status.text);

    if (std::exchange(last_mark_, status.mark) == status.mark) return;
    heading_->setIcon(mark_icon(status.mark));
    if (status.mark == StepStatus::Mark::Blocked) unfold(true);
}

}  // namespace parfocal::ui
