// The jobs of a facility: a mixed batch, aligning channels, measuring, and figures.
#include <QTest>
#include <QTreeWidget>

#include "core/base/text.h"
#include "core/psf/prepare.h"
#include "core/psf/simulate.h"
#include "tests/ui/driver/driver.h"
#include "ui/model/messages.h"
#include "ui/model/viewer/line_profile.h"

namespace parfocal::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Facility : testing::Test, Driver {};

TEST_F(Facility, ABatchIsCheckedChangedRunReportedAndOpened) {
    drop({write_stack("a & b.tif"), write_stack("second.tif")});
    settle();
    auto& queue = find<QTreeWidget>("Queue");
    EXPECT_EQ(queue.topLevelItem(0)->text(4), "Cannot run");
    EXPECT_THAT(queue.topLevelItem(0)->text(5).toStdString(), testing::AllOf(HasSubstr("NA"), Not(HasSubstr("--"))));
    EXPECT_FALSE(find("Start the batch").isEnabled());

    click("Select all");
    click("Change");
    type("NA", "wide");
    click("Change the rows");
    EXPECT_THAT(text("Error in the dialog"), HasSubstr("'wide'"));
    EXPECT_EQ(find("NA").property("text"), "wide");
    EXPECT_EQ(error(), "");
    for (const auto& [name, value] :
         {std::pair{"NA", "1.2"}, {"Immersion", "water"}, {"Emission", "GFP"}, {"Iterations", "3"}})
        type(name, value);
    select("Microscope", "Widefield");
    click("Change the rows");
    queue.setCurrentItem(queue.topLevelItem(1));
    click_in_menu("PSF of the rows", "Open a PSF");
    pick(write_psf());
    settle();
    EXPECT_THAT(queue.topLevelItem(0)->text(1).toStdString(), HasSubstr("Widefield, NA 1.2, 515 nm"));
    EXPECT_EQ(queue.topLevelItem(1)->text(2), "bead.tif");

    click("Start the batch");
    settle();
    EXPECT_EQ(session.batch.count(ui::Batch::State::Done), 2);
    EXPECT_THAT(queue.topLevelItem(1)->text(5).toStdString(), HasSubstr("The result"));
    EXPECT_FALSE(queue.topLevelItem(1)->icon(5).isNull());
    EXPECT_TRUE(Json::parse(read_bytes(folder / "a & b_deconvolved.tif.json"))["psfs"][0]["file"].is_null());
    EXPECT_THAT(read_bytes(session.batch.report()), testing::AllOf(HasSubstr("<h2>a &amp; b.tif</h2>"),
                                                                   Not(HasSubstr("a & b")), HasSubstr("base64,iVBOR")));
    click("Open the row");
    settle();
    EXPECT_EQ(ui::file_name(session.document.info().name), "second.tif");
    EXPECT_EQ(session.viewer.state().right, 1);
}

TEST_F(Facility, OneMatterIsOneLineAndMovesNoField) {
    open(3);
    const QPoint before = find("Iterations").mapToGlobal(QPoint());
    set("saturation", "100");
    set("method", "wiener-butterworth");
    settle();
    const std::vector<ui::Message> messages = ui::current_messages(session);
    ASSERT_FALSE(messages.empty()) << ui::run_status(session).text.toStdString();
    EXPECT_EQ(std::ranges::count(messages, "too-many-iterations", &ui::Message::code), 1);
    ASSERT_EQ(std::ranges::count(messages, "saturated", &ui::Message::code), 1);
    EXPECT_TRUE(all("Details: Some voxels are saturated").empty());
    click("Some voxels are saturated");
    EXPECT_THAT(text("Details: Some voxels are saturated"), HasSubstr("channel 3"));
    type("Iterations", "many");
    EXPECT_EQ(find("Iterations").mapToGlobal(QPoint()), before);
    click("Choose automatically");
    EXPECT_FALSE(session.document.settings().iterations);
}

TEST_F(Facility, ChannelsAreAlignedByTheImageOrByBeadsButNotByChance) {
    const auto write = [&](const std::string& name, const Volume& first, const Volume& second) {
        Image image(ImageInfo{.channels = 2, .shape = first.shape(), .calibration = {{0.2, 0.08, 0.08}}});
        image.write({0, 0}, reader_of(first.view()));
        image.write({0, 1}, reader_of(second.view()));
        write_image(folder / name, image);
        return folder / name;
    };
    const auto field = [](std::uint32_t seed) {
        return simulate({{24, 96, 96}, 500, seed, Specimen::Beads, Modality::Confocal}).image;
    };
    const Volume beads = field(1);
    write("beads.tif", beads, resample(beads, {-1.5, 2.25, -3.5}, {1, 1, 1}, beads.shape(), {}));
    drop({write("cell.tif", field(2), field(3))});
    settle();
    trigger("align");
    click("Measure in this image");
    settle();
    EXPECT_THAT(text("Error in the dialog"), HasSubstr("do not show the same structures"));
    click("Measure in beads");
    pick(folder / "beads.tif");
    settle();
    click("Use before deconvolution");
    const ChannelShifts shifts = channel_shifts_um(session.document.settings(), session.document.voxel_um());
    EXPECT_NEAR(shifts.at(1).z, 1.5 * 0.2, 0.02);
    EXPECT_NEAR(shifts.at(1).y, -2.25 * 0.08, 0.008);
    EXPECT_NEAR(shifts.at(1).x, 3.5 * 0.08, 0.008);
}

