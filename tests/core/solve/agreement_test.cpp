// Every engine against the double-precision reference.
#include <random>

#include "core/image/statistics.h"
#include "tests/support/fixtures.h"
#include "tests/support/reference.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

struct Case {
    std::string name;
    Shape image, psf;
    Parameters parameters;
    bool masked = false;
};

constexpr Zyx<double> kSpacing{2.5, 1.25, 1};
constexpr Parameters kEverything{
    .accelerated = true, .background = 20, .prior = {kTotalVariation, 0.002}, .spacing = kSpacing};
constexpr Parameters kEverythingPeriodic{true, Boundary::Periodic, 20, {kTotalVariation, 0.002}, kSpacing};

// The options share one size, since each new length costs an OpenCL compiler seconds.
const std::vector<Case>& cases() {
    static const std::vector<Case> all{
        {"OddSizes", {9, 15, 21}, {5, 7, 7}},
        {"Accelerated", {9, 15, 21}, {5, 7, 7}, {.accelerated = true}},
        {"Background", {9, 15, 21}, {5, 7, 7}, {.background = 25}},
        {"TotalVariation", {9, 15, 21}, {5, 7, 7}, {.prior = {kTotalVariation, 0.01}, .spacing = kSpacing}},
        {"Mask", {9, 15, 21}, {5, 7, 7}, {}, true},
        {"EveryOption", {9, 15, 21}, {5, 7, 7}, kEverything, true},
        {"SmoothedWithUnseenCorners",
         {9, 15, 21},
         {9, 15, 15},
         {true, Boundary::Open, 20, {kRoughness, 0.01}, kSpacing},
         true},
        {"SmoothedWithoutMomentum", {9, 15, 21}, {5, 7, 7}, {.prior = {kRoughness, 0.3}, .spacing = kSpacing}},
        {"EvenSizesAndEvenPsf", {8, 32, 40}, {4, 6, 8}, {.accelerated = true}},
        {"PrimeSizes", {7, 13, 67}, {3, 5, 4}},
        {"SinglePlane", {1, 29, 30}, {1, 7, 6}, kEverything},
        {"PlaneOfPowersOfTwo", {1, 32, 122}, {1, 5, 7}, {.boundary = Boundary::Periodic}},
        {"PsfLargerThanImage", {1, 6, 5}, {5, 9, 12}},
        {"PeriodicEvenSizes", {8, 12, 16}, {4, 5, 6}, {.boundary = Boundary::Periodic}},
        {"PeriodicPrimeSizesWithEveryOption", {17, 19, 23}, {4, 3, 6}, kEverythingPeriodic, true},
    };
    return all;
}

double error_of_case(const Case& test, Engine engine) {
    const Volume image = noisy_image(test.image);
    const Volume psf = lopsided_psf(test.psf);
    const Volume mask = patchy_mask(test.image);
    const Parameters& parameters = test.parameters;
    Job job = make_job(image, psf, engine);
    job.settings.method = parameters.accelerated ? Method::Accelerated : Method::RichardsonLucy;
    job.settings.boundary = parameters.boundary;
    job.settings.background = parameters.background;
    if (parameters.prior.kind == kTotalVariation) job.settings.tv = parameters.prior.weight;
    if (parameters.prior.kind == kRoughness) job.settings.smoothing = parameters.prior.weight;
    job.settings.voxel_size = {0.1 * parameters.spacing.z, 0.1 * parameters.spacing.y, 0.1};
    if (test.masked) job.mask = in_memory(mask);

    const Outcome outcome = solve(job);
    EXPECT_EQ(outcome.record.engine(), engine);
    const Volume result = outcome.result.read({});
    EXPECT_GE(statistics(result).min, 0);
    return relative_error(result, reference_deconvolve(image, psf, 30, parameters, test.masked ? &mask : nullptr));
}

using Agreement = testing::TestWithParam<std::tuple<Engine, Case>>;

TEST_P(Agreement, AfterThirtyIterations) {
    EXPECT_LT(error_of_case(std::get<1>(GetParam()), std::get<0>(GetParam())), kAgreement);
}

INSTANTIATE_TEST_SUITE_P(Engines, Agreement, testing::Combine(all_engines(), testing::ValuesIn(cases())),
                         [](const auto& each) {
                             return engine_name(std::get<0>(each.param)) + "_" + std::get<1>(each.param).name;
                         });

// The geometry is the same for all engines, and the CPU's needs no compiler, so it stands for them here.
TEST(RandomProblems, AgreeWithTheReference) {
    std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
    const auto upto = [&](Index most) { return 1 + static_cast<Index>(random()) % most; };
    for (int trial = 0; trial < 150; ++trial) {
        const Case test{"",
                        {upto(9), upto(20), upto(40)},
                        {upto(6), upto(6), upto(8)},
                        {upto(2) == 1, upto(3) == 1 ? Boundary::Periodic : Boundary::Open, upto(2) == 1 ? 10.0 : 0.0,
                         upto(3) == 1 ? Prior{kTotalVariation, 0.002} : Prior(), kSpacing},
                        upto(3) == 1};
        EXPECT_LT(error_of_case(test, Engine::Cpu), kAgreement) << "trial " << trial;
    }
}

}  // namespace
}  // namespace parfocal::test
