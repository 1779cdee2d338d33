// Measures or takes the shift of each channel, and shows the channels over each other in colour.
#pragma once

#include "ui/panels/dialogs/dialogs.h"

namespace parfocal::ui {

void show_alignment_dialog(Session& session, Dialogs& dialogs, QWidget* window);

}  // namespace parfocal::ui
