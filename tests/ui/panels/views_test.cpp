#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QFileOpenEvent>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QSlider>
#include <QTest>
#include <set>

#include "core/base/text.h"
#include "tests/support/program.h"
#include "tests/ui/driver/driver.h"
#include "ui/views/volume_view.h"

namespace parfocal::test {
namespace {

using namespace ui;
using testing::HasSubstr;

void turn_wheel(QWidget& widget, const QPointF& at, int notches, Qt::KeyboardModifiers keys = {}) {
    QWheelEvent event(at, widget.mapToGlobal(at), {}, {0, 120 * notches}, {}, keys, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&widget, &event);
}

/// The share of pixels that are brighter than the ground.
double lit(const QImage& picture) {
    double count = 0;
    for_each_point({1, picture.height(), picture.width()},
                   [&](const Point& at) { count += qGray(picture.pixel(at.x, at.y)) > 40 ? 1 : 0; });
    return count / picture.width() / picture.height();
}

struct Views : testing::Test, Driver {
    static int grey(SliceView& slice, const Point& voxel) {
        return qGray(
            slice.grab().toImage().pixel((slice.to_screen(centre_of(voxel)) * slice.devicePixelRatioF()).toPoint()));
    }

    VolumeView& volume_view() const {
        for (QWidget* widget : window.findChildren<QWidget*>()) {
            if (auto* found = dynamic_cast<VolumeView*>(widget)) return *found;
        }
        throw std::runtime_error("there is no 3D view");
    }

    QImage volume_picture() const {
        QTest::qWait(50);
        settle();
        return volume_view().grab().toImage();
    }

