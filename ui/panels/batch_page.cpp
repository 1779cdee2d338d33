#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QListWidget>
#include <QMenu>
#include <QUrl>

#include "core/base/text.h"
#include "ui/model/support/words.h"
#include "ui/panels/batch_table.h"
#include "ui/panels/dialogs/rows_dialog.h"
#include "ui/panels/pages.h"
#include "ui/panels/widgets.h"
#include "ui/views/theme.h"

namespace parfocal::ui {
namespace {

using State = Batch::State;
using Path = Dialogs::Path;

class BatchPage final : public QWidget {
public:
    BatchPage(Session& session, Dialogs& dialogs)
        : session_(session), batch_(session.batch), dialogs_(dialogs), table_(new BatchTable(session.batch)) {
        QPushButton* files = make_button("Add files…", "Add stacks to the queue.", [&] {
            dialogs.open_images("Add files", [&](const auto& paths) { session.batch.add(paths); });
        });
        QPushButton* folder = make_button("Add a folder…", "Add its images, but for PSFs and earlier results.", [&] {
            dialogs.choose_folder("Add a folder", [&](const Path& path) { session.batch.add({path}); });
        });
        QPushButton* all =
            make_button("Select all", "Select every row, to change them together.", [this] { table_->selectAll(); });
        open_ = make_button("Open", "Show the row's result beside its image, or the image alone if it is not done.",
                            [this] { open_selected(); });
        open_->setAccessibleName("Open the row");
        copy_ = make_button("Copy details", "Copy why this image failed, for a bug report.", [this] {
            QApplication::clipboard()->setText(error_details(*table_->selected_row()->error));
        });
        copy_->setAccessibleName("Copy the file's details");
        start_ = make_button("Start the batch", "Deconvolve every image that waits or has failed.",
                             [this] { batch_.start(); });
        start_->setProperty("primary", true);
        start_->setIcon(accent_icon("run"));
        cancel_ = make_button("Cancel the batch",
                              "Stop now. Finished files are kept, and the file in hand is resumed next time.",
                              [this] { batch_.cancel(); });
        report_ = make_button("Open the report", "Show every image before and after, in your web browser.",
                              [this] { QDesktopServices::openUrl(QUrl::fromLocalFile(qt(to_utf8(batch_.report())))); });
        for (QPushButton* button : {start_, cancel_, report_}) button->setProperty("large", true);
        row_controls_ = make_row_controls();
        choices_ = make_choices();
        describe(left_out_, "Left out",
                 "The files of the last folder that are not deconvolved. 'Add files' takes any.");
        left_out_->setMaximumHeight(3 * left_out_->fontMetrics().height() + 12);
        detail_->setAccessibleName("Details of the row");
        detail_->setFixedHeight(3 * fontMetrics().lineSpacing());
        detail_->setAlignment(Qt::AlignTop);
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins(14, 12, 14, 12);
        layout->addWidget(make_row({files, folder, all, nullptr, copy_, open_, row_controls_}));
        layout->addWidget(table_, 1);
        layout->addWidget(make_column(
            {left_out_, detail_, choices_, progress_, make_row({start_, cancel_, report_, status_, nullptr})}));
        connect(table_, &QTreeWidget::itemSelectionChanged, this, &BatchPage::refresh_controls);
        connect(table_, &QTreeWidget::itemDoubleClicked, this, &BatchPage::open_selected);
        connect(&batch_, &Batch::changed, this, &BatchPage::refresh);
        connect(&batch_, &Batch::progressed, this, &BatchPage::refresh_controls);
        refresh();
    }

private:
    QPushButton* make_menu_button(const QString& text, const QString& help,
                                  const std::function<void(QMenu&, const Batch::Ids&)>& fill) {
        QPushButton* button = make_button(text, help, [] {});
        button->setAccessibleName(text + " of the rows");
        button->setText(text + "   ");
        auto* menu = new QMenu(button);
        connect(menu, &QMenu::aboutToShow, this, [this, menu, fill] {
            menu->clear();
            fill(*menu, table_->selected_ids());
        });
        button->setMenu(menu);
        return button;
    }

    void fill_optics(QMenu& menu, const Batch::Ids& ids) {
        for (const QString& path : session_.preferences.microscopes())
            menu.addAction(qt(microscope_name(path_of(path))).replace('&', "&&"), this,
                           [=, this] { batch_.choose_microscope(ids, path_of(path)); });
        menu.addAction("Open a microscope…", this, [=, this] {
            dialogs_.open_microscope([=, this](const Path& path) { batch_.choose_microscope(ids, path); });
        });
        menu.addSeparator();
        menu.addAction("As entered for the open image", this, [=, this] { batch_.choose_open_optics(ids); })
            ->setEnabled(session_.document.has_image());
    }

    void fill_psfs(QMenu& menu, const Batch::Ids& ids) {
        menu.addAction("Model it from the optics", this,
                       [=, this] { batch_.choose(ids, [](BatchRow::Choice& choice) { choice.psfs.emplace(); }); });
        menu.addAction("Open a PSF…", this, [=, this] {
            dialogs_.open_file("Open a PSF", Dialogs::image_filter(),
                               [=, this](const Path& path) { batch_.choose_psf(ids, path); });
        });
    }

