// Shows the image's facts, and edits its series, axes and voxel size, and which part of it is deconvolved.
#pragma once

#include "ui/panels/actions.h"
#include "ui/panels/controls/settings_form.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/dialogs/dialogs.h"
#include "ui/panels/widgets.h"

namespace parfocal::ui {

class ImageControls : public QWidget {
public:
    ImageControls(Session& session, const Actions& actions, Dialogs& dialogs);

private:
    QWidget* make_grid();
    bool take_size(int axis, const QString& text);
    bool take_crop(int axis, bool last, const QString& text);
    /// Returns the PSF's voxel size, where the image has none and the PSF has one.
    std::optional<VoxelSize> size_from_psf() const;
    void change(const std::function<void(Settings&)>& edit);
    void refresh();

    Session& session_;
    QLabel* facts_;
    QWidget* details_;
    Zyx<ValueBox*> size_, first_, last_;
    SettingsForm* picks_;
    QPushButton *adopt_size_, *uncrop_, *unmask_, *series_, *all_series_, *skew_;
    QComboBox* axes_;
    QWidget* axes_row_;
    std::vector<std::pair<QString, std::string>> axes_choices_;
};

}  // namespace parfocal::ui
