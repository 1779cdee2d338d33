#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "core/estimate/given_psfs.h"
#include "core/estimate/psfs.h"
#include "core/io/file_source.h"
#include "core/io/metadata/spellings.h"
#include "core/io/ome/ome_xml.h"
#include "core/psf/bessel.h"
#include "core/psf/clean.h"
#include "core/psf/distil.h"
#include "core/psf/measure.h"
#include "core/psf/model.h"
#include "tests/support/fixtures.h"
#include "tests/support/reference.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

constexpr Zyx<double> kFine{0.1, 0.04, 0.04};

void expect_widths(const Volume& psf, const Point& peak, const Zyx<double>& voxel_um, double axial, double lateral,
                   double share) {
    const Zyx<std::optional<double>> widths = psf_widths(psf, peak);
    EXPECT_NEAR(widths.z.value() * voxel_um.z, axial, share * axial);
    EXPECT_NEAR(widths.y.value() * voxel_um.y, lateral, share * lateral);
    EXPECT_NEAR(widths.x.value() * voxel_um.x, lateral, share * lateral);
}

/// With a FWHM of 2.355 `sigma`, in voxels.
Volume gaussian(const Shape& shape, const Zyx<double>& centre, const Zyx<double>& sigma) {
    Volume spot(shape);
    for_each_point(shape, [&](const Point& at) {
        double squares = 0;
        for (int axis = 0; axis < 3; ++axis)
            squares += std::pow((static_cast<double>(at[axis]) - centre[axis]) / sigma[axis], 2);
        spot[at] = squares < 40 ? static_cast<float>(std::exp(-squares / 2)) : 0;
    });
    return spot;
}

TEST(Model, IsTheAiryPatternAtALowAperture) {
    const Volume psf =
        model_psf({complete_optics({Modality::Widefield, 0.1, 1, {}, 500}, {})}, {1, 81, 81}, {1, 0.2, 0.2});
    for (Index x = 1; x <= 40; ++x) {
        const double v = 2 * std::numbers::pi * 0.1 / 0.5 * 0.2 * static_cast<double>(x);
        EXPECT_NEAR((psf[{0, 40, 40 + x}] / psf[{0, 40, 40}]), std::pow(2 * bessel_j(1, v) / v, 2), 0.01) << x;
    }
}

// The widths are those of psfmodels 0.3's vectorial_psf and confocal_psf on the same voxels.
TEST(Model, HasTheWidthsOfAnIndependentImplementation) {
    const auto expect = [](const Optics& optics, double axial, double lateral) {
        expect_widths(model_psf({complete_optics(optics, {})}, {65, 41, 41}, kFine), {32, 20, 20}, kFine, axial,
                      lateral, 0.03);
    };
    expect({Modality::Widefield, 1.4, 1.515, {}, 520}, 0.508, 0.211);
    expect({Modality::Widefield, 0.8, 1, {}, 520}, 1.166, 0.359);
    expect({Modality::Widefield, 1.3, 1.515, 1.4, 520, {}, {}, {}, 10}, 1.077, 0.255);
    expect({Modality::Confocal, 1.3, 1.515, {}, 520, 488, 1}, 0.488, 0.2015);
}

// The two are computed in different ways, and a fit compares them.
TEST(Model, WithAVanishingAberrationIsTheRoundOne) {
    for (const Optics& optics :
         {Optics{Modality::Widefield, 1.3, 1.515, 1.38, 520, {}, {}, {}, 6},
          Optics{Modality::Widefield, 0.75, 1, {}, 600}, Optics{Modality::Confocal, 1.4, 1.515, {}, 520, 488, 1}}) {
        const auto model = [&](const LensModes& modes) {
            return model_psf({complete_optics(optics, {}), modes}, {21, 41, 41}, {0.2, 0.08, 0.08});
        };
        EXPECT_LT(relative_error(model({1e-9}), model({})), 0.02) << *optics.numerical_aperture;
    }
}

TEST(Model, TakesTheDisksPinholeFromItsDiameterButNotAScanners) {
    ImageInfo image{.optics = {{.modality = Modality::SpinningDisk,
                                .numerical_aperture = 1.4,
                                .emission_nm = 520,
                                .magnification = 100,
                                .pinhole_um = 50}}};
    EXPECT_NEAR(optics_of(image, {}, 0).pinhole_au.value(), 1.103, 0.001);
    image.optics[0].modality.reset();
    EXPECT_EQ(optics_of(image, {}, 0).modality, Modality::Confocal);
    EXPECT_FALSE(optics_of(image, {}, 0).pinhole_au);
    EXPECT_EQ(modality_named("STED"), Modality::Other);
}

