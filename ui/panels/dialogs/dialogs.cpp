#include "ui/panels/dialogs/dialogs.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QMessageBox>
#include <QTextBrowser>

#include "core/base/text.h"
#include "core/io/formats.h"
#include "core/pipeline/batch.h"
#include "core/pipeline/result_files.h"
#include "ui/model/support/words.h"
#include "ui/panels/dialogs/alignment_dialog.h"
#include "ui/panels/dialogs/figure_dialog.h"
#include "ui/panels/dialogs/filter_dialog.h"
#include "ui/panels/dialogs/series_picker.h"
#include "ui/panels/dialogs/skew_dialog.h"
#include "ui/panels/widgets.h"

namespace parfocal::ui {
namespace {

using Paths = std::vector<Dialogs::Path>;

QFileDialog* file_dialog(QWidget* window, Preferences& preferences, const QString& title,
                         const std::function<void(const Paths&)>& chosen) {
    auto* dialog = new QFileDialog(window, title, preferences.window("folder", QDir::homePath()).toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QDialog::accepted, window, [dialog, &preferences, chosen] {
        Paths paths;
        for (const QString& name : dialog->selectedFiles()) paths.push_back(path_of(name));
        if (paths.empty()) return;
        preferences.set_window("folder", qt(to_utf8(paths.front().parent_path())));
        chosen(paths);
    });
    return dialog;
}

auto first_only(const Dialogs::Chosen& chosen) {
    return [chosen](const Paths& paths) { chosen(paths.front()); };
}

}  // namespace

QString Dialogs::image_filter() {
    QStringList patterns;
    for (const std::string& ending : dialog_endings()) patterns << '*' + qt(ending) << '*' + qt(ending).toUpper();
    return "Images (" + patterns.join(' ') + ");;All files (*)";
}

void Dialogs::open_file(const QString& title, const QString& filter, const Chosen& chosen) {
    QFileDialog* dialog = file_dialog(window_, session_.preferences, title, first_only(chosen));
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilter(filter);
    dialog->setOption(QFileDialog::HideNameFilterDetails);
    dialog->open();
}

void Dialogs::open_images(const QString& title, const std::function<void(const Paths&)>& chosen) {
    QFileDialog* dialog = file_dialog(window_, session_.preferences, title, chosen);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->setNameFilter(image_filter());
    dialog->setOption(QFileDialog::HideNameFilterDetails);
    dialog->open();
}

void Dialogs::choose_folder(const QString& title, const Chosen& chosen) {
    QFileDialog* dialog = file_dialog(window_, session_.preferences, title, first_only(chosen));
    dialog->setFileMode(QFileDialog::Directory);
    dialog->open();
}

void Dialogs::save_file(const QString& title, const Path& suggestion, const Chosen& chosen) {
    QFileDialog* dialog = file_dialog(window_, session_.preferences, title, first_only(chosen));
    const QString extension = qt(to_utf8(suggestion.extension())).mid(1);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilter(QString("%1 files (*.%2)").arg(extension.toUpper(), extension));
    dialog->setDefaultSuffix(extension);
    if (suggestion.has_parent_path()) dialog->setDirectory(qt(to_utf8(suggestion.parent_path())));
    dialog->selectFile(qt(to_utf8(suggestion.filename())));
    dialog->open();
}

void Dialogs::save_image(const QString& title, const Path& suggestion, const Chosen& chosen) {
    QFileDialog* dialog = file_dialog(window_, session_.preferences, title, first_only(chosen));
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    QStringList filters;
    for (const auto& [label, ending] : kFormats) filters << QString("%1 (*%2)").arg(label, ending);
    dialog->setNameFilters(filters);
    if (suggestion.has_parent_path()) dialog->setDirectory(qt(to_utf8(suggestion.parent_path())));
    const auto use = [dialog](const Path& name, const std::string& ending) {
        dialog->setDefaultSuffix(qt(ending).mid(1));
        dialog->selectFile(qt(to_utf8(output_beside(name.filename(), ending))));
    };
    dialog->selectNameFilter(filters.filter("(*" + qt(format_ending(suggestion)) + ')').front());
    use(suggestion, format_ending(suggestion));
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [=](const QString& filter) {
        use(path_of(dialog->selectedFiles().value(0)), kFormats.at(filters.indexOf(filter)).second);
    });
    dialog->open();
}

Dialogs::Path Dialogs::beside_image(const std::string& ending) const {
    const Document& document = session_.document;
    return output_beside(document.has_image() && !document.is_demo() ? to_path(document.info().name) : "demo",
                         series_suffix(document.settings().series) + ending);
}

