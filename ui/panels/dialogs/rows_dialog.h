// Changes the optics and the settings of some rows of the batch.
#pragma once

#include "ui/panels/dialogs/dialogs.h"

namespace parfocal::ui {

/// It starts with the values of the first of the rows. Only what the user changes is given to all.
void show_rows_dialog(Batch& batch, const Batch::Ids& ids, QWidget* window);

}  // namespace parfocal::ui
