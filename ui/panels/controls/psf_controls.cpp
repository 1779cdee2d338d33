#include <algorithm>

#include "core/base/text.h"
#include "ui/model/support/words.h"
#include "ui/panels/controls/optics_controls.h"
#include "ui/panels/controls/step_controls.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/dialogs/bead_report.h"
#include "ui/panels/widgets.h"
#include "ui/views/tile.h"

namespace parfocal::ui {
namespace {

class PsfControls final : public QWidget {
public:
    PsfControls(Session& session, Dialogs& dialogs)
        : session_(session), document_(session.document), optics_(new OpticsControls(session)) {
        channel_ = make_choice("PSF for", "Open one PSF for all channels, or pick a channel to see or open its own.",
                               {}, [this](int) { refresh(); });
        QPushButton* open =
            make_button("Open a PSF…", "Open a stack of one small bead, or a computed PSF.", [this, &dialogs] {
                dialogs.open_file(
                    "Open a PSF", Dialogs::image_filter(),
                    [this, only = channel()](const Dialogs::Path& path) { document_.open_psf(path, only); });
            });
        open->setAccessibleName("Open PSF");
        model_ = make_button("Model it", "Compute the PSF from the microscope's optics, in place of this file.",
                             [this] { document_.remove_psfs(); });
        tiles_ = make_row({xy_, xz_});
        tiles_->setFixedHeight(92);
        describe(tiles_, "Views of the PSF", "Through the peak, on a log scale that spans four decades.");
        describe(facts_, "PSF widths", "The full width at half maximum: about the finest detail in the raw image.");
        make_form(this)->addRow(
            make_column({make_microscope_choice(session, dialogs), make_row({open, model_}), channel_, optics_, tiles_,
                         facts_, make_fit(dialogs), make_bead_row(dialogs)}));
        connect(&session.runs, &Runs::changed, this, [this] {
            // A run sends this for every iteration, which must not disturb a value that is being typed.
            const Result* run = session_.runs.fitted_run();
            if ((run != nullptr ? run->id : 0) != fitted_run_) refresh();
        });
        connect(&document_, &Document::job_changed, this, &PsfControls::refresh);
        connect(&session.hardware, &Hardware::changed, this, &PsfControls::refresh);
        connect(&session, &Session::distilled, this, [&dialogs](const BeadOutcome& outcome) {
            dialogs.show_widget("The beads of the PSF", make_bead_report(outcome));
        });
        refresh();
    }

private:
    std::optional<Index> channel() const {
        return channel_->currentIndex() > 0 ? std::optional<Index>(channel_->currentIndex() - 1) : std::nullopt;
    }

    Index shown_channel() const {
        return channel().value_or(document_.settings().channels.empty() ? 0 : document_.settings().channels.front());
    }

    QWidget* make_fit(Dialogs& dialogs) {
        QPushButton* save =
            make_button("Save fitted PSF…", "Save it as a file, for other stacks that were taken in the same way.",
                        [this, &dialogs] {
                            dialogs.save_file("Save the fitted PSF",
                                              to_path(document_.info().name).parent_path() / "fitted-psf.tif",
                                              [this](const Dialogs::Path& path) { session_.save_fitted_psf(path); });
                        });
        QWidget* tiles = make_row({ideal_, fitted_});
        tiles->setFixedHeight(92);
        describe(tiles, "The ideal and the fitted PSF", "From the side, on a log scale that spans four decades.");
        describe(found_, "What the fit found",
                 "Each departure from the stated optics predicts the specimen's own voxels better.");
        fit_ = make_column({tiles, found_, make_row({save, nullptr})});
        return fit_;
    }

    void refresh_fit() {
        const Result* run = session_.runs.fitted_run();
        fitted_run_ = run != nullptr ? run->id : 0;
        const bool any = run != nullptr && run->fitted.contains(shown_channel());
        fit_->setVisible(any);
        const FittedPsf* psf = any ? &run->fitted.at(shown_channel()) : nullptr;
        if (psf == nullptr) return;
        ideal_->set(psf->ideal.xz, {.lut = Lut::Fire}, voxel_aspect(run->record.voxel_um));
        fitted_->set(psf->fitted.xz, {.lut = Lut::Fire}, voxel_aspect(run->record.voxel_um));
        set_note(found_, run->name() + " found: " + psf->words + '.');
    }

