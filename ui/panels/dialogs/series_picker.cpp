#include "ui/panels/dialogs/series_picker.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QListWidget>

#include "core/base/text.h"
#include "ui/model/document/series_list.h"
#include "ui/model/support/words.h"
#include "ui/panels/widgets.h"
#include "ui/views/tile.h"

namespace parfocal::ui {
namespace {

constexpr int kThumbnailSide = 128;

/// The same when it is selected, since a tint would falsify it.
QIcon thumbnail_icon(Index number, const StackPtr& thumbnail) {
    Tile tile(QString::number(number + 1), kXY);
    tile.resize(kThumbnailSide, kThumbnailSide);
    if (thumbnail) tile.set(thumbnail, {thumbnail->range()}, {1, 1, 1});
    QIcon icon(tile.grab());
    icon.addPixmap(tile.grab(), QIcon::Selected);
    return icon;
}

}  // namespace

void pick_series(Session& session, QWidget* window, const std::function<void(Index)>& chosen) {
    const ImageInfo& info = session.document.info();
    auto* dialog = new QDialog(window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Choose a series");
    auto* list = new QListWidget;
    describe(list, "Series of the file", "Each image in the file, by its middle plane. A double click opens it.");
    list->setViewMode(QListView::IconMode);
    list->setMovement(QListView::Static);
    list->setResizeMode(QListView::Adjust);
    list->setWordWrap(true);
    list->setIconSize({kThumbnailSide, kThumbnailSide});
    const QSize cell(kThumbnailSide + 62, kThumbnailSide + 5 * list->fontMetrics().height());
    list->setGridSize(cell);
    for (Index number = 0; number < info.series; ++number) {
        auto* item = new QListWidgetItem(QString("Series %1").arg(number + 1), list);
        item->setSizeHint(cell - QSize(6, 6));
    }
    list->setCurrentRow(static_cast<int>(info.series_number));

    auto* model = new SeriesList(session.services, to_path(info.name), info.series, dialog);
    QObject::connect(model, &SeriesList::described, list, [list](const SeriesList::Entry& entry) {
        QListWidgetItem* item = list->item(static_cast<int>(entry.number));
        const QString name = entry.name.isEmpty() ? item->text() : entry.name.simplified();
        item->setIcon(thumbnail_icon(entry.number, entry.thumbnail));
        item->setText(list->fontMetrics().elidedText(name, Qt::ElideMiddle, kThumbnailSide + 44) + '\n' +
                      (entry.thumbnail ? entry.facts : "Cannot be read"));
        item->setToolTip(plain_tip(name + '\n' + entry.facts));
    });

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    describe(buttons->button(QDialogButtonBox::Open), "Open the series",
             "Open the chosen series in place of this one.");
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(list, &QListWidget::itemDoubleClicked, dialog, &QDialog::accept);
    QObject::connect(dialog, &QDialog::accepted, window, [list, chosen] { chosen(list->currentRow()); });
    // Its numbers would mean another file's series.
    QObject::connect(&session.document, &Document::image_opened, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(list);
    layout->addWidget(buttons);
    dialog->resize(4 * cell.width() + 50, (info.series > 4 ? 2 : 1) * cell.height() + 80);
    dialog->open();
}

}  // namespace parfocal::ui
