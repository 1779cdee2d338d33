#include "ui/panels/controls/settings_form.h"

#include <QMenu>
#include <QSlider>
#include <QToolButton>
#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/settings/names.h"
#include "ui/model/support/words.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/widgets.h"
#include "ui/views/theme.h"

namespace parfocal::ui {

namespace {

// The values for several channels are typed with semicolons between, since a comma may be the decimal separator.
std::string typed_numbers(const QString& text) {
    std::string plain = typed_number(text);
    // A comma that is left is no decimal separator here, and must not pass for a list.
    std::ranges::replace(plain, ',', '?');
    std::ranges::replace(plain, ';', ',');
    return plain;
}

QString local_numbers(std::string values) {
    std::ranges::replace(values, ',', ';');
    return local(values);
}

}  // namespace

SettingsForm::SettingsForm(const std::vector<std::string>& names, Notices& notices, Get get, Set set)
    : form_(make_form(this)), names_(names), get_(std::move(get)), set_(std::move(set)) {
    for (const std::string& name : names) {
        const Setting& setting = find_setting(name);
        QWidget* field = make_field(setting, notices);
        if (setting.type == Option::Type::Flag) {
            form_->addRow(field);
        } else if (setting.of_optics) {
            QLabel* origin = origins_[name] = make_label({}, "muted");
            origin->setAccessibleName("Origin of " + qt(setting.label));
            origin->setFixedWidth(fontMetrics().horizontalAdvance("needed "));
            const bool named = setting.type == Option::Type::Number && !names_for(name).empty();
            QWidget* row = named ? make_row({field, make_names(setting), origin}) : make_row({field, origin});
            row->setToolTip(field->toolTip());
            add_row(form_, qt(setting.unit.empty() ? setting.label : setting.label + ", " + setting.unit), row);
        } else {
            add_row(form_, qt(setting.label), field, qt(setting.unit));
        }
    }
    refresh();
}

SettingsForm::SettingsForm(const std::vector<std::string>& names, Notices& notices, Document& document)
    : SettingsForm(
          names, notices, [&document] { return document.settings(); },
          [&document](const Settings& settings) { document.set_settings(settings); }) {
    connect(&document, &Document::job_changed, this, &SettingsForm::refresh);
}

void SettingsForm::refresh() {
    const Settings settings = get_();
    for (const auto& show : showers_) show(settings);
}

void SettingsForm::show_row(const std::string& name, bool visible) {
    form_->setRowVisible(static_cast<int>(std::ranges::find(names_, name) - names_.begin()), visible);
}

bool SettingsForm::assign(const Setting& setting, const std::string& value) {
    Settings settings = get_();
    if (!setting.read(settings, value)) return false;
    set_(settings);
    return true;
}

QWidget* SettingsForm::make_slider_field(const Setting& setting) {
    auto* slider = new QSlider(Qt::Horizontal);
    describe(slider, qt(setting.label), qt(setting.help) + " The middle is the automatic choice.");
    slider->setRange(static_cast<int>(setting.min / setting.step), static_cast<int>(setting.max / setting.step));
    slider->setPageStep(2);
    slider->setTickInterval(slider->maximum());
    slider->setTickPosition(QSlider::TicksBelow);
    connect(slider, &QSlider::valueChanged, this,
            [this, &setting](int steps) { assign(setting, std::to_string(steps * setting.step)); });
    QWidget* field =
        make_column({slider, make_row({make_label("Smoother", "muted"), nullptr, make_label("Sharper", "muted")})});
    showers_.emplace_back([slider, field, &setting](const Settings& now) {
        const QSignalBlocker quiet(slider);
        slider->setValue(static_cast<int>(std::lround(now.sharpness / setting.step)));
        field->setEnabled(now.chooses_smoothing());
    });
    return field;
}

QWidget* SettingsForm::make_names(const Setting& setting) {
    auto* button = new QToolButton;
    describe(button, qt(setting.label) + " by name", "Choose the medium by its name.");
    button->setIcon(icon("unfolded"));
    button->setIconSize({12, 12});
    auto* menu = new QMenu(button);
    for (const std::string& name : names_for(setting.name))
        menu->addAction(qt(name) + '\t' + number_text(*value_named(setting.name, name)), this,
                        [this, &setting, name] { assign(setting, name); });
    connect(button, &QToolButton::clicked, menu,
            [menu, button] { menu->popup(button->mapToGlobal(button->rect().bottomLeft())); });
    return button;
}

QWidget* SettingsForm::make_field(const Setting& setting, Notices& notices) {
    using Type = Option::Type;
    const QString name = qt(setting.label);
    const QString help = qt(setting.help);
    if (setting.type == Type::Flag) {
        QCheckBox* check =
            make_check(name, help, [this, &setting](bool on) { assign(setting, on ? "true" : "false"); });
        showers_.emplace_back(
            [check, &setting](const Settings& now) { check->setChecked(setting.format(now) == "true"); });
        return check;
    }
    if (setting.type == Type::Choice) {
        QComboBox* box = make_choice(name, help, {},
                                     [this, &setting](int index) { assign(setting, setting.choices.at(index).value); });
        for (const Option::Choice& choice : setting.choices) box->addItem(qt(choice.label), qt(choice.value));
        showers_.emplace_back([this, box, &setting](const Settings& now) {
            if (hints_.contains(setting.name)) box->setItemText(0, hints_[setting.name]);
            box->setCurrentIndex(box->findData(qt(setting.format(now))));
        });
        return box;
    }
    if (setting.name == "sharpness") return make_slider_field(setting);
    const bool list = setting.type == Type::Text || setting.type == Type::Bytes || setting.type == Type::Numbers;
    // What an empty box stands for.
    const std::string blank = list || setting.automatic ? setting.usual : "";
    auto* box =
        new ValueBox(name, help, local(setting.expected()).replace("with commas between", "with semicolons between"),
                     notices, [this, &setting, list, blank](const QString& text) {
                         return assign(setting, text.trimmed().isEmpty() ? blank
                                                : list                   ? text.trimmed().toStdString()
                                                                         : typed_numbers(text));
                     });
    if (!list && !setting.of_optics && setting.min >= 0 && setting.max < kNeverSaturated)
        box->set_steps(setting.step, setting.min, setting.max);
    box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    showers_.emplace_back([this, box, &setting, list, blank](const Settings& now) {
        const std::string value = setting.format(now);
        box->show_value(value == blank ? QString()
                        : list         ? qt(value)
                                       : local_numbers(value),
                        hints_.contains(setting.name) ? hints_[setting.name] : qt(blank));
    });
    return box;
}

}  // namespace parfocal::ui