    QWidget* make_bead_row(Dialogs& dialogs) {
        size_ = make_number_box(
            "Bead diameter",
            "The beads' diameter, which is taken out of the PSF. Without it, their size stays in the PSF.", 0, 5,
            session_.services.notices, [this](double size) {
                bead_um_ = size;
                refresh();
            });
        QPushButton* distil = make_button(
            "From beads…", "Average the single beads of a stack into a PSF, save it and use it.", [this, &dialogs] {
                dialogs.open_file(
                    "Open a stack of beads", Dialogs::image_filter(), [this, &dialogs](const Dialogs::Path& beads) {
                        dialogs.save_file("Save the PSF", beads.parent_path() / "psf.tif",
                                          [this, beads](const Dialogs::Path& output) {
                                              // Beads are scanned in the same way as the specimen.
                                              const Settings& own = document_.settings();
                                              session_.distil({beads,
                                                               output,
                                                               bead_um_,
                                                               {.skew_deg = own.skew_deg, .skew_axis = own.skew_axis},
                                                               own.voxel_size});
                                          });
                    });
            });
        return make_row({distil, nullptr, make_label("Size", "muted"), size_, make_label("µm", "muted")});
    }

    void refresh() {
        const ImageInfo& info = document_.info();
        QStringList choices{"For all channels"};
        for (Index c = 0; c < info.channels && info.channels > 1; ++c) choices << "For " + channel_name(info, c);
        set_choices(channel_, choices, std::clamp<qsizetype>(channel_->currentIndex(), 0, choices.size() - 1));
        channel_->setVisible(info.channels > 1);
        size_->show_value(bead_um_ > 0 ? number_text(bead_um_) : QString(), "?");
        model_->setVisible(!document_.psfs().empty());
        optics_->setVisible(document_.psfs().empty());
        optics_->refresh(shown_channel());
        refresh_fit();

        // As the run would use it, and until that is known as the file has it.
        const Index shown = shown_channel();
        const Hardware::PlannedPsf* planned = session_.hardware.psf_of(shown);
        const Document::PsfPtr file = document_.psf_of(shown);
        const bool pictured = (planned != nullptr || file) && fit_->isHidden();
        tiles_->setVisible(pictured);
        if (!pictured) return set_note(facts_, {});
        const PsfPortrait& psf = planned != nullptr
                                     ? planned->portrait
                                     : file->portraits.at(shown < std::ssize(file->portraits) ? shown : 0);
        const VoxelSize own = file ? file->image->info().calibration.voxel_um : VoxelSize();
        const VoxelSize size = planned != nullptr ? overridden(own, document_.voxel_um()) : own;
        xy_->set(psf.xy, {.lut = Lut::Fire}, voxel_aspect(size));
        xz_->set(psf.xz, {.lut = Lut::Fire}, voxel_aspect(size));
        QStringList widths;
        for (const int axis : {kAxisX, kAxisY, kAxisZ})
            widths << QChar("ZYX"[axis]) + (' ' + (psf.widths[axis] ? length_text(*psf.widths[axis], size[axis]) : "?"))
                                               .replace(' ', QChar::Nbsp);
        set_note(facts_,
                 "FWHM " + widths.join(", ") +
                     (planned != nullptr && file ? '\n' + file_name(file->image->info().name) + ": " + planned->steps
                                                 : QString()));
    }

    Session& session_;
    Document& document_;
    OpticsControls* optics_;
    QComboBox* channel_;
    QPushButton* model_;
    ValueBox* size_ = nullptr;
    double bead_um_ = 0;
    int fitted_run_ = 0;  ///< This is the id of the run whose fit is shown.
    Tile* xy_ = new Tile("XY", kXY);
    Tile* xz_ = new Tile("XZ", kXZ);
    Tile* ideal_ = new Tile("Ideal", kXZ);
    Tile* fitted_ = new Tile("Fitted", kXZ);
    QWidget *tiles_, *fit_ = nullptr;
    QLabel* found_ = make_note();
    QLabel* facts_ = make_note("muted");
};

}  // namespace

QWidget* make_psf_controls(Session& session, Dialogs& dialogs) { return new PsfControls(session, dialogs); }

}  // namespace parfocal::ui
