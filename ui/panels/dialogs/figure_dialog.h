// Lets the user choose the panels of a figure, shows it, and saves it.
#pragma once

#include "ui/panels/dialogs/dialogs.h"

namespace parfocal::ui {

void show_figure_dialog(Session& session, Dialogs& dialogs, QWidget* window);

}  // namespace parfocal::ui
