// Makes the larger parts of the window that nothing refers to afterwards. Each has a source file of its own.
#pragma once

#include "ui/panels/actions.h"
#include "ui/panels/dialogs/dialogs.h"

namespace parfocal::ui {

/// The welcome page stands in place of the views until an image is open.
QWidget* make_welcome(Session& session, const Actions& actions, Dialogs& dialogs);
QWidget* make_message_list(Session& session, const Actions& actions, Dialogs& dialogs);
/// The banner shows the current error, below every page.
QWidget* make_banner(Notices& notices, Dialogs& dialogs);
QWidget* make_batch_page(Session& session, Dialogs& dialogs);
QWidget* make_lesson_page(Session& session);

}  // namespace parfocal::ui
