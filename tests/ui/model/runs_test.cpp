#include "core/io/open.h"
#include "core/record/json.h"
#include "tests/support/program.h"
#include "tests/support/reference.h"
#include "tests/ui/rig/rig.h"

namespace parfocal::test {
namespace {

using namespace ui;
using testing::ElementsAre;
using testing::HasSubstr;

struct Running : testing::Test, Rig {
    Running() { open(); }

    Volume expected(Index iterations) const {
        Job job = session.document.job();
        job.settings.iterations = iterations;
        return solve(job).result.read({});
    }

    void start_long_run() {
        set("iterations", "100000");
        runs.start();
        wait_until([this] { return runs.current()->last_seen.iteration > 2; });
    }

    Runs& runs = session.runs;
};

TEST_F(Running, EachKeptIterationIsWhatThatCountWouldGive) {
    const Result& result = run();
    EXPECT_TRUE(identical(volume_of(*result.shown().find({})), expected(20)));
    ASSERT_TRUE(result.kept.contains(5) && result.kept.contains(10));
    for (const auto& [iteration, layer] : result.kept)
        EXPECT_TRUE(identical(volume_of(*layer.find({})), expected(iteration))) << iteration;
    runs.scrub(1, 10);
    EXPECT_EQ(session.viewer.stack(1, 0), result.kept.at(10).find({}));
    EXPECT_EQ(result.changes.at({}).size(), 19U);
}

TEST_F(Running, AnAutomaticRunRecordsItsTrialAndKeepsOnlyItsFinalPass) {
    session.document.open_demo();
    settle();
    set("iterations", "auto");
    set("crop", "10:30,0:80,0:80");
    const Result& result = run();
    EXPECT_FALSE(result.record.volumes.at(0).deviances.empty());
    Settings settings = session.document.settings();
    settings.smoothing = result.record.volumes.at(0).weight;
    session.document.set_settings(settings);
    const Index half = result.iterations() / 2;
    EXPECT_LT(relative_error(volume_of(*result.kept.at(half).find({})), expected(half)), kAgreement);
}

TEST_F(Running, StopKeepsTheEstimateOfThatMoment) {
    start_long_run();
    runs.stop();
    settle();
    const Result& result = *runs.find(1);
    ASSERT_LT(result.iterations(), 100000);
    EXPECT_TRUE(identical(result.image->read({}), expected(result.iterations())));
    EXPECT_THAT(result.summary().toStdString(), HasSubstr("(stopped)"));
}

TEST_F(Running, AChannelThatAStopCutOffIsNotCalledDeconvolved) {
    open(2);
    start_long_run();
    runs.stop();
    settle();
    EXPECT_EQ(session.viewer.caption(1), QString("Run 1, %1 / 0 iterations").arg(runs.find(1)->iterations()));
    session.viewer.edit([](ViewState& state) { state.channels[0].visible = false; });
    EXPECT_EQ(session.viewer.caption(1), "Run 1, not deconvolved here");
    EXPECT_THAT(codes(runs.find(1)->record.warnings), testing::Contains("stopped-early"));
}

TEST_F(Running, APreviewHoldsNoChannelFromEarlierSettings) {
    open(2);
    session.viewer.preview_at_cursor();
    settle();
    set("channels", "1");
    settle();
    EXPECT_EQ(runs.find(kPreviewLayer)->latest.volumes.size(), 1U);
}

TEST_F(Running, ARunsRecipeBringsBackItsPsf) {
    const Result& first = run();
    session.document.open_psf(write_psf("other.tif", {3, 5, 5}));
    set("method", "rl");
    settle();
    session.document.restore(first.recipe);
    EXPECT_TRUE(identical(run().image->read({}), first.image->read({})));
}

TEST_F(Running, TheEstimateIsSeenLiveAndCancelDiscardsIt) {
    start_long_run();
    wait_until([this] { return session.viewer.stack(1, 0) != nullptr; });
    EXPECT_EQ(session.at_stake(true), "A run is under way.");
    runs.cancel();
    settle();
    EXPECT_TRUE(runs.results().empty());
    EXPECT_EQ(session.viewer.state().right, kRawLayer);
    EXPECT_EQ(error(), "");
    set("iterations", "3");
    EXPECT_TRUE(identical(run().image->read({}), expected(3)));
}

TEST_F(Running, OpeningAnotherImageOrClosingEndsARun) {
    start_long_run();
    session.document.open_image(folder / "cell.tif");
    settle();
    EXPECT_TRUE(runs.results().empty());
    start_long_run();
    EXPECT_TRUE(runs.run_task().running()) << "and the session's end must not wait for it";
}

TEST_F(Running, APreviewIsTheRunOfItsBoxAndFollowsTheSettings) {
    const Box box{{2, 5, 7}, {8, 20, 30}};
    runs.set_preview(box, 0);
    settle();
    set("tv", "0.01");
    set("iterations", "9");
    settle();
    const Result preview = *runs.find(kPreviewLayer);
    EXPECT_EQ(preview.latest.box, box);
    EXPECT_EQ(preview.kept.size(), 8U);
    EXPECT_EQ(session.result_to_save(), nullptr);
    session.document.set_crop(box);
    EXPECT_TRUE(identical(run().image->read({}), preview.image->read({})));
    EXPECT_EQ(runs.find(kPreviewLayer), nullptr);
}

TEST_F(Running, APreviewFollowsTheSharpnessBeforeItIsSolvedAgain) {
    set("iterations", "auto");
    runs.set_preview(Box{{0, 0, 0}, {8, 24, 32}}, 0);
    settle();
    const auto shown = [&] { return volume_of(*runs.find(kPreviewLayer)->shown().find({})); };
    const Volume before = shown();
    Volume at_once;
    QObject::connect(&runs, &ui::Runs::began, &runs, [&] { at_once = shown(); });
    set("sharpness", "1");
    settle();
    EXPECT_LT(relative_error(at_once, shown()), 0.25 * relative_error(before, shown()));
}

TEST_F(Running, SavingWritesWhatIsShownAndNeverAnInput) {
    set("psf-as-is", "true");
    run();
    const std::string before = read_bytes(folder / "cell.tif");
    runs.save(1, folder / "cell.tif");
    settle();
    EXPECT_THAT(error(), HasSubstr("never replaces an input"));
    EXPECT_EQ(read_bytes(folder / "cell.tif"), before);
    EXPECT_EQ(session.at_stake(false), "1 result is not saved.");
    runs.scrub(1, 5);
    set("voxel-size", "0.7,,");
    runs.save(1, folder / "out.tif");
    settle();
    EXPECT_TRUE(identical(read_volume(folder / "out.tif"), expected(5)));
    EXPECT_EQ(open_image(folder / "out.tif")->info().calibration.voxel_um.z, 0.7);
    const Json record = Json::parse(read_bytes(folder / "out.tif.json"));
    EXPECT_EQ(record["settings"]["iterations"], 5);
    EXPECT_EQ(record["volumes"][0]["iterations"], 5);
    EXPECT_EQ(session.at_stake(true), "");
}

TEST_F(Running, TheCopiedCommandDoesTheSameJob) {
    SKIP_WITHOUT_SHELL();
    session.document.open_image(write_stack("it's <b>细胞 $HOME µ.tif", 2, 3));
    write_image(folder / "mask.tif", Image("", patchy_mask(kShape)));
    settle();
    session.document.open_mask(folder / "mask.tif");
    for (const auto& [name, value] : {std::pair{"tv", "0.003"},
                                      {"method", "rl"},
                                      {"channels", "2"},
                                      {"times", "1,3"},
                                      {"crop", "1:9,:,4:"},
                                      {"voxel-size", "0.5,,"},
                                      {"psf-as-is", "true"},
                                      {"saturation", "900"},
                                      {"background", "2.5"}}) {
        set(name, value);
    }
    settle();
    const Result& result = run();
    write_bytes(folder / "job.sh", session.command().toStdString() + " -o out.tif");
    const Finished finished = run_program("parfocal", {"--version"}, folder.path(),
                                          {.script = "PATH='" PARFOCAL_PROGRAMS "':$PATH sh job.sh"});
    ASSERT_EQ(finished.status, 0) << finished.err;
    for (const Index t : {0, 1})
        EXPECT_TRUE(identical(read_volume(folder / "out.tif", {t, 0}), result.image->read({t, 0})));
}

TEST(Watching, KeepsNoMoreThanItsBudget) {
    Job job = make_job(noisy_image({4, 8, 8}), lopsided_psf({3, 3, 3}), Engine::Cpu);
    for (const Index iterations : {1, 2, 7, 50}) {
        for (const Index room : {0, 1, 2, 3, 6, 49}) {
            job.settings.iterations = iterations;
            Watcher watcher(job, room * job.result_info().bytes(), true);
            Index kept = 0;
            for (Index number = 1; number <= iterations; ++number) {
                const auto glimpse =
                    watcher.look({.number = number, .count = iterations, .read = [](const Point&, View) {}});
                kept += glimpse && glimpse->keep ? 1 : 0;
            }
            EXPECT_LE(kept, room);
            EXPECT_GE(2 * kept + 1, std::min(room, iterations - 1)) << iterations << " iterations, room for " << room;
        }
    }
}

struct Queueing : Running {
    std::vector<Batch::State> states() const {
        std::vector<Batch::State> all;
        for (const BatchRow& item : batch.rows()) all.push_back(item.state);
        return all;
    }

