// Shows the optics of the open image, each value with where it came from, and the saved microscopes.
#pragma once

#include "ui/panels/controls/settings_form.h"
#include "ui/panels/dialogs/dialogs.h"
#include "ui/panels/widgets.h"

namespace parfocal::ui {

std::vector<std::string> optics_names();

class OpticsControls final : public QWidget {
public:
    explicit OpticsControls(Session& session);

    /// Where the channels differ, the values are those of `channel`.
    void refresh(Index channel);

private:
    void refresh_dyes();

    Session& session_;
    Document& document_;
    SettingsForm* form_;
    QFormLayout* dye_rows_;
    std::vector<QComboBox*> dyes_;
};

/// Makes the list from which a saved microscope is chosen, opened or saved.
QWidget* make_microscope_choice(Session& session, Dialogs& dialogs);

}  // namespace parfocal::ui
