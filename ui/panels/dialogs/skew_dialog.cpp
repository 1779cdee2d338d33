#include "ui/panels/dialogs/skew_dialog.h"

#include <QRadioButton>

#include "ui/model/document/side_views.h"
#include "ui/model/support/words.h"
#include "ui/panels/controls/settings_form.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/dialogs/form_dialog.h"
#include "ui/views/tile.h"

namespace parfocal::ui {
namespace {

constexpr double kUsualAngle = 30;

class SkewDialog final : public FormDialog {
public:
    SkewDialog(Session& session, Dialogs& dialogs, QWidget* window)
        : FormDialog(window, "Deskew", "Deskew", "Show the image upright. Its results are then upright too."),
          settings_(session.document.settings()),
          size_(session.document.scanned_voxel_um()),
          skew_(session.document.skew().value_or(Skew{kUsualAngle})),
          views_(session.services, session.document, {session.viewer.state().time, session.viewer.state().channel},
                 session.viewer.state().cursor, [this] { refresh(); }) {
        QPushButton* none = make_button("Not skewed", "Take the planes as they are.", [this] {
            skew_.degrees = kNotSkewed;
            done(Accepted);
        });
        buttons().addButton(none, QDialogButtonBox::ResetRole);
        connect(this, &QDialog::accepted, window,
                [this, &dialogs, stated = session.document.info().calibration.voxel_um] {
                    std::tie(settings_.skew_deg, settings_.skew_axis) = std::tie(skew_.degrees, skew_.axis);
                    settings_.voxel_size = size_ == stated ? VoxelSize() : size_;
                    dialogs.reopen(settings_);
                });
        connect(&session.document, &Document::image_opened, this, &QDialog::reject);
        lay_out({make_fields(), advice_, make_lean(0), make_lean(1)});
        resize(620, 640);
        refresh();
    }

private:
    /// The skew of the first view, or that of the second, which leans the other way.
    Skew lean(std::size_t number) const {
        return (std::abs(skew_.degrees) > 90) == (number == 1) ? skew_ : skew_.opposite();
    }

    QWidget* make_fields() {
        auto* fields = new QWidget;
        QFormLayout* form = make_form(fields);
        const auto add_number = [&](const QString& name, const QString& help, const QString& unit, double least,
                                    double most, const std::function<void(double)>& take) {
            ValueBox* box = make_number_box(name, help, least, most, notices(), [this, take](double value) {
                take(value);

                refresh();
            });
            add_row(form, name, box, unit);
            return box;
        };
        angle_ = add_number(
            "Angle", "The angle between the light sheet and the scan. A negative one turns the stack upside down.",
            "degrees", -89, 89, [this](double degrees) {
                skew_ = std::abs(skew_.degrees) > 90 ? Skew{degrees, skew_.axis}.opposite() : Skew{degrees, skew_.axis};
            });
        step_ = add_number("Scan step", "How far the stage or the sheet moves from one plane to the next.", "µm", 1e-4,
                           1e4, [this](double step) { size_.z = step; });
        pixel_ = add_number("Pixel size", "The size of a pixel in the specimen.", "µm", 1e-4, 1e4,
                            [this](double pixel) { size_.y = size_.x = pixel; });
        QComboBox* axis =
            make_choice("Skew along", "The axis along which the specimen moves from one plane to the next.", {"X", "Y"},
                        [this](int index) {
                            skew_.axis = index == 0 ? kAxisX : kAxisY;
                            refresh();
                        });
        axis->setCurrentIndex(skew_.axis == kAxisX ? 0 : 1);
        add_row(form, "Skew along", axis);
        form->addRow(new SettingsForm(
            {"geometry"}, notices(), [this] { return settings_; },
            [this](const Settings& settings) { settings_ = settings; }));
        return fields;
    }

    QWidget* make_lean(std::size_t number) {
        QRadioButton* choice = choices_.at(number) = new QRadioButton;
        describe(choice, number == 0 ? "Planes move forwards" : "Planes move backwards",
                 "Take the stack to lean this way.");
        connect(choice, &QRadioButton::clicked, this, [this, number] {
            skew_ = lean(number);
            refresh();
        });
        Tile* tile = tiles_.at(number) = new Tile({}, kXZ);
        describe(tile, choice->accessibleName() + ", from the side",
                 "The maximum through the image around the crosshair.");
        tile->setMinimumHeight(120);
        tile->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
        return make_column({choice, tile});
    }

    void refresh() {
        angle_->show_value(number_text(lean(0).degrees, 6));
        step_->show_value(size_.z ? number_text(*size_.z, 6) : QString(), "needed");
        pixel_->show_value(size_[skew_.axis] ? number_text(*size_[skew_.axis], 6) : QString(), "needed");
        for (std::size_t number = 0; number < 2; ++number) {
            choices_.at(number)->setText(choices_.at(number)->accessibleName() + " (" +
                                         local(format_skew(lean(number))) + ')');
            choices_.at(number)->setAutoExclusive(false);
            choices_.at(number)->setChecked(lean(number) == skew_);
            const StackPtr view = views_.under(lean(number), size_);
            const VoxelSize upright = upright_voxel(skew_, {size_.z, size_[skew_.axis], size_[skew_.axis]});
            tiles_.at(number)->set(view, view ? Look{view->range()} : Look(), voxel_aspect(upright));
        }
        const bool possible = shear_of(skew_, size_).has_value();
        confirm_button().setEnabled(possible);
        set_note(advice_,
                 possible
                     ? "Choose the side view in which small spots stand upright and the specimen has its natural shape."
                     : "Enter the scan step, the pixel size and an angle of at least 5°.");
    }

    Settings settings_;
    VoxelSize size_;
    Skew skew_;
    SideViews views_;
    ValueBox *angle_ = nullptr, *step_ = nullptr, *pixel_ = nullptr;
    std::array<QRadioButton*, 2> choices_{};
    std::array<Tile*, 2> tiles_{};
    QLabel* advice_ = make_note();
};

}  // namespace

void show_skew_dialog(Session& session, Dialogs& dialogs, QWidget* window) {
    (new SkewDialog(session, dialogs, window))->open();
}

}  // namespace parfocal::ui