    void go(const Batch::Options& options = {}) {
        batch.set_options(options);
        settle();
        batch.start();
        settle();
    }

    Batch& batch = session.batch;
};

TEST_F(Queueing, OneBadFileDoesNotStopTheRest) {
    using enum Batch::State;
    std::filesystem::create_directory(folder / "day 1");
    for (const char* name : {"day 1/a.tif", "day 1/c.TIF", "day 1/._a.tif", "day 1/old_deconvolved.tif"})
        write_stack(name);
    write_psf("day 1/psf.tif");
    write_bytes(folder / "day 1/b.tif", read_bytes(folder / "cell.tif").substr(0, 5000));
    set("crop", "0:4,:,:");
    batch.add({folder / "day 1"});
    batch.add({folder / "day 1/a.tif"});
    go();
    EXPECT_THAT(states(), ElementsAre(Done, Failed, Done));
    EXPECT_THAT(batch.rows()[1].error->what(), HasSubstr("b.tif"));
    set("crop", "none");
    EXPECT_TRUE(identical(read_volume(folder / "day 1/c_deconvolved.tif"), expected(20)));

    std::filesystem::copy(folder / "cell.tif", folder / "day 1/b.tif",
                          std::filesystem::copy_options::overwrite_existing);
    set("crop", "0:4,:,:");
    go({.with_image_settings = true});
    EXPECT_THAT(states(), ElementsAre(Done, Done, Done));
    EXPECT_EQ(read_volume(folder / "day 1/b_deconvolved.tif").shape().z, 4);
}

TEST_F(Queueing, AResultIsReplacedOnlyWhenAskedAndNeverByItsNamesake) {
    std::filesystem::create_directory(folder / "other");
    write_bytes(folder / "cell_deconvolved.tif", "precious");
    batch.add({folder / "cell.tif"});
    go();
    EXPECT_THAT(batch.rows()[0].check->error->what(), HasSubstr("Replace existing results"));
    EXPECT_EQ(read_bytes(folder / "cell_deconvolved.tif"), "precious");
    batch.add({write_stack("other/cell.tif", 2)});
    go({.folder = folder.path(), .replace = true});
    EXPECT_EQ(Json::parse(read_bytes(folder / "cell_deconvolved.tif.json"))["volumes"].size(), 1U);
    EXPECT_EQ(Json::parse(read_bytes(folder / "cell_deconvolved_2.tif.json"))["volumes"].size(), 2U);
}

TEST_F(Queueing, TheOpenImagesAxesAreUsedAsTheRecordSays) {
    set("axes", "ZCT");
    set("iterations", "1");
    batch.add({write_stack("other.tif")});
    go({.with_image_settings = true});
    const Json record = Json::parse(read_bytes(folder / "other_deconvolved.tif.json"));
    EXPECT_EQ(std::ssize(record["volumes"]), kShape.z);
}

TEST_F(Queueing, CancelLeavesNoFile) {
    set("iterations", "100000");
    batch.add({folder / "cell.tif"});
    settle();
    const std::vector<std::string> before = folder.names();
    batch.start();
    wait_until([this] { return batch.task().progress().fraction > 0; });
    batch.cancel();
    settle();
    EXPECT_THAT(states(), ElementsAre(Batch::State::Waiting));
    EXPECT_EQ(folder.names(), before);
}

struct Lessons : testing::Test, Rig {
    const Lesson& restore(double photons, double aperture_error, Index iterations) {
        session.lesson.set_setup({.microscope = {.shape = {16, 48, 48}, .peak_photons = photons},
                                  .aperture_error = aperture_error,
                                  .settings = {.iterations = iterations, .background = 0}});
        settle();
        return session.lesson;
    }
    double least_error() const { return session.lesson.steps().at(session.lesson.best() - 1).error; }
};

TEST_F(Lessons, TooManyIterationsNoiseAndAWrongPsfEachCostAccuracy) {
    const Lesson& lesson = restore(2000, 0, 60);
    const double right = least_error();
    EXPECT_LT(right, 0.8 * lesson.scene()->image_error);
    restore(2000, -0.5, 60);
    EXPECT_GT(least_error(), right);
    restore(20, 0, 60);
    EXPECT_GT(least_error(), right);
    ASSERT_EQ(lesson.steps().size(), 60U);
    EXPECT_GT(lesson.steps().back().error, 1.2 * least_error());
}

}  // namespace
}  // namespace parfocal::test
