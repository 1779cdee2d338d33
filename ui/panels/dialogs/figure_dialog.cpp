#include "ui/panels/dialogs/figure_dialog.h"

#include "ui/model/support/words.h"
#include "ui/panels/dialogs/form_dialog.h"
#include "ui/views/figure.h"

namespace parfocal::ui {
namespace {

constexpr QSize kPreview(640, 440);
constexpr std::array<Index, 4> kMagnifications{1, 2, 4, 8};

class FigureDialog final : public FormDialog {
public:
    FigureDialog(Session& session, Dialogs& dialogs, QWidget* window)
        : FormDialog(window, "Save a figure", "Save the figure…", "Choose a file for the figure."),
          session_(session),
          viewer_(session.viewer) {
        QWidget* choices = make_column({make_label("Panels", "heading")});
        const auto add = [&](const QString& text, const QString& help, bool on) {
            QCheckBox* check = make_check(text, help, [this](bool) { refresh(); });
            check->setChecked(on);
            choices->layout()->addWidget(check);
            return check;
        };
        std::vector<int> ids{kRawLayer};
        for (const auto& [id, result] : session.runs.results()) ids.push_back(id);
        for (const int id : ids)
            layers_.emplace_back(id, add(viewer_.layer_name(id), "Give this image a panel.",
                                         std::ranges::count(viewer_.shown_layers(), id) > 0));
        side_ = add("From the side too", "Add a row with the XZ view.",
                    viewer_.state().arrangement == Arrangement::Orthogonal);
        apart_ = add("Each channel alone too", "Add a row for each channel.", false);
        apart_->setVisible(viewer_.shown_channels().size() > 1);
        choices->layout()->addWidget(make_label("Marks", "heading"));
        labels_ = add("Labels", "Name each panel in its corner.", true);
        bar_ = add("Scale bar", "It needs the voxel size.", session.document.voxel_um().x.has_value());
        bar_->setEnabled(bar_->isChecked());
        magnification_ =
            make_choice("Pixels for each voxel",
                        "A voxel is never interpolated, but a small image needs more pixels for its labels.",
                        {"1 pixel a voxel", "2 pixels a voxel", "4 pixels a voxel", "8 pixels a voxel"},
                        [this](int) { refresh(); });
        const Index width = figure().box.shape.x;
        magnification_->setCurrentIndex(width >= 400 ? 0 : width >= 200 ? 1 : width >= 100 ? 2 : 3);
        format_ = make_choice("Format of the figure", "In a PDF, the labels can still be edited.", {"PNG", "PDF"},
                              [](int) {});
        for (QWidget* part :
             std::initializer_list<QWidget*>{make_label("File", "heading"), magnification_, format_, facts_})
            choices->layout()->addWidget(part);
        qobject_cast<QBoxLayout*>(choices->layout())->addStretch();
        choices->setFixedWidth(26 * fontMetrics().horizontalAdvance('0'));
        preview_->setAccessibleName("Preview of the figure");
        preview_->setFixedSize(kPreview);
        preview_->setAlignment(Qt::AlignCenter);
        lay_out({make_row({choices, preview_})});
        connect(&viewer_, &Viewer::changed, this, &FigureDialog::refresh);
        connect(this, &QDialog::accepted, window, [this, &session, &dialogs] {
            const bool pdf = format_->currentIndex() == 1;
            dialogs.save_file("Save the figure", dialogs.beside_image(pdf ? "_figure.pdf" : "_figure.png"),
                              [&session, pdf, made = figure()](const Dialogs::Path& path) {
                                  session.save_file(path, [=] { return pdf ? made.pdf() : made.png(); });
                              });
        });
        refresh();
    }

private:
    /// Without a `channel`, the panels show what the views do.
    Figure::Row row(const Plane& plane, const std::optional<Index>& channel) const {
        Figure::Row made{plane};
        for (const auto& [id, check] : layers_) {
            if (!check->isChecked()) continue;
            Figure::Panel& panel = made.panels.emplace_back();
            if (!channel) panel.sheets = viewer_.sheets(id, plane);
            if (const std::optional<Sheet> sheet = channel ? viewer_.sheet(id, *channel, plane) : std::nullopt)
                panel.sheets = {*sheet};
            if (!labels_->isChecked()) continue;
            const bool only_run = std::ranges::count_if(layers_, [](const auto& layer) {
                                      return layer.first != kRawLayer && layer.second->isChecked();
                                  }) == 1;
            panel.label = plane == kXZ                 ? "XZ"
                          : channel                    ? channel_name(session_.document.info(), *channel)
                          : id > kRawLayer && only_run ? "Deconvolved"
                                                       : viewer_.layer_name(id);
        }
        return made;
    }

    Figure figure() const {
        Figure made;
        made.rows = {row(kXY, {})};
        made.box = session_.document.raw().box;
        made.aspect = viewer_.aspect();
        made.magnification = kMagnifications.at(magnification_->currentIndex());
        if (bar_->isChecked()) made.scale_bar_voxel_um = session_.document.voxel_um().x;
        for (const auto& [id, check] : layers_) {
            if (check->isChecked()) made.box = overlap(made.box, viewer_.layer(id).box);
        }
        if (side_->isChecked()) made.rows.push_back(row(kXZ, {}));
        for (const Index channel : apart_->isChecked() ? viewer_.shown_channels() : std::vector<Index>())
            made.rows.push_back(row(kXY, channel));
        return made;
    }

    void refresh() {
        const Figure made = figure();
        bool missing = made.rows.front().panels.empty() || voxels(made.box.shape) == 0, coarse = false;
        for (const Figure::Row& each : made.rows) {
            for (const Figure::Panel& panel : each.panels) {
                missing = missing || panel.sheets.empty();
                coarse = coarse ||
                         std::ranges::any_of(panel.sheets, [](const Sheet& sheet) { return sheet.stack->coarse(); });
            }
        }
        confirm_button().setEnabled(!missing);
        const QSize size = made.size();
        set_note(facts_,
                 missing
                     ? "Each panel needs an image that reaches the planes in view."
                     : QString("%1 × %2 pixels, with the contrast of the views.").arg(size.width()).arg(size.height()) +
                           (coarse ? " This image is too large to hold, so some panels show only an overview." : ""));
        if (voxels(made.box.shape) == 0) return preview_->clear();
        QImage picture =
            made.image(devicePixelRatioF() * size.scaled(kPreview, Qt::KeepAspectRatio).width() / size.width());
        picture.setDevicePixelRatio(devicePixelRatioF());
        preview_->setPixmap(QPixmap::fromImage(picture));
    }

    Session& session_;
    const Viewer& viewer_;
    std::vector<std::pair<int, QCheckBox*>> layers_;
    QCheckBox *side_, *apart_, *labels_, *bar_;
    QComboBox *magnification_, *format_;
    QLabel* facts_ = make_note("muted");
    QLabel* preview_ = make_label();
};

}  // namespace

void show_figure_dialog(Session& session, Dialogs& dialogs, QWidget* window) {
    (new FigureDialog(session, dialogs, window))->open();
}

}  // namespace parfocal::ui