TEST(Model, EachMicroscopeSectionsAsItShould) {
    const auto haze = [](Modality modality) {
        const Volume psf = model_psf({complete_optics({modality, 1.3, 1.515, {}, 520, 488, 1, 1.5}, {})},
                                     {21, 101, 101}, {0.2, 0.1, 0.1});
        const auto light = [&](Index z) { return std::reduce(psf.view().row(z, 0), psf.view().row(z + 1, 0), 0.0); };
        return light(0) / light(10);
    };
    EXPECT_GT(haze(Modality::Widefield), 0.9);
    EXPECT_GT(haze(Modality::SpinningDisk), 1.5 * haze(Modality::Confocal));
    for (const Modality modality : {Modality::SpinningDisk, Modality::TwoPhoton, Modality::LightSheet})
        EXPECT_LT(haze(modality), 0.1);
}

TEST(Model, AsksForWhatIsMissingByNameAndTellsWhatItAssumes) {
    Job job{
        in_memory(noisy_image({6, 14, 18}), "cell.tif"), {}, nullptr, {.iterations = 1, .device = "cpu", .na = 1.2}};
    EXPECT_TRUE(
        fails([&] { solve(job); }, Fault::Usage, {"cell.tif", "--immersion-index, --emission-nm, --voxel-size"}));
    job.settings.voxel_size = {0.2, 0.08, 0.08};
    job.settings.emission_nm = {520};
    job.settings.immersion_index = 1;
    EXPECT_TRUE(fails([&] { solve(job); }, Fault::Usage, {"cell.tif", "--modality"}));
    job.settings.modality = Modality::Widefield;
    job.settings.sample_index = 1.4;
    job.settings.fit_psf = false;
    EXPECT_TRUE(fails([&] { solve(job); }, Fault::Usage, {"no lens"}));
    job.settings.immersion_index = 1.33;
    EXPECT_THAT(codes(solve(job).record.warnings), testing::ElementsAre("optics-assumed"));
}

TEST(ObjectiveName, GivesTheFirstNumberWithAPointAsTheAperture) {
    for (const auto& [name, aperture] :
         {std::pair{"Plan Fluor 10x Ph1 0.30", 0.3}, {"Apo 63x/1.40 Oil", 1.4}, {"40x Corr. 0.95", 0.95}}) {
        Optics optics;
        complete_from_objective(optics, name);
        EXPECT_EQ(optics.numerical_aperture, aperture) << name;
    }
}

TEST(OmeOptics, ComeFromTheImagesObjectiveAndEachChannel) {
    pugi::xml_document xml;
    xml.load_string(
        R"(<OME><Instrument><Objective ID="a" LensNA="0.3"/><Objective ID="b" LensNA="1.2" Immersion="Water"/></Instrument>
        <Image><ObjectiveSettings ID="b"/><Pixels><Channel EmissionWavelength="0.52" EmissionWavelengthUnit="µm" ExcitationWavelength="488"
        AcquisitionMode="SpinningDiskConfocal"/><Channel EmissionWavelength="0"/></Pixels></Image></OME>)");
    ImageInfo info{.channels = 2};
    describe_from_ome(child(xml, "OME/Image/Pixels"), info);
    drop_implausible(info);
    EXPECT_THAT(info.optics,
                testing::ElementsAre(Optics{Modality::SpinningDisk, 1.2, 1.333, {}, 520, 488}, Optics{{}, 1.2, 1.333}));
}

TEST(CleanPsf, ASpotAmongZerosCostsWhatTheSpotCosts) {
    const CleanedPsf cleaned = clean_psf(gaussian({63, 127, 127}, {20, 70, 50}, {1.5, 1, 1}), {}, {}, "psf");
    EXPECT_EQ(cleaned.psf.values.shape(), (Shape{15, 11, 11}));
    EXPECT_EQ(cleaned.psf.origin, (Point{7, 5, 5}));
    EXPECT_THAT(cleaned.steps.back(), testing::HasSubstr("trimmed from 63 x 127 x 127"));
}

TEST(CleanPsf, RemovesTheCamerasLevelAndCentresAndResamples) {
    Volume bead = gaussian({31, 41, 41}, {14.4, 22.3, 18.6}, {3, 3, 3});
    std::mt19937 random(bead.values().size());
    for (float& value : bead.values())
        value = static_cast<float>(std::poisson_distribution<int>(100 + 5000 * value)(random));
    std::vector<Warning> warnings;
    const Psf psf = clean_psf(bead, {0.1, 0.05, 0.05}, {0.1, 0.075, 0.075}, "bead",
                              {.on_warning = [&](const Warning& warning) { warnings.push_back(warning); }})
                        .psf;
    EXPECT_THAT(codes(warnings), testing::ElementsAre("psf-voxel-size"));
    const Zyx<double> centre{static_cast<double>(psf.origin.z), static_cast<double>(psf.origin.y),
                             static_cast<double>(psf.origin.x)};
    Volume expected = gaussian(psf.values.shape(), centre, {3, 2, 2});
    for (float& value : expected.values()) value /= static_cast<float>(std::pow(2 * std::numbers::pi, 1.5) * 12);
    EXPECT_LT(relative_error(psf.values, expected), 0.03);

    // The same with a hot pixel, and padded.
    Volume spoilt({31, 49, 49});
    copy(bead.view(), spoilt.view().crop({0, 4, 4}, bead.shape()));
    spoilt[{3, 8, 9}] = 60000;
    EXPECT_LT(relative_error(clean_psf(spoilt, {0.1, 0.05, 0.05}, {0.1, 0.075, 0.075}, "bead").psf.values, expected),
              0.03);
    EXPECT_TRUE(fails([&] { clean_psf(bead, {1, 1, 1}, {0.1, 0.05, 0.05}, "bead"); }, Fault::File, {"mislabelled"}));
}

