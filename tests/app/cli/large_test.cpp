// Batches, several devices, and runs that are killed.
#include <random>

#include "core/io/open.h"
#include "core/record/json.h"
#include "tests/support/fixtures.h"
#include "tests/support/program.h"
#include "tests/support/reference.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

namespace fs = std::filesystem;

class LargeJobs : public testing::Test {
protected:
    LargeJobs() {
        std::filesystem::create_directory(folder_ / "in");
        write_image(folder_ / "psf.tif", Image("", lopsided_psf({3, 5, 4})));
    }

    void write_series(const std::string& name, Index times, const Shape& shape) const {
        Image image({.times = times, .channels = 2, .shape = shape});
        for (Index i = 0; i < 2 * times; ++i)
            image.write(image.info().volume(i), reader_of(noisy_image(shape, i + 1).view()));
        write_image(folder_ / name, image);
    }

    Program start(std::vector<std::string> options, const Launch& launch = {}) const {
        options.insert(options.begin(), {"deconvolve", "--psf", "psf.tif", "--psf-as-is", "--json"});
        return {"parfocal", options, folder_.path(), launch};
    }
    Finished deconvolve(const std::vector<std::string>& options, const Launch& launch = {}) const {
        return start(options, launch).wait();
    }

    /// The largest over the volumes.
    double difference(const std::string& one, const std::string& other) const {
        const std::unique_ptr<Source> a = open_image(folder_ / one), b = open_image(folder_ / other);
        double most = 0;
        for (Index i = 0; i < b->info().volumes(); ++i)
            most = std::max(most, relative_error(a->read(b->info().volume(i)), b->read(b->info().volume(i))));
        return most;
    }

    TemporaryFolder folder_;
};

TEST_F(LargeJobs, AFolderIsABatchThatGoesOnPastABadFile) {
    write_series("in/a.tif", 1, {9, 15, 21});
    write_series("in/c.tif", 2, {9, 21, 21});
    write_bytes(folder_ / "in/b.tif", "Not an image");
    fs::copy(folder_ / "psf.tif", folder_ / "in");
    std::vector<std::string> options{"in", "-o", "out", "--format=ome.zarr", "--iterations=3", "--device=cpu"};
    const Finished finished = deconvolve(options);
    EXPECT_EQ(finished.status, 3);
    const Json results = Json::parse(finished.out)["results"];
    ASSERT_EQ(results.size(), 3U);
    EXPECT_THAT(results[1]["error"]["message"].get<std::string>(), testing::HasSubstr("b.tif"));
    ASSERT_EQ(deconvolve({"in/c.tif", "-o", "c.tif", "--iterations=3", "--device=cpu"}).status, 0);
    EXPECT_EQ(difference("out/c_deconvolved.ome.zarr", "c.tif"), 0);

    write_series("in/b.tif", 1, {9, 15, 21});
    options.emplace_back("--resume");
    const Finished again = deconvolve(options);
    EXPECT_EQ(again.status, 0) << again.err;
    EXPECT_EQ(Json::parse(again.out)["results"][2], results[2]);
    EXPECT_EQ(deconvolve({"in/a.tif", "in/c.tif", "-o", "one.tif"}).status, 2);
}

TEST_F(LargeJobs, ResultsOfABatchDifferByMoreThanTheirCase) {
    write_series("in/Cell.tif", 1, {9, 15, 21});
    write_series("in/cell.ome.tif", 1, {9, 15, 21});
    ASSERT_EQ(deconvolve({"in", "--format=tif", "--iterations=1", "--device=cpu"}).status, 0);
    EXPECT_TRUE(fs::exists(folder_ / "in/cell_deconvolved_2.tif") || fs::exists(folder_ / "in/Cell_deconvolved_2.tif"));
}

