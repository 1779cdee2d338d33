// Asks how a stack was scanned at an angle, and shows it from the side for both ways that it can lean.
#pragma once

#include "ui/panels/dialogs/dialogs.h"

namespace parfocal::ui {

void show_skew_dialog(Session& session, Dialogs& dialogs, QWidget* window);

}  // namespace parfocal::ui