TEST_F(Facility, ABoxIsMeasuredInBothImagesAndOverTime) {
    open(1, 3);
    set("offset", "5");
    const ui::Result& result = run();
    click("Measuring box");
    drag(view(), {0, 10.5, 8.5}, {0, 29.5, 31.5});
    settle();
    const auto& series = session.measurement.series();
    for (Index t = 0; t < 3; ++t) {
        double raw = 0, restored = 0;
        for_each_point({12, 20, 24}, [&](const Point& at) {
            raw += session.document.raw().find({t, 0})->at(at + Point{0, 10, 8}) - 5;
            restored += result.latest.find({t, 0})->at(at + Point{0, 10, 8});
        });
        EXPECT_NEAR(series.at(0).by_time.at(t).sum, raw, 1e-5 * raw);
        EXPECT_NEAR(series.at(1).by_time.at(t).mean(), restored / (12 * 20 * 24), 1e-3);
    }
    EXPECT_THAT(text("Light in the box"), HasSubstr("24 × 20 × 12 voxels\nRaw less its offset: mean"));
    click("Save measurement");
    pick(folder / "box.csv");
    settle();
    EXPECT_EQ(std::ranges::count(read_bytes(folder / "box.csv"), '\n'), 4);
    click("Play through time");
    wait_until([&] { return session.viewer.state().time == 2; });
    wait_until([&] { return session.viewer.state().time == 0; });
    click("Play through time");
    EXPECT_EQ(text("Time position"), "1 of 3");
}

TEST_F(Facility, AWideProfileIsTheMeanOfItsLines) {
    open();
    click("Line profile");
    session.viewer.edit([](ui::ViewState& state) { state.line = {ui::kXY, {0, 20.5, 4.5}, {0, 20.5, 40.5}}; });
    type("Line width", "3");
    const ui::StackPtr raw = session.document.raw().find({});
    const Index z = session.viewer.state().cursor.z;
    EXPECT_NEAR(ui::LineProfile(session.viewer, kVoxelUm).traces.at(0).values.at(6),
                (raw->at({z, 19, 10}) + raw->at({z, 20, 10}) + raw->at({z, 21, 10})) / 3, 1e-6);
    click("Same height");
    EXPECT_EQ(std::ranges::max(ui::LineProfile(session.viewer, kVoxelUm).traces.at(0).values), 1);
}

TEST_F(Facility, AFigureHasEveryVoxelAndNoMargin) {
    open();
    run();
    click("Save picture");
    select("Pixels for each voxel", "1 pixel");
    for (const char* mark : {"Labels", "Scale bar"}) click(mark);
    click("Save the figure");
    pick(folder / "figure.png");
    settle();
    const QImage figure(ui::qt(to_utf8(folder / "figure.png")));
    ASSERT_EQ(figure.size(), QSize(2 * kShape.x + 2, kShape.y));
    const ui::Sheet sheet = session.viewer.sheet(1, 0, ui::kXY).value();
    for_each_point({1, kShape.y, kShape.x}, [&](const Point& at) {
        const auto value = static_cast<float>(sheet.at(at).value());
        ASSERT_NEAR(qGreen(figure.pixel(static_cast<int>(kShape.x + 2 + at.x), static_cast<int>(at.y))),
                    sheet.look.range.grey(value), 1.5);
    });
    click("Save picture");
    select("Format of the figure", "PDF");
    click("Save the figure");
    pick(folder / "figure.pdf");
    settle();
    EXPECT_THAT(read_bytes(folder / "figure.pdf"),
                testing::AllOf(testing::StartsWith("%PDF"), HasSubstr("/Font"), Not(HasSubstr("DCTDecode"))));
}

TEST_F(Facility, EachLessonShowsWhatItTeaches) {
    const auto error_after = [&](const std::function<void()>& change) {
        change();
        settle();
        return session.lesson.steps().back().error;
    };
    const auto begin = [&](const char* lesson) { return error_after([&] { select("Lesson", lesson); }); };
    press("F4");
    const double fine = begin("Sampling");
    EXPECT_GT(error_after([&] { select("Pixels", "320"); }), 1.2 * fine);
    const double unaware = begin("Spherical");
    EXPECT_LT(error_after([&] { click("PSF has the aberration"); }), 0.8 * unaware);
    const double noisy = begin("Smoothing");
    EXPECT_LT(error_after([&] { type("Smoothing", "0.03"); }), 0.8 * noisy);
    click("Reset");
    EXPECT_FALSE(session.lesson.setup().settings.smoothing);
}

}  // namespace
}  // namespace parfocal::test
