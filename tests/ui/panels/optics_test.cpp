// Whose optics hold for an image, and saved microscopes.
#include <QComboBox>

#include "core/base/text.h"
#include "core/io/open.h"
#include "core/psf/simulate.h"
#include "tests/support/program.h"
#include "tests/ui/driver/driver.h"
#include "ui/model/messages.h"

namespace parfocal::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct WhoseOptics : testing::Test, Driver {
    void SetUp() override { click("PSF step"); }

    void open_file(const std::filesystem::path& path) {
        drop({path});
        settle();
    }

    std::filesystem::path write_with_optics(const std::string& name) const {
        const std::unique_ptr<Source> plain = open_image(write_stack("plain.tif", 2));
        ImageInfo info = plain->info();
        info.type = SampleType::Float32;
        for (const double emission : {525, 700})
            info.optics.push_back({.modality = Modality::Confocal,
                                   .numerical_aperture = 0.95,
                                   .immersion_index = 1,
                                   .emission_nm = emission,
                                   .excitation_nm = emission - 40,
                                   .pinhole_au = 0.75});
        Image image(info);
        for (Index c = 0; c < 2; ++c) image.write({0, c}, reader_of(plain->read({0, c}).view()));
        write_image(folder / name, image);
        return folder / name;
    }

    void enter_widefield() {
        select("Microscope", "Widefield");
        type("NA", "1.45");
        click_in_menu("Immersion by name", "Oil");
        select("Dye of channel 1", "DAPI");
        settle();
    }
};

TEST_F(WhoseOptics, TypedOnesAreOfferedToTheNextImageAndNeverBeatAFile) {
    open_file(write_stack("first.tif"));
    EXPECT_EQ(find<QComboBox>("Microscope").currentText(), "Not stated");
    EXPECT_EQ(text("Origin of NA"), "needed");
    enter_widefield();
    EXPECT_EQ(text("Origin of NA"), "you");
    EXPECT_EQ(session.document.settings().immersion_index, 1.515);
    EXPECT_TRUE(session.document.complete());

    session.batch.add({write_with_optics("own.ome.tif")});
    settle();
    EXPECT_THAT(session.batch.rows().at(0).check->optics.toStdString(),
                HasSubstr("From the file\nConfocal, NA 0.95, 525 / 700 nm"));
    write_psf("psf.tif");
    open_file(folder / "own.ome.tif");
    EXPECT_EQ(with_group({}, &Setting::of_optics, session.document.settings()), Settings());
    EXPECT_TRUE(session.document.psfs().empty());
    EXPECT_EQ(text("Origin of Pinhole"), "file");
    EXPECT_EQ(find<QComboBox>("Microscope").currentText(), "Confocal");

    open_file(write_stack("two.tif", 2));
    click("Use them");
    EXPECT_EQ(session.document.settings().na, 1.45);
    EXPECT_TRUE(session.document.settings().emission_nm.empty()) << "one dye must not spread to two channels";
    click("Use it");
    settle();
    EXPECT_EQ(session.document.psfs().size(), 1U);
}

TEST_F(WhoseOptics, APsfThatStaysIsPointedOutBesideAnotherVoxelSize) {
    open(1);
    open_file(write_stack("alike.tif"));
    EXPECT_TRUE(all("The PSF is that of an earlier image").empty());
    write_image(folder / "coarse.tif", Image("coarse", read_volume(folder / "alike.tif", {0, 0}), {0.5, 0.2, 0.2}));
    open_file(folder / "coarse.tif");
    EXPECT_EQ(all("The PSF is that of an earlier image").size(), 1U);
}

TEST(RememberedOptics, AreOnlyOfferedAfterARestart) {
    const TemporaryFolder folder;
    const QString path = ui::qt(to_utf8(folder / "preferences.ini"));
    ui::Preferences(path).set_settings({.iterations = 7, .na = 1.45});
    const ui::Session session(path, {});
    EXPECT_EQ(session.document.settings(), (Settings{.iterations = 7}));
    EXPECT_EQ(session.document.earlier_optics()->settings.na, 1.45);
}

