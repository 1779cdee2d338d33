#include <QComboBox>
#include <QListWidget>

#include "tests/ui/driver/driver.h"

namespace parfocal::test {
namespace {

struct Opening : testing::Test, Driver {};

TEST_F(Opening, AFolderOfPlanesOffersItsPositionsAsThumbnails) {
    std::filesystem::create_directory(folder / "planes");
    for (std::uint32_t n = 0; n < 6; ++n) {
        const std::string name = "cell_s" + std::to_string(n / 3) + "_z" + std::to_string(n % 3) + ".tif";
        write_image(folder / "planes" / name, Image("", noisy_image({1, 20, 30}, n)));
    }
    drop({folder / "planes"});
    settle();
    ASSERT_EQ(session.document.info().shape, (Shape{3, 20, 30}));
    auto& list = find<QListWidget>("Series of the file");
    ASSERT_EQ(list.count(), 2);
    EXPECT_FALSE(list.item(1)->icon().isNull());
    EXPECT_THAT(list.item(1)->text().toStdString(), testing::HasSubstr("cell_s1_z#.tif"));
    list.setCurrentRow(1);
    click("Open the series");
    settle();
    EXPECT_EQ(session.document.raw().find({})->at({2, 3, 4}), (noisy_image({1, 20, 30}, 5)[{0, 3, 4}]));
    EXPECT_THAT(session.command().toStdString(), testing::HasSubstr("--series 1"));
}

TEST_F(Opening, TimePointsBecomeZAndThePsfStays) {
    Image frames({.times = 5, .shape = {1, 20, 30}});
    for (std::uint32_t t = 0; t < 5; ++t) frames.write({t, 0}, reader_of(noisy_image({1, 20, 30}, t).view()));
    write_image(folder / "frames.tif", frames);
    drop({folder / "frames.tif", write_psf("psf.tif")});
    settle();
    click("Image step");
    choose("Axes", "Time points are Z");
    settle();
    EXPECT_EQ(session.document.info().shape.z, 5);
    EXPECT_EQ(find<QComboBox>("Axes").currentText(), "Time points are Z");
    EXPECT_EQ(run().record.settings.axes, "ZCT");
    drop({write_stack("other.tif")});
    answer("Discard and open");
    settle();
    EXPECT_EQ(session.document.settings().axes, "");
}

TEST_F(Opening, ALargeFileShowsItsFirstPlaneBeforeTheRestIsRead) {
    write_image(folder / "long.tif", Image("", noisy_image({2500, 4, 4})));
    bool shown = false;
    QObject scope;
    QObject::connect(&session, &ui::Session::changed, &scope,
                     [&] { shown = shown || session.document.glimpse() != nullptr; });
    drop({folder / "long.tif"});
    settle();
    EXPECT_TRUE(shown);
    EXPECT_TRUE(all("The first plane, while the rest is read").empty());
    EXPECT_EQ(all("XY view").size(), 1U);
}

TEST(Colours, AreTheFilesUnlessTwoWouldLookAlike) {
    using ui::Lut;
    EXPECT_EQ(ui::default_luts({.channels = 2, .colours = {0x0033FF, 0xFFBF00}}),
              (std::vector{Lut::Blue, Lut::Yellow}));
    EXPECT_EQ(ui::default_luts({.channels = 2, .colours = {0xFF0000, 0xFE0100}}),
              (std::vector{Lut::Green, Lut::Magenta}));
}

}  // namespace
}  // namespace parfocal::test
