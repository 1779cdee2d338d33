#include <QLocale>

#include "core/base/text.h"
#include "core/pipeline/batch.h"
#include "tests/support/faulty_driver.h"
#include "tests/support/invented_driver.h"
#include "tests/ui/rig/rig.h"
#include "ui/model/document/drop.h"
#include "ui/model/steps.h"

namespace parfocal::test {
namespace {

using namespace ui;
using Mark = StepStatus::Mark;
using testing::ElementsAre;
using testing::HasSubstr;

std::string cautions_of(const StepStatus& status) {
    std::string all;
    for (const Warning& warning : status.cautions) all += warning.code + ": " + warning.message + '\n';
    return all;
}

struct Documents : testing::Test, Rig {
    Document& document = session.document;
};

TEST_F(Documents, EachStepSaysWhatItWaitsFor) {
    settle();
    EXPECT_EQ(image_status(session).mark, Mark::Waiting);
    EXPECT_THAT(device_status(session).text.toStdString(),
                HasSubstr("No OpenCL library is installed. The CPU is used."));
    document.open_image(write_stack("cell.tif"));
    EXPECT_EQ(image_status(session).mark, Mark::Busy);
    settle();
    EXPECT_EQ(image_status(session).mark, Mark::Ready);
    EXPECT_EQ(psf_status(session).mark, Mark::Blocked);
    EXPECT_EQ(run_status(session).text, "Needs a PSF.");
    EXPECT_THAT(psf_status(session).text.toStdString(), HasSubstr("NA, Immersion, Emission"));
    document.open_psf(write_psf());
    settle();
    EXPECT_THAT(run_status(session).text.toStdString(),
                testing::MatchesRegex("Very roughly .*, in one piece\nNeeds .* of .*"));
    // The plan allows for voxels that are not measured, which take a few more planes of weights.
    const auto planned = static_cast<double>(session.hardware.plan()->layout.devices.at(0).bytes);
    EXPECT_THAT(static_cast<double>(run().record.peak_device_bytes()),
                testing::AllOf(testing::Le(planned), testing::Gt(0.9 * planned)));
    EXPECT_EQ(save_status(session).text, "Run 1 is not saved yet.");
}

TEST_F(Documents, AFileThatCannotBeOpenedLosesNothing) {
    open();
    run();
    write_bytes(folder / "notes.tif", "These are my notes");
    write_image(folder / "dark.tif", Image("", Volume({3, 3, 3})));
    document.open_image(folder / "notes.tif");
    settle();
    EXPECT_THAT(error(), HasSubstr("notes.tif"));
    document.open_psf(folder / "dark.tif");
    settle();
    EXPECT_THAT(error(), HasSubstr("all zero"));
    EXPECT_EQ(file_name(document.info().name), "cell.tif");
    EXPECT_TRUE(identical(run().image->read({}), session.runs.find(1)->image->read({})));
    EXPECT_EQ(error(), "");
}

TEST_F(Documents, OnlyAPsfThatTheUserChoseOutlastsItsImage) {
    document.open_demo();
    settle();
    EXPECT_TRUE(document.complete());
    const auto path = write_stack("cell.tif");
    document.open_image(path);
    settle();
    EXPECT_TRUE(document.psfs().empty());

    write_psf("PSF 60x.tif");
    document.open_image(path);
    settle();
    EXPECT_TRUE(document.psfs().empty());
    EXPECT_THAT(cautions_of(psf_status(session)), HasSubstr("psf-beside: PSF 60x.tif"));
    write_psf("PSF 100x.tif");
    document.open_image(path);
    settle();
    EXPECT_FALSE(document.psf_beside()) << "two are no longer a clear choice";

    document.open_psf(write_psf());
    document.open_image(path);
    settle();
    EXPECT_EQ(psf_status(session).text, "bead.tif");
}

TEST_F(Documents, APsfFromAnotherFolderGivesWayOrIsFlagged) {
    open();
    for (const char* name : {"own", "none"}) std::filesystem::create_directory(folder / name);
    const auto own = write_psf("own/psf.tif").make_preferred();
    document.open_image(write_stack("own/cell.tif"));
    settle();
    EXPECT_TRUE(document.psfs().empty());
    EXPECT_EQ(document.psf_beside(), own);
    open();
    document.open_image(write_stack("none/cell.tif"));
    settle();
    EXPECT_THAT(cautions_of(psf_status(session)), HasSubstr("another folder"));
    document.open_image(folder / "missing.tif", {own});
    settle();
    EXPECT_EQ(psf_status(session).text, "bead.tif") << "a PSF must not outlive the image that it came with";
}

TEST_F(Documents, SeveralPsfsAreTakenOrRefusedTogether) {
    const Document::Paths two{write_psf("blue.tif"), write_psf("green.tif")};
    document.open_psfs(two);
    document.open_image(write_stack("cell.tif", 2));
    settle();
    EXPECT_EQ(psf_status(session).text, "blue.tif, green.tif");
    document.open_image(write_stack("three.tif", 3), two);
    settle();
    EXPECT_THAT(error(), HasSubstr("do not match the channels"));
    EXPECT_FALSE(document.complete());
}

TEST_F(Documents, EachChannelIsRestoredWithItsOwnPsf) {
    document.open_image(write_stack("cell.tif", 2));
    document.open_psf(write_psf("green.tif", {3, 9, 5}), 1);
    settle();
    EXPECT_EQ(psf_status(session).text, "Channel 1 has no PSF yet.");
    set("channels", "2");
    ASSERT_TRUE(document.complete());
    const Volume alone = run().image->read({});
    document.open_psf(write_psf(), 0);
    set("channels", "all");
    settle();
    EXPECT_TRUE(identical(run().image->read({0, 1}), alone));
}

TEST_F(Documents, AnotherImageKeepsTheSettingsButNotTheCrop) {
    open();
    set("iterations", "7");
    set("crop", "0:4,:,:");
    set("times", "2");
    EXPECT_THAT(error(), HasSubstr("has no time point 2"));
    document.open_image(folder / "cell.tif");
    settle();
    EXPECT_EQ(document.settings(), Settings{.iterations = 7});
}

TEST_F(Documents, MissingAndTooLargeVoxelsAreFlagged) {
    write_image(folder / "plain.tif", Image("", noisy_image(kShape)));
    Volume point({5, 5, 5});
    point[{2, 2, 2}] = 1;
    write_image(folder / "point.tif", Image("", point));
    document.open_image(folder / "plain.tif");
    document.open_psf(folder / "point.tif");
    settle();
    EXPECT_THAT(cautions_of(image_status(session)), HasSubstr("voxel-size-unknown"));
    EXPECT_THAT(cautions_of(image_status(session)), HasSubstr("undersampled along X, Y"));
    EXPECT_THAT(cautions_of(psf_status(session)), HasSubstr("a single plane"));
    set("voxel-size", "0.3,0.1,0.1");
    EXPECT_THAT(cautions_of(image_status(session)), testing::Not(HasSubstr("unknown")));
}

TEST_F(Documents, APresetChangesTheSettingsButNotTheCrop) {
    open();
    set("tv", "0.004");
    session.save_preset(folder / "mine.json");
    set("tv", "0");
    set("crop", "0:4,:,:");
    session.load_preset(folder / "mine.json");
    settle();
    EXPECT_EQ(document.settings().tv, 0.004);
    EXPECT_EQ(document.settings().crop.z.stop, 4);
}

TEST_F(Documents, SettingsAndRecentFilesAreRemembered) {
    open();
    set("iterations", "33");
    const Session next(qt(to_utf8(folder / ".preferences/preferences.ini")), drivers_without_opencl());
    EXPECT_EQ(next.document.settings().iterations, 33);
    EXPECT_EQ(next.preferences.recent_files(), QStringList{qt(to_utf8(folder / "cell.tif"))});
}

TEST_F(Documents, PreferencesOfFormat1OpenWhole) {
    std::filesystem::copy(PARFOCAL_FIXTURES "/preferences-1.ini", folder / "old.ini");
    const Preferences old(qt(to_utf8(folder / "old.ini")));
    EXPECT_EQ(old.settings(), (Settings{.method = Method::RichardsonLucy,
                                        .iterations = 35,
                                        .tv = 0.002,
                                        .background = 0,
                                        .saturation = kNeverSaturated,
                                        .device = "cpu"}));
    EXPECT_EQ(old.recent_files(), (QStringList{"/data/клетка, 5 µm.tif", "/data/cell.tif"}));
    EXPECT_EQ(old.window("theme"), "light");
    write_bytes(folder / "broken.ini", "[General]\nsettings={\"form");
    EXPECT_EQ(Preferences(qt(to_utf8(folder / "broken.ini"))).settings(), Settings());
}

TEST_F(Documents, NewerPreferencesAreLeftAlone) {
    const std::string newer = "[General]\nformat=2\nrecent=a.tif\n";
    const QString path = qt(to_utf8(folder / "newer.ini"));
    write_bytes(folder / "newer.ini", newer);
    Preferences(path).add_recent_file("b.tif");
    EXPECT_EQ(read_bytes(folder / "newer.ini"), newer);
    EXPECT_EQ(Preferences(path).recent_files(), QStringList{"b.tif"});
}

TEST_F(Documents, ADeviceThatIsGoneGivesWayToAutomatic) {
    set("device", "unplugged-card");
    settle();
    EXPECT_EQ(document.settings().device, "auto");
}

TEST(Devices, TheSelfTestNamesTheDeviceThatFails) {
    Rig rig(invented_drivers({{"Card"}, {"Card"}}));
    rig.session.hardware.self_test();
    rig.settle();
    const std::vector<Device>& devices = rig.session.hardware.inventory()->devices;
    ASSERT_EQ(devices.size(), 3U);
    EXPECT_NE(device_label(devices[0], devices), device_label(devices[1], devices));
    EXPECT_THAT(rig.session.hardware.verdict(devices[0]).toStdString(), HasSubstr("fused failed"));
    EXPECT_EQ(rig.session.hardware.verdict(devices[2]), "cpu passed");
}

TEST(Drops, AreSortedByTheirNames) {
    const Drop pair({"a/PSF_green.tif", "a/cell.tif", "a/PSF_blue.tif", "a/mine.JSON"}, false);
    EXPECT_EQ(pair.image, "a/cell.tif");
    EXPECT_EQ(pair.preset, "a/mine.JSON");
    EXPECT_THAT(pair.psfs, ElementsAre("a/PSF_blue.tif", "a/PSF_green.tif"));
    EXPECT_THAT(Drop({"psfs/b.tif", "psfs/a.tif"}, false).batch, ElementsAre("psfs/a.tif", "psfs/b.tif"));
    EXPECT_THAT(Drop({"a.tif"}, true).batch, ElementsAre("a.tif"));
    for (const char* name : {"psf.tif", "60x_PSF1.tif", "beadPSF.tif"}) EXPECT_TRUE(is_psf_file(name)) << name;
    for (const char* name : {"CPSF6_cell.tif", "cpsf6.tif"}) EXPECT_FALSE(is_psf_file(name)) << name;
    EXPECT_THAT(Drop({"."}, false).batch, ElementsAre("."));
}

TEST(Words, NumbersTakeTheUsersSeparatorAndAPoint) {
    QLocale::setDefault(QLocale(QLocale::German));
    EXPECT_EQ(typed_number(" 0,002 "), "0.002");
    EXPECT_EQ(typed_number("0.002"), "0.002");
    EXPECT_EQ(number_text(0.25), "0,25");
    EXPECT_EQ(number_text(65535), "65535");
    QLocale::setDefault(QLocale::c());
    EXPECT_FALSE(parse_number(typed_number("1,000"))) << "it might mean one or a thousand";
}

}  // namespace
}  // namespace parfocal::test
