#include "ui/panels/dialogs/filter_dialog.h"

#include <QDialog>
#include <QPointer>

#include "core/base/text.h"
#include "ui/model/support/words.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/widgets.h"
#include "ui/views/tile.h"

namespace parfocal::ui {
namespace {

using Type = Option::Type;

constexpr const char* kDialogName = "filter";

class FilterDialog final : public QDialog {
public:
    FilterDialog(Session& session, Dialogs& dialogs, QWidget* window, const FilterKind& kind)
        : QDialog(window), session_(session), filtering_(session.filtering), dialogs_(dialogs), kind_(kind) {
        setObjectName(kDialogName);
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(qt(kind.label));
        QLabel* help = make_note("muted");
        set_note(help, qt(kind.help) + '.');
        problem_->setAccessibleName("What the filter needs");
        auto* fields = new QWidget;
        QFormLayout* form = make_form(fields);
        for (const Option& option : kind.options) add_field(form, option);
        QWidget* side = make_column({help, fields, problem_, nullptr});
        side->setFixedWidth(340);
        QWidget* pictures = make_row({before_, after_});
        pictures->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(make_row({side, make_column({pictures, ranges_})}), 1);
        layout->addWidget(make_buttons());
        resize(1000, 440);

        connect(&filtering_, &Filtering::changed, this, &FilterDialog::refresh);
        connect(&filtering_.notices, &Notices::changed, this, &FilterDialog::refresh);
        connect(&filtering_, &Filtering::saved, this, [this](const Dialogs::Path& path) {
            accept();
            if (!open_->isChecked()) return;
            // Or the result would be corrected twice.
            Settings settings = session_.document.settings();
            std::erase_if(settings.before, [&](const FilterStep& step) { return step.name == kind_.name; });
            session_.document.set_settings(settings);
            dialogs_.open_image(path);
        });
        connect(&session.document, &Document::image_opened, this, &QDialog::reject);
        connect(this, &QDialog::finished, this, [this] {
            disconnect(&filtering_, nullptr, this, nullptr);
            disconnect(&session_.document, nullptr, this, nullptr);
            setObjectName({});
            filtering_.end();
        });
        refresh();
    }

private:
    void add_field(QFormLayout* form, const Option& option) {
        const QString label = qt(option.label), help = qt(option.help);
        const auto set = [this, &option](const std::string& text) { return filtering_.set(option.name, text); };
        const auto value = [this, &option] { return qt(filtering_.step().text(option.name)); };
        if (option.type == Type::Flag) {
            QCheckBox* check = make_check(label, help, [set](bool on) { set(on ? "true" : "false"); });
            showers_.emplace_back([=] { check->setChecked(value() == "true"); });
            form->addRow(check);
        } else if (option.type == Type::Choice) {
            QComboBox* box =
                make_choice(label, help, {}, [set, &option](int index) { set(option.choices.at(index).value); });
            for (const Option::Choice& choice : option.choices) box->addItem(qt(choice.label));
            showers_.emplace_back([=] { box->setCurrentText(value()); });
            add_row(form, label, box);
        } else if (option.type == Type::File) {
            add_row(form, label, make_file_field(option));
        } else {
            // Where a comma is the decimal separator, spaces part the numbers.
            const bool spaced = local(".") == "," && option.type != Type::Letters;
            const QString expected =
                spaced ? qt(option.expected()).replace("commas", "spaces").replace("0,1.5,-2", "0 1,5 -2")
                       : qt(option.expected());
            auto* box = new ValueBox(label, help, expected, filtering_.notices, [=](QString text) {
                text = text.simplified().replace("; ", ";").replace(" ;", ";");
                if (spaced) text.replace(',', '.');
                return set(text.replace(", ", ",").replace(' ', ',').toStdString());
            });
            box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
            showers_.emplace_back(
                [=] { box->show_value(spaced ? value().replace(',', ' ').replace('.', ',') : value()); });
            add_row(form, label, box, qt(option.unit));
        }
    }

    QWidget* make_file_field(const Option& option) {
        const QString label = qt(option.label);
        QPushButton* choose = make_button(label, qt(option.help), [this, label, &option] {
            dialogs_.open_file("Open the " + label.toLower(), Dialogs::image_filter(),
                               [this, self = QPointer<QDialog>(this), &option](const Dialogs::Path& path) {
                                   if (self) filtering_.set(option.name, to_utf8(path));
                               });
        });
        QPushButton* remove =
            make_button("Remove", "Do without it.", [this, &option] { filtering_.set(option.name, {}); });
        choose->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        showers_.emplace_back([this, choose, remove, &option] {
            const std::string path = filtering_.step().text(option.name);
            choose->setText(path.empty() ? "Choose…" : file_name(path).replace('&', "&&"));
            remove->setVisible(!path.empty() && !option.required);
        });
        for (QPushButton* button : {choose, remove}) button->setAutoDefault(false);
        return make_row({choose, remove});
    }