    QWidget* make_row_controls() {
        return make_row(
            {make_menu_button("Optics", "Give the selected rows a saved microscope, or the optics of the open image.",
                              std::bind_front(&BatchPage::fill_optics, this)),
             make_menu_button("PSF", "Give the selected rows a PSF file, or a model.",
                              std::bind_front(&BatchPage::fill_psfs, this)),
             make_button("Change…", "Type optics or settings for the selected rows.",
                         [this] { show_rows_dialog(batch_, table_->selected_ids(), window()); }),
             make_button(
                 "Undo the changes",
                 "Give the selected rows their files' own optics again, with the PSF and the settings of the "
                 "Deconvolve page.",
                 [this] { batch_.choose(table_->selected_ids(), [](BatchRow::Choice& choice) { choice = {}; }); }),
             make_button("Remove", "Take the selected rows off the queue. Their files stay on the disk.",
                         [this] { batch_.remove(table_->selected_ids()); })});
    }

    void change(const std::function<void(Batch::Options&)>& edit) {
        Batch::Options options = batch_.options();
        edit(options);
        batch_.set_options(options);
    }

    QWidget* make_choices() {
        place_ = make_choice("Save results", "Where the results go. Each is named after its image, with _deconvolved.",
                             {}, [this](int index) {
                                 if (index == 0) change([](Batch::Options& options) { options.folder.clear(); });
                                 if (index == place_->count() - 1)
                                     dialogs_.choose_folder("Save the results in", [this](const Path& path) {
                                         change([&](Batch::Options& options) { options.folder = path; });
                                     });
                                 refresh_controls();
                             });
        place_->setFixedWidth(240);
        QStringList formats{"As TIFF, or Zarr from Zarr"};
        for (const auto& [label, ending] : Dialogs::kFormats) formats << QString("As %1").arg(label);
        QComboBox* format =
            make_choice("Format", "The kind of file that the results are saved as.", formats, [this](int index) {
                change([index](Batch::Options& options) {
                    options.ending = index == 0 ? "" : Dialogs::kFormats.at(index - 1).second;
                });
            });
        format->setFixedWidth(200);
        const auto flag = [this](bool Batch::Options::* member) {
            return [=, this](bool on) { change([=](Batch::Options& options) { options.*member = on; }); };
        };
        return make_row({make_label("Save results"), place_, format,
                         make_check("Replace existing results",
                                    "Otherwise an image that has a result already is reported and left alone.",
                                    flag(&Batch::Options::replace)),
                         make_check("Also apply the open image's voxel size, crop and mask",
                                    "And its axes, skew, channels and time points. Otherwise each file is deconvolved "
                                    "whole, with its own voxel size.",
                                    flag(&Batch::Options::with_image_settings)),
                         nullptr});
    }

    void open_selected() {
        const BatchRow* row = table_->selected_row();
        if (row == nullptr) return;
        if (row->state == State::Done) return dialogs_.open_image(row->output);
        dialogs_.unless_losing(false, [&document = session_.document, image = row->input] {
            document.open_series(image.path, image.series);
        });
    }

    void refresh() {
        left_out_->setVisible(!batch_.left_out().isEmpty());
        left_out_->clear();
        left_out_->addItems(batch_.left_out());
        refresh_controls();
    }

    QString status_text() const {
        const Index finished = batch_.count(State::Done) + batch_.count(State::Failed);
        if (batch_.task().running())
            return QString("Image %1 of %2: %3")
                .arg(finished + 1)
                .arg(batch_.rows().size())
                .arg(qt(batch_.task().progress().stage));
        const Index blocked =
            std::ranges::count_if(batch_.rows(), [](const BatchRow& row) { return row.check && row.check->error; });
        const QString obstacle = batch_.obstacle();
        return obstacle.isEmpty() && blocked > 0 ? counted(blocked, "image") + " cannot run, and will be left undone."
                                                 : obstacle;
    }

    void refresh_controls() {
        const Task& task = batch_.task();
        const Index finished = batch_.count(State::Done) + batch_.count(State::Failed);
        const auto total = static_cast<double>(std::max<Index>(std::ssize(batch_.rows()), 1));
        set_progress(progress_, task.running(), (static_cast<double>(finished) + task.progress().fraction) / total);
        start_->setHidden(task.running());
        start_->setEnabled(batch_.obstacle().isEmpty());
        cancel_->setVisible(task.running());
        report_->setVisible(!batch_.report().empty());
        choices_->setEnabled(!task.running());
        status_->setText(status_text());
        row_controls_->setEnabled(!table_->selectedItems().isEmpty() && !task.running());
        const BatchRow* row = table_->selected_row();
        open_->setEnabled(row != nullptr);
        copy_->setVisible(row != nullptr && row->error);
        detail_->setText(row != nullptr ? row_details(*row)
                                        : "Each row takes its file's own optics, and the PSF and the settings of the "
                                          "Deconvolve page. Select rows to change that.");
        detail_->setToolTip(plain_tip(detail_->text()));
        QStringList places{"Beside each image", "In another folder…"};
        if (!batch_.options().folder.empty()) places.insert(1, qt(to_utf8(batch_.options().folder)));
        set_choices(place_, places, batch_.options().folder.empty() ? 0 : 1);
    }

    Session& session_;
    Batch& batch_;
    Dialogs& dialogs_;
    BatchTable* table_;
    QListWidget* left_out_ = new QListWidget;
    QPushButton *open_, *copy_, *start_, *cancel_, *report_;
    QComboBox* place_ = nullptr;
    QWidget *row_controls_, *choices_;
    QLabel* detail_ = make_note("muted");
    QLabel* status_ = make_label({}, "muted");
    QProgressBar* progress_ = make_progress("Progress of the batch");
};

}  // namespace

QWidget* make_batch_page(Session& session, Dialogs& dialogs) { return new BatchPage(session, dialogs); }

}  // namespace parfocal::ui
