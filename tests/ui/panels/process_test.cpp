#include <QLocale>

#include "core/base/text.h"
#include "tests/ui/driver/driver.h"

namespace parfocal::test {
namespace {

using testing::HasSubstr;

struct Process : testing::Test, Driver {
    void begin(const QString& filter) {
        window.findChild<QAction*>("filter-" + filter)->trigger();
        settle();
    }
};

TEST_F(Process, ThePreviewIsThePlaneInViewOfWhatIsSaved) {
    EXPECT_FALSE(window.findChild<QAction*>("filter-blur")->isEnabled());
    open(2);
    begin("shift");
    begin("blur");
    EXPECT_TRUE(all("Shift").empty());
    type("Or box width", "3,1,1");
    session.viewer.edit([](ui::ViewState& view) {
        view.cursor.z = 5;
        view.channel = 1;
    });
    settle();
    const ui::StackPtr raw = session.document.raw().find({0, 1}), shown = session.filtering.preview().after;
    EXPECT_NEAR(shown->at({0, 7, 9}), (raw->at({4, 7, 9}) + raw->at({5, 7, 9}) + raw->at({6, 7, 9})) / 3, 1e-3);
    type("Gaussian sigma", "wide");
    EXPECT_THAT(text("What the filter needs"), HasSubstr("numbers from 0 to 1000"));
    type("Gaussian sigma", "");

    click("Apply and save");
    pick(folder / "smooth.tif");
    settle();
    EXPECT_TRUE(all("After").empty());
    EXPECT_THAT(session.document.info().name, HasSubstr("smooth.tif"));
    EXPECT_EQ(session.document.raw().find({0, 1})->at({5, 7, 9}), shown->at({0, 7, 9}));
    EXPECT_EQ(session.document.voxel_um(), kVoxelUm);
}

TEST_F(Process, ADecimalCommaIsNoListOfAxes) {
    open();
    const QLocale before;
    QLocale::setDefault(QLocale(QLocale::German));
    begin("blur");
    type("Gaussian sigma", "0 1,5 2");
    QLocale::setDefault(before);
    EXPECT_EQ(session.filtering.step().text("sigma"), "0,1.5,2");
}

TEST_F(Process, ACorrectionThatFitsBecomesAStepOfTheJob) {
    open();
    const double plain = run().latest.find({})->at({5, 20, 20});
    begin("flat-field");
    EXPECT_THAT(text("What the filter needs"), HasSubstr("lat image"));
    write_image(folder / "Flat.tif", Image("", Volume({1, kShape.y, kShape.x}, 0.5F)));
    for (const auto& [file, fits] : {std::pair{folder / "bead.tif", false}, {folder / "Flat.tif", true}}) {
        click("Flat image");
        pick(file);
        settle();
        EXPECT_EQ(find("Use before deconvolution").isEnabled(), fits);
    }
    click("Use before deconvolution");
    EXPECT_THAT(session.command().toStdString(),
                HasSubstr("--before 'flat-field --flat \"" + to_utf8(folder / "Flat.tif")));
    EXPECT_NEAR(run().latest.find({})->at({5, 20, 20}), 2 * plain, 0.01 * plain);
    EXPECT_TRUE(session.preferences.settings().before.empty());
    click("Remove the corrections");
    EXPECT_TRUE(session.document.settings().before.empty());
}

}  // namespace
}  // namespace parfocal::test
