#include "ui/panels/widgets.h"

#include <QAction>
#include <QRegularExpression>
#include <QScrollArea>
#include <QToolButton>
#include <QWheelEvent>

namespace parfocal::ui {
namespace {

/// Scrolling a panel must not change the setting that passes under the mouse.
class SteadyComboBox final : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

QWidget* make_box(QBoxLayout::Direction direction, std::initializer_list<QWidget*> widgets, int margin) {
    auto* box = new QWidget;
    auto* layout = new QBoxLayout(direction, box);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(6);
    for (QWidget* widget : widgets) {
        if (widget != nullptr) {
            layout->addWidget(widget);
        } else {
            layout->addStretch(1);
        }
    }
    return box;
}

}  // namespace

void describe(QWidget* widget, const QString& name, const QString& help) {
    widget->setAccessibleName(name);
    widget->setAccessibleDescription(help);
    widget->setToolTip(plain_tip(help));
}

QString plain_tip(const QString& text) {
    return text.isEmpty() ? text : "<p>" + text.toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

QLabel* make_label(const QString& text, const char* style) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    if (style != nullptr) label->setProperty(style, true);
    return label;
}

QLabel* make_note(const char* style) {
    QLabel* note = make_label({}, style);
    note->setWordWrap(true);
    note->setMinimumWidth(1);
    return note;
}

void set_note(QLabel* note, const QString& text) {
    static const QRegularExpression long_word(R"((\S{28})(?=\S))");
    // A zero-width space.
    note->setText(QString(text).replace(long_word, "\\1\u200B"));
    note->setHidden(text.isEmpty());
}

QPushButton* make_button(const QString& text, const QString& help, const std::function<void()>& clicked) {
    auto* button = new QPushButton(QString(text).replace('&', "&&"));
    describe(button, QString(text).remove("…"), help);
    QObject::connect(button, &QPushButton::clicked, button, clicked);
    return button;
}

QPushButton* make_button(QAction* action, const QString& text) {
    QPushButton* button = make_button(text, {}, [action] { action->trigger(); });
    button->setToolTip(action->toolTip());
    button->setAccessibleName(action->iconText());
    button->setEnabled(action->isEnabled());
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

QWidget* make_tool(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAccessibleName(action->iconText());
    button->setIconSize({20, 20});
    return button;
}

QCheckBox* make_check(const QString& text, const QString& help, const std::function<void(bool)>& clicked) {
    auto* check = new QCheckBox(text);
    describe(check, text, help);
    QObject::connect(check, &QCheckBox::clicked, check, clicked);
    return check;
}

QComboBox* make_choice(const QString& name, const QString& help, const QStringList& items,
                       const std::function<void(int)>& chosen) {
    auto* box = new SteadyComboBox;
    describe(box, name, help);
    box->addItems(items);
    box->setFocusPolicy(Qt::StrongFocus);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(4);
    box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    QObject::connect(box, &QComboBox::activated, box, chosen);
    return box;
}

void set_choices(QComboBox* box, const QStringList& items, qsizetype current) {
    bool same = box->count() == items.size();
    for (int i = 0; same && i < box->count(); ++i) same = box->itemText(i) == items[i];
    if (!same) {
        box->clear();
        box->addItems(items);
    }
    if (box->currentIndex() != current) box->setCurrentIndex(static_cast<int>(current));
}

QSlider* make_slider(const QString& name, const QString& help, const std::function<void(int)>& moved) {
    auto* slider = new QSlider(Qt::Horizontal);
    describe(slider, name, help);
    slider->setPageStep(5);
    QObject::connect(slider, &QSlider::valueChanged, slider, moved);
    return slider;
}

void set_slider(QSlider* slider, qint64 first, qint64 last, qint64 value) {
    const QSignalBlocker quiet(slider);
    slider->setRange(static_cast<int>(first), static_cast<int>(last));
    slider->setValue(static_cast<int>(value));
}

QProgressBar* make_progress(const QString& name) {
    auto* bar = new QProgressBar;
    bar->setAccessibleName(name);
    bar->setRange(0, 1000);
    bar->setTextVisible(false);
    return bar;
}

void set_progress(QProgressBar* bar, bool running, double fraction) {
    bar->setVisible(running);
    bar->setValue(qRound(1000 * fraction));
}

QWidget* make_row(std::initializer_list<QWidget*> widgets) { return make_box(QBoxLayout::LeftToRight, widgets, 0); }

QWidget* make_column(std::initializer_list<QWidget*> widgets, int margin) {
    return make_box(QBoxLayout::TopToBottom, widgets, margin);
}

QFormLayout* make_form(QWidget* parent) {
    auto* form = new QFormLayout(parent);
    form->setContentsMargins({});
    form->setVerticalSpacing(5);
    form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    return form;
}

void add_row(QFormLayout* form, const QString& label, QWidget* field, const QString& unit) {
    QLabel* name = make_label(label);
    name->setToolTip(field->toolTip());
    name->setMinimumWidth(name->fontMetrics().horizontalAdvance('0') * 13);
    form->addRow(name, unit.isEmpty() ? field : make_row({field, make_label(unit, "muted")}));
}

QWidget* make_scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

}  // namespace parfocal::ui
