#include <gtest/gtest.h>

#include <QApplication>

#include "ui/views/volume_scene.h"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
    parfocal::ui::VolumeScene::choose_format();
    const QApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