    QWidget* make_buttons() {
        open_ = make_check("Open the result", "Work on the filtered image once it is saved.", [](bool) {});
        open_->setChecked(true);
        use_ = make_button("Use before deconvolution",
                           "Correct the image as it is read, in every run and batch, without saving it.", [this] {
                               if (!commit_all(*this)) return;
                               filtering_.use_before_deconvolution();
                               accept();
                           });
        save_ = make_button("Apply and save…",
                            "Filter the image, within its crop and its chosen channels, into a new file.",
                            [this] { save(); });
        close_ = make_button("Close", "Leave the image as it is.",
                             [this] { filtering_.save_task().running() ? filtering_.cancel() : reject(); });
        // Return enters a value, and must not also press a button.
        for (QPushButton* button : {use_, save_, close_}) button->setAutoDefault(false);
        QWidget* row = make_row({progress_, nullptr, use_, open_, save_, close_});
        use_->setVisible(kind_.correction);
        return row;
    }

    void save() {
        if (!commit_all(*this)) return;
        const QString title = "Save the result of " + qt(kind_.label);
        const auto start = [this, self = QPointer<QDialog>(this)](const Dialogs::Path& path) {
            if (self) filtering_.save(path);
        };
        if (session_.document.info().format == "PNG" && filtering_.preview().keeps_units)
            return dialogs_.save_file(title, dialogs_.beside_image('_' + kind_.name + ".png"), start);
        dialogs_.save_image(title, dialogs_.beside_image('_' + kind_.name + ".tif"), start);
    }

    void refresh() {
        if (filtering_.step().name != kind_.name) return;
        for (const Call& show : showers_) show();
        const Task& saving = filtering_.save_task();
        set_progress(progress_, saving.running(), saving.progress().fraction);
        close_->setText(saving.running() ? "Cancel" : "Close");
        for (QPushButton* button : {use_, save_}) button->setEnabled(filtering_.ready());

        const auto& [before, after, problem, keeps_units] = filtering_.preview();
        const std::optional<Error>& error = filtering_.notices.error();
        set_note(
            problem_,
            window_words(without_folder(error ? error->what() : problem, session_.document.info().name).toStdString()));
        const DisplayRange raw = before ? before->range() : DisplayRange();
        // One contrast for both shows what was done, unless the result would be all black or all white.
        const bool alike = after && keeps_units && after->range().high < raw.high + (raw.high - raw.low) / 2 &&
                           after->range().high > raw.low + (raw.high - raw.low) / 8;
        const DisplayRange result = after && !alike ? after->range() : raw;
        const Zyx<double> aspect = session_.viewer.aspect();
        before_->set(before, {raw}, aspect);
        after_->set(after, {result}, aspect);
        const auto text = [](const DisplayRange& range) {
            return number_text(range.low) + " to " + number_text(range.high);
        };
        ranges_->setText(filtering_.previewing() ? "Working…"
                         : !after                ? QString()
                         : alike ? "The plane in view. Both are shown from " + text(raw) + '.'
                                 : "The plane in view, shown from " + text(raw) + " before and " + text(result) +
                                       " after.");
    }

    Session& session_;
    Filtering& filtering_;
    Dialogs& dialogs_;
    const FilterKind& kind_;
    std::vector<Call> showers_;
    Tile* before_ = new Tile("Before", kXY);
    Tile* after_ = new Tile("After", kXY);
    QLabel* problem_ = make_note("caution");
    QLabel* ranges_ = make_label({}, "muted");
    QProgressBar* progress_ = make_progress("Progress of the filter");
    QCheckBox* open_ = nullptr;
    QPushButton *use_ = nullptr, *save_ = nullptr, *close_ = nullptr;
};

}  // namespace

void show_filter_dialog(Session& session, Dialogs& dialogs, QWidget* window, const FilterKind& kind) {
    if (auto* other = window->findChild<QDialog*>(kDialogName)) other->reject();
    session.filtering.begin(kind.name);
    (new FilterDialog(session, dialogs, window, kind))->show();
}

}  // namespace parfocal::ui
