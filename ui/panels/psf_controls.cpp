#include <algorithm>

#include "ui/model/words.h"
#include "ui/panels/step_controls.h"
#include "ui/panels/widgets.h"
#include "ui/views/tile.h"

namespace parfocal::ui {
namespace {

class PsfControls final : public QWidget {
public:
    PsfControls(Session& session, Dialogs& dialogs) : document_(session.document) {
        channel_ = make_choice("PSF for", "Open one PSF for all channels, or pick a channel to see or open its own.",
                               {}, [this](int) { refresh(); });
        QPushButton* open = make_button(
            "Open…", "Open a stack of one small bead, or a computed PSF, with the image's voxel size.",
            [this, &dialogs] {
                dialogs.open_file("Open a PSF", Dialogs::kImages, [this, only = channel()](const Dialogs::Path& path) {
                    document_.open_psf(path, only);
                });
            });
        open->setAccessibleName("Open PSF");
        tiles_ = make_row({xy_, xz_});
        tiles_->setFixedHeight(92);
        describe(tiles_, "Views of the PSF", "Through the peak, on a log scale that spans four decades.");
        describe(facts_, "PSF widths", "The full width at half maximum: about the finest detail in the raw image.");
        make_form(this)->addRow(make_column({make_row({open, channel_}), tiles_, facts_}));
        connect(&document_, &Document::job_changed, this, &PsfControls::refresh);
        refresh();
    }

private:
    std::optional<Index> channel() const {
        return channel_->currentIndex() > 0 ? std::optional<Index>(channel_->currentIndex() - 1) : std::nullopt;
    }

    void refresh() {
        const ImageInfo& info = document_.info();
        QStringList choices{"for all channels"};
        for (Index c = 0; c < info.channels && info.channels > 1; ++c) choices << "for " + channel_name(info, c);
        set_choices(channel_, choices, std::clamp<qsizetype>(channel_->currentIndex(), 0, choices.size() - 1));
        channel_->setVisible(info.channels > 1);

        const Index shown = channel().value_or(0);
        const Document::PsfPtr file = document_.psf_of(shown);
        tiles_->setVisible(file != nullptr);
        if (!file) return set_note(facts_, {});
        const PsfPortrait& psf = file->portraits.at(shown < std::ssize(file->portraits) ? shown : 0);
        // The PSF is used on the image's voxels, whatever its own file says.
        const VoxelSize size = document_.voxel_um().x ? document_.voxel_um() : file->image->info().calibration.voxel_um;
        xy_->set(psf.xy, {.lut = Lut::Fire}, voxel_aspect(size));
        xz_->set(psf.xz, {.lut = Lut::Fire}, voxel_aspect(size));
        QStringList widths;
        for (const int axis : {kAxisX, kAxisY, kAxisZ})
            widths << QChar("ZYX"[axis]) + (' ' + (psf.widths[axis] ? length_text(*psf.widths[axis], size[axis]) : "?"))
                                               .replace(' ', QChar::Nbsp);
        set_note(facts_, (document_.psfs().size() > 1 ? file_name(file->image->info().name) + '\n' : QString()) +
                             "FWHM " + widths.join(", "));
    }

    Document& document_;
    QComboBox* channel_;
    Tile* xy_ = new Tile("XY", kXY);
    Tile* xz_ = new Tile("XZ", kXZ);
    QWidget* tiles_;
    QLabel* facts_ = make_note("muted");
};

}  // namespace

QWidget* make_psf_controls(Session& session, Dialogs& dialogs) { return new PsfControls(session, dialogs); }

}  // namespace parfocal::ui
