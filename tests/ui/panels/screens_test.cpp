// The main states of the window, against small pictures of them. PARFOCAL_RETAKE=1 stores new ones.
#include <QAbstractButton>
#include <QApplication>
#include <QLabel>
#include <QTest>

#include "tests/ui/driver/driver.h"
#include "ui/views/theme.h"

namespace parfocal::test {
namespace {

struct Screens : testing::TestWithParam<const char*>, Driver {
    void TearDown() override { ui::apply_theme("system"); }

    void expect_nothing_cut_off(const std::string& state) const {
        // This is what a screen of 1920 x 1080 leaves at 150 %.
        EXPECT_EQ(window.minimumSizeHint().expandedTo({1280, 650}), QSize(1280, 650)) << state;
        for (const QWidget* widget : window.findChildren<QWidget*>()) {
            const auto* label = qobject_cast<const QLabel*>(widget);
            const auto* button = qobject_cast<const QAbstractButton*>(widget);
            if (!widget->isVisible() || (label == nullptr && button == nullptr)) continue;
            const std::string words = (label != nullptr ? label->text() : button->text()).toStdString();
            EXPECT_THAT(words, testing::Not(testing::HasSubstr(" --"))) << state;
            if (widget->sizePolicy().horizontalPolicy() == QSizePolicy::Ignored || words.empty()) continue;
            const bool wraps = label != nullptr && label->wordWrap();
            EXPECT_GE(wraps ? widget->height() : widget->width(),
                      wraps ? widget->heightForWidth(widget->width()) - 2 : widget->minimumSizeHint().width())
                << state << ": " << words;
            const QWidget* parent = widget->parentWidget();
            EXPECT_LE(widget->geometry().right(), parent->width()) << state << ": " << words;
        }
    }

    void expect_like_baseline(const std::string& state) {
        // At this size, the layout counts and the shapes of the letters do not.
        const QImage small = window.grab()
                                 .toImage()
                                 .scaled(128, 65, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                                 .convertToFormat(QImage::Format_RGB32);
        const QString path = QString(PARFOCAL_FIXTURES "/screens/%1-%2.png").arg(ui::qt(state), GetParam());
        if (qEnvironmentVariableIsSet("PARFOCAL_RETAKE")) small.save(path);
        const QImage stored(path);
        ASSERT_EQ(stored.size(), small.size()) << state;
        int different = 0;
        for (int i = 0; i < small.width() * small.height(); ++i) {
            const QPoint at(i % small.width(), i / small.width());
            different += std::abs(qGray(small.pixel(at)) - qGray(stored.pixel(at))) > 40 ? 1 : 0;
        }
        EXPECT_LT(different, 80) << state;
    }

    void look(const std::string& state) {
        for (int round = 0; round < 2; ++round) {
            QTest::qWait(50);
            settle();
        }
        expect_nothing_cut_off(state);
        expect_like_baseline(state);
    }
};

TEST_P(Screens, LookAsTheyDidAndNothingIsCutOff) {
    trigger(GetParam());
    window.resize(1280, 650);
    look("start");
    drop({write_stack("plain.tif", 2)});
    look("optics");
    click("PSF step");
    open(2, 3);
    run();
    click("Orthogonal views");
    look("result");
    click("Measuring box");
    drag(view(), {0, 10.5, 8.5}, {0, 29.5, 31.5});
    look("measuring");
    drop({folder / "plain.tif", write_stack("other.tif")});
    settle();
    click("Start the batch");
    look("batch");

    press("F4");
    look("simulate");
}

INSTANTIATE_TEST_SUITE_P(Themes, Screens, testing::Values("dark", "light"));

}  // namespace
}  // namespace parfocal::test
