#include <gtest/gtest.h>

#include <QApplication>
#include <QStyleHints>

#include "ui/views/volume_scene.h"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
    parfocal::ui::VolumeScene::choose_format();
    const QApplication application(argc, argv);
    // On macOS the Tab key reaches only text boxes, unless the user asks.
    QApplication::styleHints()->setTabFocusBehavior(Qt::TabFocusAllControls);
    return RUN_ALL_TESTS();
}
