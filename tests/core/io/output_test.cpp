#include "core/image/image.h"
#include "core/job/result_files.h"
#include "tests/support/fixtures.h"

namespace parfocal::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class Output : public testing::Test {
protected:
    void save(const fs::path& path, const OutputPolicy& policy) const {
        const Source& image = image_;
        ResultFiles files(path, image.info(), policy);
        files.write({}, image.read({}).view());
        Record record;
        files.publish(record);
    }

    TemporaryFolder folder_;
    fs::path path_ = folder_ / "out.tif";
    Image image_{"", Volume({2, 3, 4}, 1)};
};

TEST_F(Output, AppearsWithItsRecordOnlyWhenComplete) {
    ResultFiles files(path_, image_.info(), {});
    files.write({}, image_.read({}).view());
    EXPECT_FALSE(fs::exists(path_));
    Record record;
    files.publish(record);
    EXPECT_THAT(folder_.names(), ElementsAre("out.tif", "out.tif.json"));
}

TEST_F(Output, AnExistingFileIsReplacedOnlyOnRequest) {
    for (const char* name : {"out.tif.json", "out.tif"}) {
        write_bytes(folder_ / name, "old");
        EXPECT_TRUE(fails([&] { save(path_, {}); }, Fault::File, {name, "already exists"}));
        EXPECT_EQ(read_bytes(folder_ / name), "old");
    }
    save(path_, {.overwrite = true});
    EXPECT_NE(read_bytes(path_), "old");
}

TEST_F(Output, AFileThatAppearsDuringTheRunIsNotReplaced) {
    ResultFiles files(path_, image_.info(), {});
    write_bytes(path_, "theirs");
    Record record;
    EXPECT_TRUE(fails([&] { files.publish(record); }, Fault::File, {"already exists"}));
    EXPECT_EQ(read_bytes(path_), "theirs");
}

TEST_F(Output, AnInputIsNeverReplacedUnderAnyOfItsNames) {
    write_bytes(path_, "input");
    fs::create_hard_link(path_, folder_ / "hard.tif");
    fs::create_symlink(path_, folder_ / "soft.tif");
    for (const char* name : {"out.tif", "./out.tif", "hard.tif", "soft.tif"})
        EXPECT_TRUE(fails([&] { save(folder_ / name, {true, {path_}}); }, Fault::File, {"never replaces an input"}));
    EXPECT_EQ(read_bytes(path_), "input");
}

TEST_F(Output, ADiskThatIsTooFullIsRefusedBeforeTheRun) {
    EXPECT_TRUE(fails([&] { OutputFile(path_, {}, std::uint64_t{1} << 60); }, Fault::File, {"out.tif", "too full"}));
    EXPECT_THAT(folder_.names(), testing::IsEmpty());
}

TEST_F(Output, ANameThatCannotBeWrittenSaysWhy) {
    EXPECT_TRUE(fails([&] { save(folder_ / "none/out.tif", {}); }, Fault::File, {"folder does not exist"}));
    EXPECT_TRUE(fails([&] { save(folder_ / "out.ome.tif", {}); }, Fault::Usage, {"ImageJ TIFF"}));
    EXPECT_EQ(default_output("a/cell.ome.tif"), fs::path("a/cell_deconvolved.tif"));
}

}  // namespace
}  // namespace parfocal::test