TEST_F(WhoseOptics, ADyeChangesOneChannelAndBringsItsLaser) {
    open_file(write_with_optics("own.ome.tif"));
    select("Dye of channel 2", "Alexa 647");
    EXPECT_THAT(session.document.settings().emission_nm, ElementsAre(0, 670));
    EXPECT_EQ(optics_of(session.document.info(), session.document.settings(), 0).emission_nm, 525);
    EXPECT_EQ(optics_of(session.document.info(), session.document.settings(), 1).excitation_nm, 660)
        << "the file knows which laser was used";
    open_file(write_stack("two.tif", 2));
    select("Dye of channel 2", "mCherry");
    EXPECT_TRUE(session.document.settings().excitation_nm.empty());
    select("Microscope", "Confocal");
    EXPECT_THAT(session.document.settings().excitation_nm, ElementsAre(0, 561));
}

TEST_F(WhoseOptics, ASavedMicroscopeMakesAPlainStackReadyHereAndOnTheCommandLine) {
    open(2);
    set("before", "shift --by 0,0,0;0,1.5,-2 --per channel");
    const Volume right = run().image->read({0, 1});
    select("Saved microscope", "Save as a microscope");
    pick(folder / "Room 12.tif");
    settle();
    session.runs.remove(1);
    set("before", "none");
    session.document.remove_psfs();

    Image plain = Image::load(*open_image(folder / "cell.tif"));
    ImageInfo info = plain.info();
    info.calibration = {};
    write_image(folder / "plain.tif",
                ArraySource(info, {plain.samples({}), [](const void*) {}}, ArraySource::dense(info)));
    open_file(folder / "plain.tif");
    select("Saved microscope", "Room 12");
    settle();
    EXPECT_EQ(session.document.voxel_um(), kVoxelUm);
    EXPECT_EQ(all("The Z step comes from the saved microscope").size(), 1U);
    EXPECT_TRUE(identical(run().image->read({0, 1}), right));
    const auto done = run_program("parfocal",
                                  {"deconvolve", to_utf8(folder / "plain.tif"), "--microscope",
                                   to_utf8(folder / "Room 12.microscope.tif"), "--iterations", "20", "--device", "cpu"},
                                  folder.path());
    ASSERT_EQ(done.status, 0) << done.err;
    EXPECT_TRUE(identical(read_volume(folder / "plain_deconvolved.tif", {0, 1}), right));

    session.runs.remove(1);
    open_file(write_stack("one.tif"));
    EXPECT_TRUE(session.document.psfs().empty() && session.document.settings().before.empty());
    select("Saved microscope", "Room 12");
    settle();
    EXPECT_THAT(error(), HasSubstr("describes 2 channels"));
}

TEST_F(WhoseOptics, AResultOpensBesideItsRawImage) {
    open(2);
    set("crop", "2:10,:,4:40");
    const Volume result = run().image->read({0, 1});
    session.runs.save(1, folder / "out.tif");
    settle();
    open_file(write_stack("other.tif"));
    open_file(folder / "out.tif");
    EXPECT_EQ(ui::file_name(session.document.info().name), "cell.tif");
    EXPECT_EQ(session.viewer.layer(1).box, (Box{{2, 0, 4}, {8, 40, 36}}));
    session.viewer.stack(1, 1);
    settle();
    EXPECT_TRUE(identical(volume_of(*session.viewer.stack(1, 1)), result));
    EXPECT_TRUE(find("Methods").isEnabled());

    // Another image of the same name is not the one that it was made from.
    write_stack("cell.tif", 2, 2);
    open_file(folder / "out.tif");
    EXPECT_EQ(session.viewer.layer_name(ui::kRawLayer), "Result");
    EXPECT_TRUE(ui::current_messages(session).at(0).danger);
}

TEST(WindowWords, HaveNoFlagsAndOneOrderOfAxes) {
    EXPECT_EQ(
        ui::window_words("Choose the microscope (--modality widefield or confocal), or give a PSF with --psf FILE."),
        "Choose the microscope, or give a PSF.");
    EXPECT_EQ(ui::window_words("Give --na, --emission-nm 515,?."), "Give 'NA', 'Emission'.");
    EXPECT_EQ(ui::window_words("a--b.tif has voxels of 0.3 x 0.1 x 0.2 µm."),
              "a--b.tif has voxels of 0.2 × 0.1 × 0.3 µm.");
}

}  // namespace
}  // namespace parfocal::test
