#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QListWidget>
#include <QTreeWidget>

#include "core/base/text.h"
#include "ui/model/steps.h"
#include "ui/model/support/words.h"
#include "ui/panels/pages.h"
#include "ui/panels/widgets.h"
#include "ui/views/theme.h"

namespace parfocal::ui {
namespace {

using State = Batch::State;

QString outcome_text(const Batch::Item& item, const Document& document) {
    const auto briefly = [&](const std::string& text) {
        QString brief = without_folder(qt(text), to_utf8(item.input.path));
        for (const std::string& name : document.job().input_names()) brief = without_folder(brief, name);
        return brief;
    };
    if (item.error) return briefly(item.error->what());
    if (item.state != State::Done) return {};
    QStringList parts{qt(to_utf8(item.output.filename()))};
    for (const Warning& warning : item.warnings) parts << briefly(warning.message);
    return parts.join(". ");
}

class BatchPage final : public QWidget {
public:
    BatchPage(Session& session, Dialogs& dialogs) : session_(session), batch_(session.batch) {
        describe(list_, "Queue", "The files to deconvolve. Drop more on the window.");
        list_->setHeaderLabels({"File", "State", "Result"});
        list_->setRootIsDecorated(false);
        list_->setUniformRowHeights(true);
        list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
        list_->setColumnWidth(0, 300);
        list_->setColumnWidth(1, 280);
        connect(list_, &QTreeWidget::itemSelectionChanged, this, &BatchPage::refresh_controls);
        QPushButton* files = make_button("Add files…", "Add stacks to the queue.", [&] {
            dialogs.open_images("Add files", [&](const auto& paths) { session.batch.add(paths); });
        });
        QPushButton* folder = make_button("Add a folder…", "Add its images, but for PSFs and earlier results.", [&] {
            dialogs.choose_folder("Add a folder", [&](const Dialogs::Path& path) { session.batch.add({path}); });
        });
        remove_ = make_button("Remove", "Take the selected files off the queue. They stay on the disk.",
                              [this] { remove_selected(); });
        copy_ = make_button("Copy details", "Copy why this file failed, for a bug report.",
                            [this] { QApplication::clipboard()->setText(error_details(*selected()->error)); });
        copy_->setAccessibleName("Copy the file's details");
        start_ = make_button("Start the batch", "Deconvolve every file that waits or has failed.",
                             [this] { batch_.start(options_); });
        start_->setProperty("primary", true);
        start_->setIcon(accent_icon("run"));
        cancel_ = make_button("Cancel the batch",
                              "Stop now. Finished files are kept, and the file in hand is resumed next time.",
                              [this] { batch_.cancel(); });
        for (QPushButton* button : {start_, cancel_}) button->setProperty("large", true);
        choices_ = make_choices(dialogs);
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins(14, 12, 14, 12);
        layout->addWidget(make_row({files, folder, remove_, copy_, nullptr}));
        layout->addWidget(list_, 1);
        describe(left_out_, "Left out",
                 "The files of the last folder that are not deconvolved. 'Add files' takes any.");
        left_out_->setMaximumHeight(4 * left_out_->fontMetrics().height() + 12);
        layout->addWidget(left_out_);
        layout->addWidget(
            make_column({detail_, recipe_, choices_, progress_, make_row({start_, cancel_, status_, nullptr})}));
        connect(&batch_, &Batch::changed, this, &BatchPage::refresh);
        connect(&batch_, &Batch::progressed, this, &BatchPage::refresh_controls);
        connect(&session.document, &Document::job_changed, this, &BatchPage::refresh_controls);
        refresh();
    }

private:
    QWidget* make_choices(Dialogs& dialogs) {
        place_ = make_choice("Save results", "Where the results go. Each is named after its image, with _deconvolved.",
                             {}, [this, &dialogs](int index) {
                                 if (index == 0) options_.folder.clear();
                                 if (index == place_->count() - 1) {
                                     dialogs.choose_folder("Save the results in", [this](const Dialogs::Path& path) {
                                         options_.folder = path;
                                         refresh_controls();
                                     });
                                 }
                                 refresh_controls();
                             });
        place_->setFixedWidth(240);
        QStringList formats{"As TIFF, or Zarr from Zarr"};
        for (const auto& [label, ending] : Dialogs::kFormats) formats << QString("As %1").arg(label);
        QComboBox* format = make_choice(
            "Format", "The kind of file that the results are saved as.", formats,
            [this](int index) { options_.ending = index == 0 ? "" : Dialogs::kFormats.at(index - 1).second; });
        format->setFixedWidth(200);
        return make_row({make_label("Save results"), place_, format,
                         make_check("Replace existing results",
                                    "Otherwise a file that has a result already is reported and left alone.",
                                    [this](bool on) { options_.replace = on; }),
                         make_check("Also apply the open image's voxel size, crop and mask",
                                    "And its axes, channels and time points. Otherwise each file is "
                                    "deconvolved whole, with its own voxel size.",
                                    [this](bool on) { options_.with_image_settings = on; }),
                         nullptr});
    }

