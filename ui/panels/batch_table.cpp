#include "ui/panels/batch_table.h"

#include <QHeaderView>

#include "core/base/text.h"
#include "ui/model/batch/report.h"
#include "ui/model/support/words.h"
#include "ui/panels/widgets.h"
#include "ui/views/theme.h"

namespace parfocal::ui {
namespace {

using State = BatchRow::State;

constexpr QSize kThumbnail(84, 42);
constexpr int kIdRole = Qt::UserRole;

const std::optional<Error>& error_of(const BatchRow& row) {
    return row.error || !row.check || row.state == State::Done ? row.error : row.check->error;
}

QString state_text(const BatchRow& row) {
    if (row.state == State::Done) return "Done in " + local(format_duration(row.seconds));
    if (row.state != State::Waiting) return row.state == State::Running ? "Running" : "Failed";
    return !row.check ? "Checking" : row.check->error ? "Cannot run" : "Ready";
}

QIcon mark_of(const BatchRow& row, bool danger) {
    if (row.state == State::Running) return icon("busy", &Tones::second_trace);
    if (error_of(row)) return icon("blocked", &Tones::danger);
    if (danger) return icon("caution", &Tones::caution);
    return row.state == State::Done ? icon("ready", &Tones::good) : icon("waiting", &Tones::muted);
}

}  // namespace

QString row_details(const BatchRow& row) {
    if (const std::optional<Error>& error = error_of(row)) return briefly(error->what(), row);
    QStringList lines;
    if (row.state == State::Done) lines << "Saved as " + qt(to_utf8(row.output.filename())) + ". " + row.verdict;
    for (const Message& message : messages_of(row)) lines << message.details.join(' ');
    return lines.join('\n');
}

BatchTable::BatchTable(Batch& batch) : batch_(batch) {
    describe(
        this, "Queue",
        "The images to deconvolve. Drop more on the window. A double click opens a row's result, or else its image.");
    setHeaderLabels({"Image", "Optics", "PSF", "Settings", "State", "Verdict"});
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setSelectionMode(ExtendedSelection);
    setIconSize(kThumbnail);
    for (const auto& [column, digits] :
         {std::pair{kImage, 26}, {kOptics, 42}, {kPsf, 13}, {kSettings, 16}, {kState, 17}})
        setColumnWidth(column, digits * fontMetrics().horizontalAdvance('0'));
    connect(&batch, &Batch::changed, this, &BatchTable::refresh);
    connect(&batch, &Batch::row_changed, this, &BatchTable::refresh_row);
}

Batch::Ids BatchTable::selected_ids() const {
    Batch::Ids ids;
    for (const QTreeWidgetItem* item : selectedItems()) ids.insert(item->data(kImage, kIdRole).toLongLong());
    return ids;
}

const BatchRow* BatchTable::selected_row() const {
    const Batch::Ids ids = selected_ids();
    const auto row =
        ids.size() == 1 ? std::ranges::find(batch_.rows(), *ids.begin(), &BatchRow::id) : batch_.rows().end();
    return row != batch_.rows().end() ? &*row : nullptr;
}

void BatchTable::refresh() {
    const std::vector<BatchRow>& rows = batch_.rows();
    // Rows only go, or come at the end, so the others keep their items and stay selected.
    for (int place = 0; place < std::max<qsizetype>(topLevelItemCount(), std::ssize(rows));) {
        if (place == topLevelItemCount())
            (new QTreeWidgetItem(this))->setData(kImage, kIdRole, qlonglong{rows[place].id});
        if (place < std::ssize(rows) && topLevelItem(place)->data(kImage, kIdRole).toLongLong() == rows[place].id) {
            refresh_row(place++);
        } else {
            delete takeTopLevelItem(place);
        }
    }
}

void BatchTable::refresh_row(qsizetype place) {
    const BatchRow& row = batch_.rows().at(place);
    QTreeWidgetItem& item = *topLevelItem(static_cast<int>(place));
    const QString state = state_text(row);
    if (item.text(kState) == state && (!row.check || row.state == Batch::State::Done)) return;
    const std::vector<Message> messages = messages_of(row);
    QStringList outcome;
    if (const std::optional<Error>& error = error_of(row)) {
        outcome << briefly(error->cause(), row) << briefly(error->remedy(), row);
    } else {
        if (!row.verdict.isEmpty()) outcome << row.verdict;
        QStringList titles;
        for (const Message& message : messages) titles << message.title;
        if (!titles.isEmpty()) outcome << titles.join(". ");
    }
    const BatchRow::Check check = row.check.value_or(BatchRow::Check());
    for (int column = 0; const QString& text :
                         QStringList{row.name(), check.optics, check.psf, check.settings, state, outcome.join('\n')}) {
        item.setText(column, text);
        item.setToolTip(column++, plain_tip(text));
    }
    item.setToolTip(kImage, plain_tip(qt(to_utf8(row.input.path))));
    item.setSizeHint(kImage, {0, kThumbnail.height() + 4});
    item.setIcon(kState,
                 mark_of(row, !messages.empty() && messages.front().danger).pixmap(QSize(16, 16), devicePixelRatioF()));
    QPixmap picture;
    if (!row.pictures.empty() && picture.loadFromData(QByteArray::fromStdString(row.pictures.front().second))) {
        // The views from above lie at the top.
        picture = picture.copy(0, 0, picture.width(), std::min(picture.height(), picture.width() / 2))
                      .scaled(2 * kThumbnail, Qt::KeepAspectRatio, Qt::SmoothTransformation);
    }
    QIcon thumbnail(picture);
    thumbnail.addPixmap(picture, QIcon::Selected);
    item.setIcon(kOutcome, thumbnail);
}

}  // namespace parfocal::ui
