#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QSlider>
#include <QTreeWidget>
#include <atomic>

#include "core/base/text.h"
#include "core/io/open.h"
#include "tests/support/faulty_driver.h"
#include "tests/support/program.h"
#include "tests/support/reference.h"
#include "tests/ui/driver/driver.h"
#include "ui/model/steps.h"

namespace parfocal::test {
namespace {

using testing::HasSubstr;

struct Workflow : testing::Test, Driver {
    Volume from_command_line(std::vector<std::string> options) const {
        options.insert(options.begin(), {"deconvolve", "cell.tif", "--psf", "psf.tif", "--device", "cpu", "-o",
                                         "cli.tif", "--overwrite"});
        const Finished finished = run_program("parfocal", options, folder.path());
        if (finished.status != 0) throw std::runtime_error(finished.err);
        return read_volume(folder / "cli.tif");
    }

    void drop_pair() {
        drop({write_stack("cell.tif"), write_psf("psf.tif")});
        settle();
    }
};

TEST_F(Workflow, DropPressSave) {
    EXPECT_FALSE(find("Deconvolve").isEnabled());
    drop_pair();
    click("Deconvolve");
    settle();
    EXPECT_EQ(all("XY view").size(), 2U);
    click("Save result");
    pick(folder / "sharp");
    settle();
    EXPECT_TRUE(identical(read_volume(folder / "sharp.tif"), from_command_line({})));
    EXPECT_EQ(open_image(folder / "sharp.tif")->info().calibration, open_image(folder / "cli.tif")->info().calibration);
    EXPECT_EQ(text("Save status"), "Run 1 is saved.");
    EXPECT_TRUE(window.close());
}

TEST_F(Workflow, OpenPreviewRunStopCompareAndSave) {
    click("Open image");
    pick(write_stack("cell.tif"));
    settle();
    click("Open PSF");
    pick(write_psf("psf.tif"));
    settle();

    type("Iterations", "20");
    click("Preview box");
    drag(view(), {0, 5.5, 8.5}, {0, 30.5, 40.5});
    click("Advanced");
    type("Total variation", "0.004");
    settle();
    EXPECT_EQ(session.runs.preview_box(), (Box{{0, 5, 8}, {12, 26, 33}}));
    EXPECT_EQ(session.runs.find(ui::kPreviewLayer)->record.settings.tv, 0.004);
    find<QSlider>("Iteration").setValue(6);
    click("Use this count");
    click("Deconvolve");
    settle();

    type("Iterations", "100000", false);
    press("F5");
    wait_until([this] { return session.runs.current()->last_seen.iteration > 8; });
    EXPECT_THAT(text("Run status"), HasSubstr("of 100000"));
    EXPECT_THAT(find("Chunks").accessibleDescription().toStdString(),
                testing::ContainsRegex("of 1 chunk done\n.*B of .*B"));
    click("Stop");
    settle();
    const Index stopped_at = session.runs.find(2)->iterations();
    click("Deconvolve");
    click("Cancel");
    EXPECT_EQ(session.runs.results().size(), 2U);

    choose("Left image", "Run 1");
    EXPECT_THAT(session.viewer.shown_layers(), testing::ElementsAre(1, 2));
    click("Line profile");
    drag(view(), {0, 20.5, 3.5}, {0, 20.5, 44.5});
    click("Save profile");
    pick(folder / "line.csv");
    click("Save result");
    pick(folder / "second.tif");
    settle();
    choose("Right image", "Run 1");
    press("Ctrl+S");
    pick(folder / "first.tif");
    settle();
    EXPECT_THAT(read_bytes(folder / "line.csv"), testing::StartsWith("Distance (um),Run 1,Run 2\r\n0,"));
    EXPECT_TRUE(
        identical(read_volume(folder / "first.tif"), from_command_line({"--tv", "0.004", "--iterations", "7"})));
    EXPECT_TRUE(identical(read_volume(folder / "second.tif"),
                          from_command_line({"--tv", "0.004", "--iterations", std::to_string(stopped_at)})));
}

TEST_F(Workflow, ThePreviewFollowsTheSharpnessSlider) {
    open();
    EXPECT_FALSE(find<QSlider>("Sharpness").isEnabled());
    type("Iterations", "auto");
    click("Preview");
    settle();
    const auto weight = [&] { return session.runs.find(ui::kPreviewLayer)->record.volumes.at(0).weight; };
    const double automatic = weight();
    find<QSlider>("Sharpness").setValue(2);
    settle();
    EXPECT_DOUBLE_EQ(weight(), automatic / 2);
}

TEST_F(Workflow, AModelledPsfAndACheckedResult) {
    const Simulation simulation = simulate({.shape = {16, 64, 64}, .peak_photons = 300});
    write_image(folder / "cell.tif", Image("", simulation.image, simulation.voxel_um));
    drop({folder / "cell.tif"});
    settle();
    choose("Microscope", "Widefield");
    type("NA", "1.3");
    type("Immersion", "1.515");
    EXPECT_EQ(text("PSF status"), "Open a PSF, or give for a model: Emission.");
    type("Emission", "520");
    click("Check the result");
    click("Deconvolve");
    settle();
    EXPECT_THAT(text("PSF status"), HasSubstr("NA 1.3 at 520 nm"));
    EXPECT_THAT(text("Findings"), HasSubstr("Resolution: lateral"));
    EXPECT_EQ(all("Trial").size(), 1U);
    EXPECT_THAT(text("Findings"), HasSubstr("The result "));
    const QImage plain = view("XY", 1).grab().toImage();
    choose("Check", "Show the noise map");
    EXPECT_NE(view("XY", 1).grab().toImage(), plain);
    EXPECT_THAT(text("Position and value"), HasSubstr("Noise: ±"));
    session.runs.save(1, folder / "window.tif");
    click("Methods");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("widefield, NA 1.3"));
    settle();
    ASSERT_EQ(run_program("parfocal", {"deconvolve", "--settings", "window.tif.json", "--device=cpu", "-o", "cli.tif"},
                          folder.path())
                  .status,
              0);
    for (const std::string ending : {".tif", "_trust.tif"})
        EXPECT_TRUE(identical(read_volume(folder / ("window" + ending)), read_volume(folder / ("cli" + ending))))
            << ending;
}

TEST_F(Workflow, APsfIsMadeFromBeads) {
    const Simulation beads =
        simulate({.shape = {30, 200, 200}, .specimen = Specimen::Beads, .modality = Modality::Confocal});
    write_image(folder / "beads.tif", Image("", beads.image, kVoxelUm));
    drop({write_stack("cell.tif")});
    settle();
    click("From beads");
    pick(folder / "beads.tif");
    pick(folder / "made.tif");
    settle();
    EXPECT_EQ(text("PSF status"), "made.tif");
    EXPECT_TRUE(session.document.complete());
}

TEST_F(Workflow, TheMicroscopeIsAskedForAndTheFittedPsfIsShownAndSaved) {
    drop({write_stack("cell.tif")});
    settle();
    type("NA", "1.3");
    type("Immersion", "1.515");
    type("Emission", "520");
    settle();
    EXPECT_THAT(text("PSF status"), HasSubstr("Choose the microscope"));
    choose("Microscope", "Widefield");
    settle();
    run();
    if (all("NA").empty()) click("PSF step");
    EXPECT_THAT(text("What the fit found"), HasSubstr("Run 1 found"));
    click("Save fitted PSF");
    pick(folder / "fitted.tif");
    settle();
    EXPECT_GT(read_volume(folder / "fitted.tif").shape().z, kShape.z);
    type("NA", "1.2");
    EXPECT_EQ(session.runs.fitted_run(), nullptr);
}

TEST_F(Workflow, ACropIsDraggedOrTyped) {
    drop_pair();
    click("Crop box");
    drag(view(), {0, 30.5, 40.5}, {0, -3, 8.5});
    click("Image step");
    type("Crop to Z", "9");
    type("Crop from Z", "10");
    EXPECT_THAT(error(), HasSubstr("Crop from Z cannot be '10'"));
    type("Crop from Z", "");
    EXPECT_TRUE(identical(run().image->read({}), from_command_line({"--crop", "0:9,0:31,8:41"})));
}

TEST_F(Workflow, Batch) {
    drop_pair();
    type("Iterations", "4");
    write_bytes(folder / "broken.tif", "II*");
    drop({folder.path()});
    settle();
    click("Start the batch");
    settle();
    const QString name = "Queue";
    const auto& queue = find<QTreeWidget>(name);
    ASSERT_EQ(queue.topLevelItemCount(), 2);
    EXPECT_EQ(queue.topLevelItem(0)->text(4), "Failed");
    EXPECT_THAT(queue.topLevelItem(0)->text(5).toStdString(), HasSubstr("broken.tif"));
    EXPECT_TRUE(identical(read_volume(folder / "cell_deconvolved.tif"), from_command_line({"--iterations", "4"})));
}

TEST_F(Workflow, NothingUnsavedIsLostWithoutAQuestion) {
    drop_pair();
    run();
    click("Discard");
    EXPECT_EQ(answer("Cancel"), "Run 1 is not saved.");
    drop({write_stack("next.tif")});
    EXPECT_EQ(answer("Cancel"), "1 result is not saved.");
    EXPECT_FALSE(window.close());
    answer("Save Run 1");
    pick(folder / "kept.tif");
    settle();
    type("Iterations", "100000");
    click("Deconvolve");
    EXPECT_FALSE(window.close());
    EXPECT_EQ(answer("Discard and quit"), "A run is under way.");
    EXPECT_FALSE(window.isVisible());
    EXPECT_FALSE(session.preferences.window("geometry").toByteArray().isEmpty());
}

TEST(Failures, ALostDeviceAndAFailedAllocationAreShownAndTheNextRunWorks) {
    std::atomic<const char*> failing = "";
    std::atomic<int> launches = 0;
    Driver driver(faulty_drivers([&](std::string_view function) {
        if (function != failing.load()) return CL_SUCCESS;
        if (function == "clCreateBuffer") return CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return ++launches > 60 ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    }));
    driver.open();
    driver.set("device", "cpu");
    const Volume right = driver.run().image->read({});
    Driver::click("Device step");
    driver.set("device", "auto");
    Driver::click("Advanced");
    Driver::choose("Engine", "Fused");
    driver.settle();

    for (const auto& [function, status] : {std::pair{"clEnqueueNDRangeKernel", "CL_OUT_OF_RESOURCES"},
                                           {"clCreateBuffer", "CL_MEM_OBJECT_ALLOCATION_FAILURE"}}) {
        failing = function;
        Driver::click("Deconvolve");
        driver.settle();
        for (const char* part : {"cause", "remedy"})
            EXPECT_TRUE(driver.window.findChild<QLabel*>(part)->isVisible()) << part;
        Driver::click("Copy details");
        EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                    testing::AllOf(HasSubstr(status), HasSubstr("Parfocal 0.")));
        EXPECT_EQ(driver.session.runs.results().size(), 1U);
    }
    failing = "";
    Driver::click("Deconvolve");
    driver.settle();
    EXPECT_TRUE(Driver::all("Copy details").empty());
    EXPECT_LT(relative_error(driver.session.runs.find(2)->image->read({}), right), kAgreement);
}

