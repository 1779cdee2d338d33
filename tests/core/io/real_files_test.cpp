// Files as microscopes and other programs wrote them, against the values in their manifests.
#include <fstream>

#include "core/image/statistics.h"
#include "core/io/open.h"
#include "core/job/json.h"
#include "tests/support/fixtures.h"

namespace parfocal::test {
namespace {

void expect_truth(const Source& image, const Json& truth) {
    const Json info = json_of(image.info());
    for (const char* key : {"sizes", "dtype"}) EXPECT_EQ(info[key], truth[key]);
    EXPECT_EQ(info["series"], truth.value("series", 1));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Json& size = truth["voxel_um"][axis];
        ASSERT_EQ(info["voxel_um"][axis].is_null(), size.is_null());
        if (size.is_null()) continue;
        EXPECT_NEAR(info["voxel_um"][axis].get<double>() / size.get<double>(), 1, 1e-6);
    }
    const Statistics found = statistics(image);
    EXPECT_EQ(found.min, truth["min"].get<double>());
    EXPECT_EQ(found.max, truth["max"].get<double>());
    EXPECT_NEAR(found.sum / truth["sum"].get<double>(), 1, 1e-9);
}

TEST(RealFiles, EveryTiffAndZarrIsReadRightAndEveryOtherFormatIsRefusedByName) {
    SKIP_WITHOUT_TEST_DATA();
    int read = 0;
    for (const char* folder : {"pairs", "formats"}) {
        for (const Json& entry : Json::parse(std::ifstream(test_data() / folder / "MANIFEST.json"))) {
            const std::string name = entry["path"];
            SCOPED_TRACE(name);
            if (name.ends_with(".tif") || name.ends_with(".zarr")) {
                expect_truth(*open_image(test_data() / name), entry["truth"]);
                ++read;
            } else {
                EXPECT_TRUE(fails([&] { open_image(test_data() / name); }, Fault::File, {name}));
            }
        }
    }
    EXPECT_GT(read, 20);
}

}  // namespace
}  // namespace parfocal::test
