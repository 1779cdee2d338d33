#include "ui/panels/dialogs/alignment_dialog.h"

#include <QGridLayout>
#include <QPointer>

#include "ui/model/document/alignment.h"
#include "ui/model/support/words.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/dialogs/form_dialog.h"
#include "ui/views/tile.h"

namespace parfocal::ui {
namespace {

class AlignmentDialog final : public FormDialog {
public:
    AlignmentDialog(Session& session, Dialogs& dialogs, QWidget* window)
        : FormDialog(window, "Align channels", "Use before deconvolution",
                     "Move each channel back by its shift as the image is read. The raw image is shown as it was."),
          alignment_(session.services, session.document, session.viewer.state().time, session.viewer.state().cursor,
                     notices(), [this] { refresh(); }) {
        Document& document = session.document;
        QLabel* help = make_note("muted");
        set_note(help,
                 "Channel 1 is green, channel 2 magenta and channel 3 cyan. Where a structure shows in several of "
                 "them, it has no coloured fringe once they are aligned.");
        measuring_ = make_column(
            {make_button("Measure in beads…",
                         "Open a stack of beads that glow in all channels. This is the reliable way.",
                         [this, &dialogs] {
                             dialogs.open_file("Open a stack of beads", Dialogs::image_filter(),
                                               [this, self = QPointer<QDialog>(this)](const Dialogs::Path& path) {
                                                   if (self) alignment_.measure(path);
                                               });
                         }),
             make_button("Measure in this image",
                         "Compare the channels around the crosshair. They must show the same structures there.",
                         [this] { alignment_.measure({}); })});
        QWidget* side = make_column({measuring_, make_scrolling(make_column({make_fields(document), nullptr})), help});
        side->setFixedWidth(44 * fontMetrics().horizontalAdvance('0'));
        QWidget* pictures = make_row({above_, beside_});
        pictures->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
        lay_out({make_row({side, pictures})});
        connect(this, &QDialog::accepted, window, [this, &document] {
            document.set_settings(
                with_channel_shifts(document.settings(), alignment_.shifts_um(), document.scanned_voxel_um()));
        });
        connect(&document, &Document::image_opened, this, &QDialog::reject);
        resize(1000, 440);
        refresh();
    }

private:
    QWidget* make_fields(const Document& document) {
        auto* fields = new QWidget;
        auto* grid = new QGridLayout(fields);
        grid->setContentsMargins({});
        grid->addWidget(make_label("Shift", "muted"), 0, 0);
        for (const int axis : {kAxisX, kAxisY, kAxisZ})
            grid->addWidget(
                make_label(QChar("ZYX"[axis]) + QString(document.scanned_voxel_um()[axis] ? ", µm" : ", voxels"),
                           "muted"),
                0, 3 - axis, Qt::AlignHCenter);
        for (int c = 1; c < document.info().channels; ++c) {
            grid->addWidget(make_label(QString("Channel %1").arg(c + 1)), c, 0);
            Zyx<ValueBox*>& boxes = boxes_.emplace_back();
            for (const int axis : {kAxisX, kAxisY, kAxisZ}) {
                boxes[axis] = make_number_box(
                    QString("Shift of channel %1 along %2").arg(c + 1).arg(QChar("ZYX"[axis])),
                    "How far this channel lies from the first: to the right, further down, or in later planes.", -100,
                    100, notices(), [this, c, axis](double um) { alignment_.set_shift(c, axis, um); });
                boxes[axis]->set_steps(document.scanned_voxel_um()[axis] ? 0.02 : 0.25, -100, 100);
                grid->addWidget(boxes[axis], c, 3 - axis);
            }
        }
        return fields;
    }

    void refresh() {
        for (std::size_t row = 0; row < boxes_.size(); ++row) {
            for (int axis = 0; axis < 3; ++axis)
                boxes_[row][axis]->show_value(number_text(alignment_.shifts_um()[row + 1][axis] + 0.0));
        }
        measuring_->setEnabled(!alignment_.working());
        confirm_button().setEnabled(!alignment_.working());
        above_->set(alignment_.overlay(kXY), alignment_.aspect());
        beside_->set(alignment_.overlay(kXZ), alignment_.aspect());
    }

    Alignment alignment_;
    std::vector<Zyx<ValueBox*>> boxes_;
    QWidget* measuring_;
    Tile* above_ = new Tile("From above", kXY);
    Tile* beside_ = new Tile("From the side", kXZ);
};

}  // namespace

void show_alignment_dialog(Session& session, Dialogs& dialogs, QWidget* window) {
    (new AlignmentDialog(session, dialogs, window))->open();
}

}  // namespace parfocal::ui