TEST(Program, RunsFromItsFlagsEvenWithoutOpenClAndOpenGl) {
#ifndef __linux__
    GTEST_SKIP() << "It would change the user's own preferences. tests/packages/smoke.sh starts the window here.";
#endif
    const Rig rig;
    const std::string here = to_utf8(rig.folder.path());
    rig.write_stack("cell.tif");
    rig.write_psf();
    const auto gui = [&](const std::vector<std::string>& arguments) {
        return run_program("parfocal-gui", arguments, rig.folder.path(),
                           {{"XDG_CONFIG_HOME=" + here, "OCL_ICD_VENDORS=" + here, "QT_XCB_GL_INTEGRATION=none"}});
    };
    const Finished finished = gui({"cell.tif", "--psf", "bead.tif", "--run", "--screenshot", "window.png"});
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_GT(QImage(ui::qt(to_utf8(rig.folder / "window.png"))).width(), 1000);
    EXPECT_EQ(gui({"missing.tif", "--screenshot", "window.png"}).status, 3);
    EXPECT_EQ(gui({"--wrong"}).status, 2);
}

TEST(Program, WithoutADisplayPointsToTheCommandLine) {
#ifndef __linux__
    GTEST_SKIP() << "Only Linux runs without a display.";
#endif
    const Rig rig;
    const auto gui = [&](const std::string& flag) {
        return run_program("parfocal-gui", {flag}, rig.folder.path(),
                           {{"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="}});
    };
    const Finished refused = gui("--demo");
    EXPECT_EQ(refused.status, 4);
    EXPECT_NE(refused.err.find("parfocal deconvolve"), std::string::npos) << refused.err;
    EXPECT_NE(gui("--help").out.find("--screenshot"), std::string::npos);
    EXPECT_EQ(gui("--version").status, 0);
}

