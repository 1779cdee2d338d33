#include <cmath>
#include <limits>
#include <numbers>

#include "tests/ui/rig/rig.h"
#include "ui/model/viewer/line_profile.h"
#include "ui/model/viewer/texture.h"

namespace parfocal::test {
namespace {

using namespace ui;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// Each voxel tells its place: ZYX as three digits.
StackPtr numbered(const Shape& shape) {
    Volume volume(shape);
    for_each_point(shape, [&](const Point& at) { volume[at] = static_cast<float>(100 * at.z + 10 * at.y + at.x); });
    return std::make_shared<Stack>(volume);
}

std::vector<std::uint32_t> painted(const std::vector<Sheet>& sheets, const Raster& raster) {
    std::vector<std::uint32_t> pixels(raster.width * raster.height, 7);
    paint(sheets, raster, 1, pixels);
    return pixels;
}

TEST(Pictures, EachPlaneShowsItsOwnVoxels) {
    const StackPtr stack = numbered({3, 4, 5});
    for (const Plane& plane : {kXY, kXZ, kYZ}) {
        const Raster raster{stack->shape()[plane.across], stack->shape()[plane.down]};
        const std::vector<std::uint32_t> pixels = painted({{stack, plane, {}, 2, {{0, 255}}}}, raster);
        for_each_point({1, raster.height, raster.width}, [&](const Point& pixel) {
            Point voxel{2, 2, 2};
            voxel[plane.across] = pixel.x;
            voxel[plane.down] = pixel.y;
            EXPECT_EQ(pixels[pixel.y * raster.width + pixel.x] & 255, stack->at(voxel));
        });
    }
}

TEST(Pictures, ChannelsAddUpWithinTheirBoxAndNanIsBlack) {
    Volume values({1, 1, 3});
    std::ranges::copy(std::array{kNan, 0.25F, 9.0F}, values.values().begin());
    const auto stack = std::make_shared<Stack>(values);
    EXPECT_EQ(stack->extremes(), (DisplayRange{0.25, 9}));
    const auto sheet = [&](Lut lut, double gamma) { return Sheet{stack, kXY, {0, 0, 1}, 0, {{0, 1}, gamma, lut}}; };
    EXPECT_THAT(painted({sheet(Lut::Green, 1), sheet(Lut::Yellow, 0.5)}, {5, 1}),
                ElementsAre(7, 0xFF000000, 0xFF7FBF00, 0xFFFFFF00, 7));
}

TEST(Pictures, AStackWithoutContrastStillHasARange) {
    for (const float value : {0.0F, 5e20F, kNan, std::numeric_limits<float>::infinity()}) {
        const Stack stack(Volume({2, 3, 3}, value));
        EXPECT_LT(stack.range().low, stack.range().high) << value;
    }
}

TEST(Pictures, ProjectionsTakeTheBrightest) {
    const std::array<StackPtr, 3> along = project(*numbered({3, 4, 5}));
    EXPECT_EQ(along[kAxisZ]->at({0, 1, 2}), 212);
    EXPECT_EQ(along[kAxisY]->at({1, 0, 2}), 132);
    EXPECT_EQ(along[kAxisX]->at({1, 2, 0}), 124);
}

TEST(Textures, ShrinkToTheBudgetAndLoseNoBead) {
    Volume bead({10, 101, 100});
    bead[{9, 100, 33}] = 7;
    const Texture texture({std::make_shared<Stack>(bead), numbered(bead.shape())}, {5, 1, 1}, 25000, 2048);
    EXPECT_LE(texture.values.size(), 25000U);
    EXPECT_EQ(texture.block, (Shape{1, 3, 3}));
    EXPECT_EQ(texture.values.at(2 * ((9 * texture.shape.y + 33) * texture.shape.x + 11)), 65535);
    EXPECT_EQ(Texture({numbered({2, 3, 9})}, {1, 1, 1}, 1000, 4).shape, (Shape{2, 3, 3}));
}

struct Viewing : testing::Test, Rig {
    Viewer& viewer = session.viewer;
};

TEST_F(Viewing, AProfileGivesTheWidthInMicrons) {
    Volume spot({31, 9, 41});
    for_each_point(spot.shape(), [&](const Point& at) {
        spot[at] = 10 + 100 * std::exp(-(std::pow(at.x - 20, 2) + std::pow(at.z - 15, 2)) / 18);
    });
    write_image(folder / "spot.tif", Image("", spot, kVoxelUm));
    session.document.open_image(folder / "spot.tif");
    settle();
    EXPECT_EQ(viewer.state().cursor.z, 15);
    const double voxels = 3 * std::sqrt(8 * std::numbers::ln2);
    viewer.profile_at_cursor();
    const LineProfile across(viewer, kVoxelUm);
    EXPECT_NEAR(across.traces.at(0).width.value(), 0.1 * voxels, 0.005);
    EXPECT_THAT(across.csv(),
                testing::AllOf(testing::StartsWith("Distance (um),Raw\r\n0,10\r\n"), HasSubstr("\r\n2,110\r\n")));
    viewer.edit([](ViewState& state) { state.line = Line{kXZ, {0.5, 0, 20.5}, {30.5, 0, 20.5}}; });
    EXPECT_NEAR(LineProfile(viewer, kVoxelUm).traces.at(0).width.value(), 0.3 * voxels, 0.015);
    EXPECT_NEAR(LineProfile(viewer, {}).traces.at(0).width.value(), voxels, 0.05);
}

TEST_F(Viewing, ACroppedResultLiesWhereItWasTaken) {
    open(2, 2);
    set("crop", "2:9,10:30,5:25");
    set("channels", "2");
    set("times", "2");
    const Result& result = run();
    EXPECT_EQ(viewer.state().channel, 1);
    EXPECT_EQ(viewer.state().time, 1);
    viewer.edit([](ViewState& state) { state.cursor = {3, 12, 8}; });
    EXPECT_EQ(viewer.sheet(1, 1, kXY)->at({3, 12, 8}), (result.image->read({})[{1, 2, 3}]));
    EXPECT_FALSE(viewer.sheet(1, 1, kXY)->at({3, 9, 8}));
    EXPECT_FALSE(viewer.sheet(1, 0, kXY));
    const float raw = noisy_image(kShape, 4)[{3, 12, 8}];
    EXPECT_THAT(viewer.readout().toStdString(),
                HasSubstr("X 9 (0.8 µm)    Y 13 (1.2 µm)    Z 4 (0.9 µm)    Raw (channel 2): " +
                          number_text(raw, 5).toStdString()));
    viewer.edit([](ViewState& state) { state.cursor.z = 99; });
    EXPECT_EQ(viewer.state().cursor.z, 11);
    EXPECT_FALSE(viewer.sheet(1, 1, kXY));
}

TEST_F(Viewing, AProjectionArrivesInTheBackground) {
    open();
    viewer.edit([](ViewState& state) { state.projection = true; });
    EXPECT_TRUE(viewer.awaits_projection(kRawLayer));
    settle();
    EXPECT_TRUE(identical(volume_of(*viewer.sheet(kRawLayer, 0, kXY)->stack),
                          project_maximum(noisy_image(kShape).view(), kAxisZ)));
}

TEST_F(Viewing, AutoContrastClipsAsFijiDoes) {
    Volume ramp({1, 100, 200});
    for (std::size_t i = 0; i < ramp.values().size(); ++i) ramp.values()[i] = static_cast<float>(i);
    write_image(folder / "ramp.tif", Image("", ramp));
    session.document.open_image(folder / "ramp.tif");
    settle();
    viewer.auto_contrast();
    EXPECT_EQ(viewer.look(kRawLayer, 0).range, (DisplayRange{35, 19999 - 35}));
}

}  // namespace
}  // namespace parfocal::test