TEST(CleanPsf, WarnsOfAPsfThatIsCutOffOrNoisy) {
    const auto warnings_for = [](const Volume& values) {
        std::vector<Warning> warnings;
        clean_psf(values, {}, {}, "psf", {.on_warning = [&](const Warning& warning) { warnings.push_back(warning); }});
        return codes(warnings);
    };
    EXPECT_THAT(warnings_for(gaussian({7, 21, 21}, {3, 10, 10}, {3, 2, 2})), testing::ElementsAre("psf-cut-off"));
    Volume dim = gaussian({21, 21, 21}, {10, 10, 10}, {2, 2, 2});
    std::mt19937 random(dim.values().size());
    for (float& value : dim.values())
        value = static_cast<float>(std::poisson_distribution<int>(9 + 60 * value)(random));
    EXPECT_THAT(warnings_for(dim), testing::ElementsAre("psf-noisy"));
}

TEST(CleanPsf, TakesAPsfInTheFormsThatUsersHold) {
    const Volume spot = gaussian({12, 16, 16}, {6, 8, 8}, {1.2, 1, 1});
    Volume wrapped(spot.shape());
    for_each_point(spot.shape(),
                   [&](const Point& at) { wrapped[{(at.z + 6) % 12, (at.y + 8) % 16, (at.x + 8) % 16}] = spot[at]; });
    EXPECT_LT(relative_error(clean_psf(wrapped, {}, {}, "psf").psf.values, clean_psf(spot, {}, {}, "psf").psf.values),
              1e-6);

    // Grey saved as RGB, with its planes as time points.
    Image film({.times = 12, .channels = 3, .shape = {1, 16, 16}});
    for (Index i = 0; i < 36; ++i)
        film.write(film.info().volume(i), reader_of(spot.view().crop({i / 3, 0, 0}, {1, 16, 16})));
    const std::vector<Volume> volumes = read_psf_volumes(film);
    ASSERT_EQ(volumes.size(), 1U);
    EXPECT_EQ(relative_error(volumes.front(), spot), 0);
}

TEST(Distil, AveragesTheSingleBeadsAndTakesOutTheirSize) {
    constexpr Zyx<double> kSigma{2.5, 1.6, 1.6};
    constexpr double kDiameter = 3;  // In voxels of 0.1 µm.
    Volume stack({31, 120, 120});
    const auto add = [&](const Zyx<double>& at, double height) {
        // A sphere adds a twentieth of its squared diameter to the variance.
        const auto wider = [](double sigma) { return std::sqrt(sigma * sigma + kDiameter * kDiameter / 20); };
        const Volume bead = gaussian(stack.shape(), at, {wider(kSigma.z), wider(kSigma.y), wider(kSigma.x)});
        for_each_point(stack.shape(),
                       [&](const Point& voxel) { stack[voxel] += static_cast<float>(height) * bead[voxel]; });
    };
    for (const Zyx<double>& at : {Zyx<double>{15.3, 20.2, 20.7},
                                  {14.5, 21.6, 60.1},
                                  {16.1, 19.4, 99.5},
                                  {13.8, 60.5, 20.3},
                                  {15.6, 61.1, 100.8},
                                  {15, 100.3, 100.4}})
        add(at, 300);
    add({15, 60, 60}, 300);
    add({15, 61, 60}, 300);
    add({15, 100, 60}, 3000);
    add({15, 100, 1}, 300);
    std::mt19937 random(stack.values().size());
    for (float& value : stack.values())
        value = std::min(static_cast<float>(std::poisson_distribution<int>(100 + value)(random)), 1023.0F);

    const Distilled distilled = distil_psf(stack, {"beads", {0.1, 0.1, 0.1}, 0.1 * kDiameter, 1023});
    using enum Bead::Verdict;
    for (const auto& [verdict, count] : {std::pair{Used, 6}, {Clump, 1}, {Saturated, 1}, {AtEdge, 1}})
        EXPECT_EQ(std::ranges::count(distilled.beads, verdict, &Bead::verdict), count) << verdict_name(verdict);
    expect_widths(distilled.psf, middle(distilled.psf.shape()), {1, 1, 1}, 2.355 * kSigma.z, 2.355 * kSigma.x, 0.05);
    EXPECT_TRUE(
        fails([] { distil_psf(Volume({9, 20, 20}, 5), {"empty.tif"}); }, Fault::File, {"empty.tif", "No bead"}));
}

}  // namespace
}  // namespace parfocal::test