TEST(LargeData, AStackThatStaysOnTheDiskIsShownPausedAndResumed) {
    Driver driver;
    ui::Session& session = driver.session;
    session.services.resident_bytes = 100'000;
    const auto stack = driver.write_stack("large.ome.zarr", 2, 2);
    driver.drop({stack, driver.write_psf("psf.tif")});
    driver.settle();
    ASSERT_TRUE(session.document.raw().file);
    driver.press("]");
    const auto shown = [&](int layer) {
        driver.settle();
        driver.window.grab();
        driver.settle();
        return session.viewer.sheet(layer, 0, ui::kXY).value();
    };
    const Point cursor = session.viewer.state().cursor;
    EXPECT_EQ(shown(ui::kRawLayer).at(cursor), read_volume(stack, {1, 0})[cursor]);
    EXPECT_EQ(session.viewer.sheet_note(ui::kRawLayer, ui::kXZ), ", overview");

    driver.set("iterations", "300");
    driver.set("memory", "300K");
    driver.settle();
    EXPECT_THAT(Driver::find("Chunks").accessibleDescription().toStdString(), testing::StartsWith("0 of"));
    Driver::click("Deconvolve");
    const auto out = driver.folder / "large_deconvolved.ome.zarr";
    driver.pick(out);
    wait_until([&] { return session.runs.run_task().progress().fraction > 0.3; });
    Driver::click("Cancel");
    driver.settle();
    EXPECT_FALSE(std::filesystem::exists(out));
    EXPECT_THAT(ui::run_status(session).text.toStdString(), testing::HasSubstr("was interrupted"));

    Driver::click("Deconvolve");
    driver.pick(out);
    EXPECT_THAT(driver.answer("Cancel"), testing::HasSubstr("An interrupted run"));

    write_bytes(out, "saved meanwhile");
    Driver::click("Resume");
    EXPECT_THAT(driver.answer("Cancel"), testing::HasSubstr("already exists"));
    EXPECT_EQ(read_bytes(out), "saved meanwhile");
    std::filesystem::remove(out);

    // It goes on as it was begun.
    const Job job = session.document.job();
    driver.set("iterations", "2");
    driver.set("memory", "auto");
    Driver::click("Resume");
    driver.settle();
    EXPECT_EQ(driver.error(), "");
    EXPECT_FALSE(session.resumable.found());
    EXPECT_EQ(session.runs.unsaved(), 0);
    Job whole = job;
    whole.settings.memory.reset();
    EXPECT_LT(relative_error(read_volume(out, {1, 1}), solve(whole).result.read({1, 1})), kAgreement);
    EXPECT_EQ(shown(1).at(cursor), read_volume(out, {1, 0})[cursor]);
}

}  // namespace
}  // namespace parfocal::test