    const Batch::Item* selected() const {
        const QList<QTreeWidgetItem*> rows = list_->selectedItems();
        return rows.size() == 1 ? &batch_.items().at(list_->indexOfTopLevelItem(rows.front())) : nullptr;
    }

    void remove_selected() {
        std::vector<Index> rows;
        for (QTreeWidgetItem* row : list_->selectedItems()) rows.push_back(list_->indexOfTopLevelItem(row));
        list_->clearSelection();
        batch_.remove(rows);
    }

    void refresh() {
        const std::vector<Batch::Item>& items = batch_.items();
        while (list_->topLevelItemCount() > std::ssize(items)) delete list_->takeTopLevelItem(0);
        while (list_->topLevelItemCount() < std::ssize(items)) list_->addTopLevelItem(new QTreeWidgetItem);
        left_out_->setVisible(!batch_.left_out().isEmpty());
        left_out_->clear();
        left_out_->addItems(batch_.left_out());
        const std::array marks{icon("waiting", &Tones::muted), icon("busy", &Tones::second_trace),
                               icon("ready", &Tones::good), icon("blocked", &Tones::danger)};
        const QIcon caution = icon("caution", &Tones::caution);
        for (int i = 0; i < std::ssize(items); ++i) {
            const Batch::Item& item = items[i];
            QTreeWidgetItem* row = list_->topLevelItem(i);
            const QString state = QStringList{"Waiting", "Running", "Done in " + local(format_duration(item.seconds)),
                                              "Failed"}[static_cast<int>(item.state)];
            const QString series = item.input.series ? QString(", series %1").arg(*item.input.series) : "";
            const QString tip = plain_tip(qt(to_utf8(item.input.path)) + series);
            if (row->text(1) == state && row->toolTip(0) == tip) continue;
            row->setIcon(0, item.warnings.empty() ? marks.at(static_cast<std::size_t>(item.state)) : caution);
            row->setText(0, qt(to_utf8(item.input.path.filename())) + series);
            row->setToolTip(0, tip);
            row->setText(1, state);
            row->setText(2, outcome_text(item, session_.document));
        }
        refresh_controls();
    }

    void refresh_controls() {
        const Task& task = batch_.task();
        const Index finished = batch_.count(State::Done) + batch_.count(State::Failed);
        const auto total = static_cast<double>(std::max<Index>(std::ssize(batch_.items()), 1));
        set_progress(progress_, task.running(), (static_cast<double>(finished) + task.progress().fraction) / total);
        start_->setHidden(task.running());
        start_->setEnabled(batch_.obstacle().isEmpty());
        cancel_->setVisible(task.running());
        choices_->setEnabled(!task.running());
        status_->setText(task.running()
                             ? QString("Image %1 of %2: %3").arg(finished + 1).arg(total).arg(qt(task.progress().stage))
                             : batch_.obstacle());
        remove_->setEnabled(!list_->selectedItems().isEmpty());
        copy_->setVisible(selected() != nullptr && selected()->error);
        set_note(detail_, selected() != nullptr ? outcome_text(*selected(), session_.document) : QString());
        // A batch that runs keeps what it started with.
        if (!task.running())
            set_note(recipe_,
                     "From the Deconvolve page: " + settings_status(session_).text + ". PSF: " +
                         (session_.document.psfs().empty() ? "modelled from the optics" : psf_status(session_).text));
        QStringList places{"Beside each image", "In another folder…"};
        if (!options_.folder.empty()) places.insert(1, qt(to_utf8(options_.folder)));
        set_choices(place_, places, options_.folder.empty() ? 0 : 1);
    }

    Session& session_;
    Batch& batch_;
    Batch::Options options_;
    QTreeWidget* list_ = new QTreeWidget;
    QListWidget* left_out_ = new QListWidget;
    QPushButton *remove_, *copy_, *start_, *cancel_;
    QComboBox* place_;
    QWidget* choices_;
    QLabel* detail_ = make_note();
    QLabel* recipe_ = make_note("muted");
    QLabel* status_ = make_label({}, "muted");
    QProgressBar* progress_ = make_progress("Progress of the batch");
};

}  // namespace

QWidget* make_batch_page(Session& session, Dialogs& dialogs) { return new BatchPage(session, dialogs); }

}  // namespace parfocal::ui
