// Retakes the pictures of the manual: screenshots FOLDER [SCENE...]
#include <QApplication>
#include <QSlider>
#include <QTest>
#include <iostream>
#include <random>

#include "core/compute/fourier.h"
#include "core/psf/prepare.h"
#include "core/psf/simulate.h"

#include "tests/ui/driver/driver.h"

namespace parfocal::test {
namespace {

class Photographer : public Driver {
public:
    explicit Photographer(QString destination) : Driver(Drivers()), destination_(std::move(destination)) {}

    void take(const QString& name) {
        // Painting may ask for a projection or a texture.
        for (int round = 0; round < 3; ++round) {
            QTest::qWait(100);
            settle();
        }
        save(name);
    }

    void save(const QString& name, QWidget* shown = nullptr) {
        if (!(shown != nullptr ? shown : &window)->grab().save(destination_ + '/' + name + ".png"))
            throw std::runtime_error("cannot write to " + destination_.toStdString());
    }

    void tour() {
        take("start");
        click("Open the demo");
        settle();
        click("Wipe");
        click("Preview box");
        drag(view(), {0, 40, 40}, {0, 150, 150});
        settle();
        find<QSlider>("Iteration").setValue(11);
        take("preview");

        click("Side by side");
        click("Navigate");
        click("Deconvolve");
        settle();
        click("Orthogonal views");
        click("Maximum projection");
        take("window");

        click("Slice");
        click("Maximum projection");
        press("Shift+L");
        window.findChild<QAction*>("light")->trigger();
        take("profile");
        window.findChild<QAction*>("dark")->trigger();
        click("Remove the line");
        click("Check the result");
        click("Deconvolve");
        settle();
        choose("Check", "Show the noise map");
        take("trust");
        choose("Check", "Show the result");
        click("3D");
        take("volume");

        click("Slice");
        window.findChild<QAction*>("filter-blur")->trigger();
        settle();
        save("filter", find("After").window());
        click("Close");

        press("F4");
        take("simulate");
    }

    /// Restores a specimen that lies deep under an oil lens, with the ideal PSF and with the fitted one.
    void fit() {
        constexpr Zyx<double> kVoxel{0.2, 0.08, 0.08};
        const Simulation cell = simulate({{40, 112, 112}, 1000});
        const Volume psf =
            model_psf({{Modality::Widefield, 1.3, 1.515, 1.38, 520, {}, {}, {}, 10}, {0.04}}, {61, 101, 101}, kVoxel);
        Fourier spectrum(cell.truth.view(), {72, 180, 180});
        const Fourier transfer(psf.view(), spectrum.grid, middle(psf.shape()));
        std::ranges::transform(spectrum.points, transfer.points, spectrum.points.begin(), std::multiplies());
        Volume image = spectrum.inverse(cell.truth.shape(), {});
        std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
        const float gain = 1000 / std::ranges::max(image.values());
        for (float& value : image.values())
            value = static_cast<float>(std::poisson_distribution<int>(gain * std::max(value, 0.0F) + 1)(random));
        write_image(folder / "deep cell.tif", *in_memory(image, "deep cell", {kVoxel.z, kVoxel.y, kVoxel.x}));
        drop({folder / "deep cell.tif"});
        settle();
        for (const auto& [name, value] :
             {std::pair{"na", "1.3"}, {"immersion-index", "1.515"}, {"emission-nm", "520"}, {"modality", "widefield"}})
            set(name, value);
        for (const char* fits : {"no", "auto"}) {
            set("fit-psf", fits);
            settle();
            click("Deconvolve");
            settle();
        }
        session.viewer.edit([](ui::ViewState& state) { state.left = 1; });
        click("Orthogonal views");
        click("Maximum projection");
        take("fitted");
    }