    const ViewState& state = session.viewer.state();
};

TEST_F(Views, OrthogonalViewsShareACrosshairAndKeepTheAspect) {
    Volume bead(kShape);
    bead[{8, 20, 30}] = 100;
    write_image(folder / "bead.tif", Image("", bead, kVoxelUm));
    drop({folder / "bead.tif"});
    settle();
    press("Ctrl+2");
    for (const char* plane : {"XY", "XZ", "YZ"}) EXPECT_EQ(grey(view(plane), {8, 20, 30}), 255) << plane;
    const QPointF voxel = view("XZ").to_screen({1, 0, 1}) - view("XZ").to_screen({0, 0, 0});
    EXPECT_NEAR(voxel.y() / voxel.x(), 3, 1e-9);

    QTest::mouseClick(&view("XZ"), Qt::LeftButton, {}, view("XZ").to_screen({3.5, 0, 10.5}).toPoint());
    EXPECT_EQ(state.cursor, (Point{3, 20, 10}));
    press("Shift+Down");
    EXPECT_EQ(state.cursor, (Point{4, 20, 10}));
    press("Ctrl+1");
    EXPECT_EQ(grey(view(), {4, 20, 30}), 0);
    press("M");
    settle();
    EXPECT_EQ(grey(view(), {4, 20, 30}), 255);
}

TEST_F(Views, WheelAndKeysStepAndZoom) {
    open(2, 2);
    find<QSlider>("Z").setValue(4);
    turn_wheel(view(), {100, 100}, -2);
    for (const char* keys : {">", "Right", "<", "Down", "]"}) press(keys);
    EXPECT_EQ(find<QSlider>("Z").value(), 7);
    EXPECT_EQ(find<QSlider>("Channel").value(), 1);
    EXPECT_EQ(find<QSlider>("Time").value(), 1);

    const Position spot{7.5, 10.5, 30.5};
    const QPointF before = view().to_screen(spot);
    turn_wheel(view(), before, 3, Qt::ControlModifier);
    EXPECT_GT(state.zoom, 1.9);
    EXPECT_LT((view().to_screen(spot) - before).manhattanLength(), 1e-6);
    drag(view(), spot, spot);
    EXPECT_THAT(text("Position and value"),
                HasSubstr("X 31 (3 µm)    Y 11 (1 µm)    Z 8 (2.1 µm)    Raw (channel 2): "));
    press("Ctrl+R");
    EXPECT_EQ(state.zoom, 1);
}

TEST_F(Views, TheWipeShowsEachLayerOnItsSide) {
    open();
    run();
    const Point left{state.cursor.z, 20, 10};
    const Point right{state.cursor.z, 20, 36};
    const int raw = grey(view("XY", 0), left);
    type("Black level", "-1e9");
    EXPECT_EQ(grey(view("XY", 0), left), raw);
    click("Wipe");
    EXPECT_EQ(grey(view(), left), raw);
    EXPECT_GT(grey(view(), right), 250);
    drag(view(), {0, 20, 24}, {0, 20, 5});
    EXPECT_GT(grey(view(), left), 250);
}

TEST_F(Views, TheVolumeIsDrawnClippedAndLinked) {
    open(2);
    run();
    click("3D");
    const QImage whole = volume_picture();
    click("Save picture");
    pick(folder / "view.png");
    settle();
    EXPECT_FALSE(QImage(qt(to_utf8(folder / "view.png"))).isNull());
    ASSERT_EQ(volume_view().excuse(), "");
    const QRect half(0, 0, whole.width() / 2, whole.height());
    EXPECT_GT(lit(whole.copy(half)), 0.05);
    EXPECT_GT(lit(whole.copy(half.translated(half.width(), 0))), 0.01);
    QTest::keyClick(&find("3D view"), Qt::Key_Left);
    const QImage turned = volume_picture();
    for (const QRect& side : {half, half.translated(half.width(), 0)}) EXPECT_NE(turned.copy(side), whole.copy(side));
    choose("Clipping", "Clip along X");
    EXPECT_LT(lit(volume_picture()), 0.8 * lit(turned));
    const QImage clipped = volume_picture();
    choose("Rendering", "Composite");
    EXPECT_NE(volume_picture(), clipped);
}

TEST_F(Views, WithoutOpenGlThe3dViewSaysSo) {
    if (QGuiApplication::platformName() != "xcb") GTEST_SKIP() << "Only X11's OpenGL can be switched off.";
    if (qgetenv("QT_XCB_GL_INTEGRATION") != "none") {
        const Finished again = run_program("../tests/ui/window_tests", {"--gtest_filter=Views.WithoutOpenGl*"},
                                           folder.path(), {{"QT_XCB_GL_INTEGRATION=none"}});
        EXPECT_EQ(again.status, 0) << again.out;
        return;
    }
    open();
    click("3D");
    volume_picture();
    EXPECT_THAT(volume_view().excuse().toStdString(), HasSubstr("needs OpenGL"));
    run();
    click("Slice");
    EXPECT_GT(grey(view(), session.document.focus()), 200);
}

TEST_F(Views, NumbersAreTypedWithACommaAndStoredWithAPoint) {
    QLocale::setDefault(QLocale(QLocale::German));
    open();
    click("Advanced");
    type("Total variation", "0,0025");
    click("Image step");
    type("Voxel size Z", "0,45");
    type("Iterations", "2,5");
    EXPECT_THAT(error(), HasSubstr("Iterations cannot be '2,5'. Give auto, or a whole number"));
    EXPECT_EQ(find<QAbstractSpinBox>("Iterations").text(), "2,5");
    find("Background").setFocus();
    EXPECT_EQ(find<QAbstractSpinBox>("Iterations").text(), "20");
    EXPECT_EQ(find<QAbstractSpinBox>("Total variation").text(), "0,0025");
    session.runs.save(run().id, folder / "out.tif");
    settle();
    EXPECT_THAT(read_bytes(folder / "out.tif.json"), HasSubstr("0.0025"));
    EXPECT_THAT(read_bytes(folder / "out.tif"), HasSubstr("spacing=0.45"));
    QLocale::setDefault(QLocale::c());
}

TEST_F(Views, FilesFromTheDockOpenTogether) {
    for (const std::filesystem::path& path : {write_psf("psf.tif"), write_stack("cell.tif")}) {
        QFileOpenEvent event(ui::qt(to_utf8(path)));
        QCoreApplication::sendEvent(QCoreApplication::instance(), &event);
    }
    QCoreApplication::processEvents();
    settle();
    EXPECT_EQ(text("Image status"), "cell.tif");
    EXPECT_EQ(session.document.psfs().size(), 1U);
}

TEST_F(Views, NamesStayText) {
#ifdef _WIN32
    GTEST_SKIP() << "No name can hold a tag here.";
#endif
    const std::string name = "<b>Клетка 细胞 5 µm &amp; %1.tif";
    drop({write_stack(name)});
    settle();
    EXPECT_EQ(text("Image status"), name);
    EXPECT_THAT(window.windowTitle().toStdString(), testing::StartsWith(name));
    for (const QLabel* label : window.findChildren<QLabel*>()) {
        EXPECT_TRUE(!label->text().contains("<b>") || label->textFormat() == Qt::PlainText);
        EXPECT_FALSE(label->toolTip().contains("<b>"));
    }
}

TEST_F(Views, EveryControlHasANameAndATooltipAndTheTabKeyReachesIt) {
    open(2, 2);
    run();
    for (const char* fold : {"Image step", "Device step", "Advanced", "Line profile"}) click(fold);
    if (all("Open PSF").empty()) click("PSF step");
    for (const char* page : {"F2", "F3", "F4"}) {
        press(page);
        std::set<const QWidget*> reached;
        for (int presses = 0; presses < 150; ++presses) {
            QTest::keyClick(window.windowHandle(), Qt::Key_Tab);
            reached.insert(QApplication::focusWidget());
        }
        int controls = 0;
        for (const QWidget* widget : window.findChildren<QWidget*>()) {
            const bool control = widget->inherits("QAbstractButton") || widget->inherits("QComboBox") ||
                                 widget->inherits("QAbstractSpinBox") || widget->inherits("QSlider") ||
                                 widget->inherits("QListWidget") || widget->inherits("QTreeWidget");
            if (!control || !widget->isVisible() || widget->focusPolicy() == Qt::NoFocus) continue;
            ++controls;
            const std::string name = widget->accessibleName().toStdString();
            EXPECT_FALSE(name.empty()) << widget->metaObject()->className();
            EXPECT_FALSE(widget->toolTip().isEmpty()) << name;
            EXPECT_TRUE(!widget->isEnabled() || reached.contains(widget)) << name;
        }
        EXPECT_GT(controls, 5) << page;
        EXPECT_EQ(window.size(), QSize(1366, 700)) << "the window had to grow on " << page;
    }
}

TEST_F(Views, TheLessonFollowsItsControls) {
    press("F4");
    type("Iterations", "3");
    choose("Specimen", "Beads");
    settle();
    EXPECT_EQ(session.lesson.setup().microscope.specimen, Specimen::Beads);
    EXPECT_THAT(text("Errors"), HasSubstr("at iteration 3. The least is"));
    for (const char* tile :
         {"Object from above", "PSF from the side", "Image from above", "Restoration from the side", "OTF"})
        EXPECT_GT(lit(find(tile).grab().toImage().copy(0, 30, 999, 999)), 0) << tile;
}

}  // namespace
}  // namespace parfocal::test