void Dialogs::confirm(const QString& loss, const QString& question, const QString& answer, const Call& go_on) {
    auto* box = new QMessageBox(QMessageBox::Warning, "Parfocal", loss, QMessageBox::Cancel, window_);
    box->setInformativeText(question);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setDefaultButton(QMessageBox::Cancel);
    const auto offer = [&](const QString& text, QMessageBox::ButtonRole role, const Call& call) {
        QObject::connect(box->addButton(text, role), &QPushButton::clicked, window_, call, Qt::QueuedConnection);
    };
    offer(answer, QMessageBox::DestructiveRole, go_on);
    if (const Result* result = session_.result_to_save(); result != nullptr && result->saved.empty())
        offer("Save " + result->name() + "…", QMessageBox::AcceptRole, [this] { save_result(); });
    box->open();
}

void Dialogs::unless_losing(bool closing, const Call& go_on) {
    const QString at_stake = session_.at_stake(closing);
    if (at_stake.isEmpty()) return go_on();
    if (closing) return confirm(at_stake, "Quit all the same?", "Discard and quit", go_on);
    confirm(at_stake, "Open another image all the same?", "Discard and open", go_on);
}

void Dialogs::resume() {
    const auto& found = session_.resumable.found();
    const auto go_on = [this] { session_.resumable.resume(); };
    if (std::error_code unknown; !found || !std::filesystem::exists(found->output, unknown)) return go_on();
    confirm(file_name(to_utf8(found->output)) + " already exists.", "Replace it when the run is finished?",
            "Replace it", go_on);
}

void Dialogs::discard_result(const Result& result) {
    const auto discard = [this, id = result.id] { session_.runs.remove(id); };
    if (result.id == kPreviewLayer || !result.saved.empty()) return discard();
    confirm(result.name() + " is not saved.", "Discard it all the same?", "Discard it", discard);
}

void Dialogs::open_image(const Path& path) {
    unless_losing(false, [this, path] { session_.document.open_image(path); });
}

void Dialogs::open_microscope(const Chosen& chosen) {
    open_file("Open a microscope", QString("Microscopes (*%1);;All files (*)").arg(kMicroscopeEnding), chosen);
}

void Dialogs::save_microscope() {
    save_file("Save the microscope under its name", std::string("My microscope") + kMicroscopeEnding,
              [this](const Path& path) {
                  const Path named = is_microscope_file(path) ? path : output_beside(path, kMicroscopeEnding);
                  const auto save = [this, named] { session_.save_microscope(named); };
                  // The file dialog has asked only about the name that was typed.
                  if (std::error_code unknown; named == path || !std::filesystem::exists(named, unknown)) return save();
                  confirm(file_name(to_utf8(named)) + " already exists.", "Replace it?", "Replace it", save);
              });
}

void Dialogs::locate_fiji() {
    choose_folder("Choose the folder of Fiji", [this](const Path& path) { session_.document.use_fiji(path); });
}

void Dialogs::choose_series() {
    pick_series(session_, window_, [this](Index series) {
        // Other series have other sizes, to which a correction of the axes need not fit.
        Settings reading = session_.document.settings();
        reading.series = series;
        reading.axes.clear();
        if (series != session_.document.info().series_number) reopen(reading);
    });
}

void Dialogs::reopen(const Settings& reading) {
    unless_losing(false, [this, reading] { session_.document.reopen(reading); });
}

void Dialogs::show_filter(const FilterKind& kind) {
    kind.name == kDeskew ? show_skew_dialog(session_, *this, window_)
                         : show_filter_dialog(session_, *this, window_, kind);
}

void Dialogs::show_alignment() { show_alignment_dialog(session_, *this, window_); }

void Dialogs::show_figure() { show_figure_dialog(session_, *this, window_); }

void Dialogs::save_result() {
    const Result* result = session_.result_to_save();
    if (result == nullptr) return;
    const std::string number = result->id > 1 ? "_" + std::to_string(result->id) : "";
    save_image("Save " + result->shown_name(), beside_image("_deconvolved" + number + ".tif"),
               [this, id = result->id](const Path& path) { session_.runs.save(id, path); });
}

void Dialogs::run_to_file() {
    save_image("Deconvolve to", beside_image(session_.runs.needs_file() ? "_deconvolved.ome.zarr" : "_deconvolved.tif"),
               [this](const Path& path) {
                   const auto start = [this, path] { session_.runs.start_to_file({path, {.overwrite = true}}); };
                   const std::optional<Interrupted> earlier = Journal::find(path);
                   if (!earlier) return start();
                   confirm(QString("An interrupted run has done %1 of work on that file.")
                               .arg(local(format_duration(earlier->seconds))),
                           "Resume would go on with it. Start over all the same?", "Start over", start);
               });
}

void Dialogs::show_page(const QString& title, const QString& html) {
    auto* text = new QTextBrowser;
    text->setAccessibleName(title);
    text->setHtml(html);
    show_widget(title, text);
}

void Dialogs::show_widget(const QString& title, QWidget* content) {
    auto* dialog = new QDialog(window_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    content->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    (new QVBoxLayout(dialog))->addWidget(make_column({content, buttons}));
    dialog->resize(560, 600);
    dialog->show();
}

}  // namespace parfocal::ui