    void light_sheet() {
        const Simulation scan =
            simulate({.shape = {64, 96, 128}, .peak_photons = 300, .modality = Modality::LightSheet});
        write_image(folder / "scan.tif", Image("", scan.image, scan.scanned_voxel_um));
        write_image(folder / "bead.tif", Image("", scan.psf, scan.voxel_um));
        session.document.open_image(folder / "scan.tif", {folder / "bead.tif"});
        settle();
        window.findChild<QAction*>("filter-deskew")->trigger();
        type("Angle", "32");
        settle();
        save("skew", find("Angle").window());
        click("Deskew");
        settle();
        click("Deconvolve");
        settle();
        click("Orthogonal views");
        click("Maximum projection");
        take("light-sheet");
    }

    void chunks() {
        click("Open the demo");
        set("device", "all");
        set("memory", "24M");
        set("chunking", "blend");
        set("iterations", "100");
        settle();
        click("Deconvolve");
        wait_until([&] { return session.runs.run_task().progress().fraction > 0.55; });
        save("chunks");
    }

    void batch() {
        for (const std::uint32_t number : {1, 2, 4}) {
            const Simulation cell = simulate({{24, 128, 128}, 500, number, Specimen::Cell, Modality::Confocal});
            ImageInfo info{.shape = cell.image.shape(), .calibration = {cell.voxel_um}};
            if (number < 4) info.optics = {{Modality::Confocal, 1.3, 1.515, {}, 520, 488, 0.3}};
            Image image(info);
            image.write({}, reader_of(cell.image.view()));
            write_image(folder / ("cell " + std::to_string(number) + ".tif"), image);
        }
        write_bytes(folder / "cell 3.tif", "Not an image");
        drop({folder.path()});
        settle();
        click("Start the batch");
        take("batch");
    }

    /// Two channels that are shifted against each other, over three time points.
    void facility() {
        const Simulation cell = simulate({{24, 160, 160}, 500, 2, Specimen::Cell, Modality::Confocal});
        const Volume second = resample(cell.image, {-1, 2, -3}, {1, 1, 1}, cell.image.shape(), {});
        Image image(ImageInfo{.times = 3, .channels = 2, .shape = cell.image.shape(), .calibration = {cell.voxel_um}});
        for (Index number = 0; number < 6; ++number) {
            Volume faded = number % 2 == 0 ? cell.image : second;
            for (float& value : faded.values()) value *= 1 - 0.05F * static_cast<float>(number);
            image.write(image.info().volume(number), reader_of(faded.view()));
        }
        write_image(folder / "two colours.tif", image);
        write_image(folder / "psf.tif", Image("", cell.psf, cell.voxel_um));
        drop({folder / "two colours.tif"});
        settle();
        select("Microscope", "Confocal");
        type("NA", "1.3");
        click_in_menu("Immersion by name", "Oil");
        select("Dye of channel 1", "GFP");
        take("optics");
        click("Use it");
        click("PSF step");
        trigger("align");
        save("align", find("From above").window());
        click("Measure in this image");
        settle();
        click("Use before deconvolution");
        settle();
        click("Deconvolve");
        settle();
        click("Maximum projection");
        click("Measuring box");
        drag(view(), {0, 50, 50}, {0, 110, 110});
        take("measure");
        click("Save picture");
        click("From the side too");
        settle();
        save("figure", find("Labels").window());
    }

private:
    QString destination_;
};

}  // namespace
}  // namespace parfocal::test

int main(int argc, char** argv) try {
    const QApplication application(argc, argv);
    const QString destination = QApplication::arguments().value(1, ".");
    using parfocal::test::Photographer;
    const QStringList wanted = QApplication::arguments().mid(2);
    for (const auto& [name, scene] : {std::pair{"tour", &Photographer::tour},
                                      {"fit", &Photographer::fit},
                                      {"light-sheet", &Photographer::light_sheet},
                                      {"batch", &Photographer::batch},
                                      {"facility", &Photographer::facility},
                                      {"chunks", &Photographer::chunks}}) {
        if (!wanted.isEmpty() && !wanted.contains(name)) continue;
        Photographer photographer(destination);
        (photographer.*scene)();
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