TEST_F(LargeJobs, SeveralUnequalDevicesGiveTheResultOfOne) {
    write_series("cell.tif", 3, {9, 100, 90});
    ASSERT_EQ(deconvolve({"cell.tif", "-o", "one.tif", "--iterations=3", "--device=cpu"}).status, 0);
    const std::vector<std::pair<std::vector<std::string>, double>> cases{
        {{"--device=opencl-cpu", "--device=opencl-cpu-2"}, kAgreement},
        {{"--device=all", "--memory=600K"}, kAgreement},
        {{"--device=opencl-cpu,opencl-cpu-2", "--memory=600K", "--chunking=blend"}, 0.01}};
    for (auto [options, tolerance] : cases) {
        options.insert(options.end(), {"cell.tif", "-o", "many.tif", "--iterations=3", "--overwrite"});
        // On a busy computer the others may finish before one has begun, so the work is shared in some runs only.
        bool shared = false;
        for (int run = 0; run < 10 && !shared; ++run) {
            const Finished finished = deconvolve(options, {{"POCL_DEVICES=pthread pthread"}});
            ASSERT_EQ(finished.status, 0) << finished.err;
            const Json devices = Json::parse(finished.out)["devices"];
            EXPECT_EQ(devices.size(), options[0] == "--device=all" ? 3U : 2U);
            EXPECT_LT(difference("many.tif", "one.tif"), tolerance) << options[0];
            shared = std::ranges::all_of(devices, [](const Json& device) { return device["tasks"] > 0; });
        }
        EXPECT_TRUE(shared) << options[0];
    }
}

TEST_F(LargeJobs, ARunKilledTenTimesAndResumedEqualsTheUnbrokenOne) {
    write_series("cell.tif", 2, {16, 128, 128});
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
    for (const std::string chunking : {"exact", "blend"}) {
        const std::string out = chunking + (chunking == "exact" ? ".tif" : ".ome.zarr");
        std::vector<std::string> options{"cell.tif",
                                         "--device=cpu",
                                         "--memory=2M",
                                         "--iterations=120",
                                         "--chunking=" + chunking,
                                         "--resume",
                                         "-o",
                                         chunking + "-unbroken.tif"};
        const double seconds = Json::parse(deconvolve(options).out)["seconds"];
        options.back() = out;
        // First as soon as some work is kept, however fast the computer is.
        const fs::path state = folder_ / ("." + out + ".resume") / "state.json";
        start(options).await(state);
        ASSERT_TRUE(fs::exists(state));
        for (int kill = 0; kill < 10 && !fs::exists(folder_ / out); ++kill)
            start(options).ends_within(std::uniform_real_distribution(0.01, 0.25 * seconds)(random));
        const Finished last = deconvolve(options);
        ASSERT_EQ(last.status, 0) << last.err;
        EXPECT_EQ(difference(out, chunking + "-unbroken.tif"), 0);
        EXPECT_FALSE(fs::exists(folder_ / ("." + out + ".resume")));
    }
}

TEST_F(LargeJobs, AFullDiskKeepsTheFinishedVolumes) {
    SKIP_WITHOUT_SHELL();
    write_series("cell.tif", 4, {9, 100, 90});
    std::vector<std::string> options{"cell.tif", "--device=cpu", "--iterations=3", "--dtype=uint16", "-o", "whole.tif"};
    ASSERT_EQ(deconvolve(options).status, 0);
    options.back() = "out.tif";
    // In blocks of 512 bytes: room for the result, and for seven of the eight volumes that wait as floats.
    const Finished full = deconvolve(options, {.script = "ulimit -f 4700"});
    EXPECT_EQ(full.status, 3);
    EXPECT_THAT(full.err, testing::HasSubstr("--resume"));
    EXPECT_FALSE(fs::exists(folder_ / "out.tif"));
    options.emplace_back("--resume");
    // Three volumes are in work at once, in any order, so the last may fill the disk before two others are finished.
    const auto done = [](int count) { return testing::HasSubstr(std::to_string(count) + " of 8 volumes are done"); };
    EXPECT_THAT(deconvolve(options).err, testing::AnyOf(done(5), done(6), done(7)));
    EXPECT_EQ(difference("out.tif", "whole.tif"), 0);
}

}  // namespace
}  // namespace parfocal::test
