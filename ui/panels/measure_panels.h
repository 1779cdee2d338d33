// Makes the two strips below the views: the profile along a line, and the light within a box.
#pragma once

#include "ui/model/session.h"
#include "ui/panels/actions.h"

namespace parfocal::ui {

/// Each shows itself while its tool is chosen or its mark is drawn.
QWidget* make_profile_panel(Session& session, const Actions& actions);
QWidget* make_box_panel(Session& session, const Actions& actions);

}  // namespace parfocal::ui
