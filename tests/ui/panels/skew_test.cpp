#include "core/psf/simulate.h"
#include "tests/ui/driver/driver.h"

namespace parfocal::test {
namespace {

using testing::HasSubstr;

struct SkewedStack : testing::Test, Driver {
    void SetUp() override {
        write_image(folder / "scan.tif", Image("", scan.image, scan.scanned_voxel_um));
        write_image(folder / "bead.tif", Image("", scan.psf, scan.voxel_um));
        session.document.open_image(folder / "scan.tif", {folder / "bead.tif"});
        settle();
        set("iterations", "5");
        window.findChild<QAction*>("filter-deskew")->trigger();
        type("Angle", QString::number(scan.skew->degrees, 'g', 12));
    }

    Simulation scan = simulate({.shape = {20, 48, 64}, .specimen = Specimen::Beads, .modality = Modality::LightSheet});
};

TEST_F(SkewedStack, RawAndResultAreShownAndSavedInOneGeometry) {
    click("Deskew");
    settle();
    EXPECT_EQ(session.document.raw().box.shape, scan.truth.shape());
    EXPECT_NEAR(*session.document.voxel_um().z, kSimulatedVoxelUm.z, 1e-6);
    const ui::Result& result = run();
    EXPECT_EQ(result.latest.box, session.document.raw().box);
    for (const auto& [iteration, layer] : result.kept) EXPECT_EQ(layer.find({})->shape(), scan.truth.shape());
    session.runs.save(result.id, folder / "out.tif");
    window.findChild<QAction*>("save-deskewed")->trigger();
    pick(folder / "upright.tif");
    settle();
    EXPECT_TRUE(identical(read_volume(folder / "out.tif"), volume_of(*result.latest.find({}))));
    EXPECT_TRUE(identical(read_volume(folder / "upright.tif"), volume_of(*session.document.raw().find({}))));
    EXPECT_THAT(session.command().toStdString(), HasSubstr("--skew-deg 32.00"));
}

TEST_F(SkewedStack, ThePreviewLiesAroundTheCrosshairOnTheCoverslip) {
    choose("Geometry", "Parallel to the coverslip");
    click("Deskew");
    settle();
    session.document.set_crop({{2, 0, 8}, {12, 48, 40}});
    const Point cursor = session.viewer.state().cursor;
    session.viewer.preview_at_cursor();
    settle();
    const ui::Layer& preview = session.runs.find(ui::kPreviewLayer)->latest;
    EXPECT_TRUE(preview.box.contains(cursor));
    EXPECT_EQ(preview.find({})->shape(), preview.box.shape);
}

TEST_F(SkewedStack, TheWrongLeanIsContradictedAndTheSkewEndsWithTheImage) {
    click("Planes move backwards");
    click("Deskew");
    settle();
    EXPECT_GT(session.document.skew()->degrees, 90);
    EXPECT_EQ(std::ranges::count(session.hardware.plan()->expected_warnings, "skew-contradicted", &Warning::code), 1);
    open();
    EXPECT_FALSE(session.document.skew());
}

}  // namespace
}  // namespace parfocal::test
