// What a default run does otherwise on a card with memory of its own: it estimates there, and blends its chunks.
#include "core/io/open.h"
#include "tests/support/faulty_driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/reference.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

Job nuclei() {
    Job job;
    job.image = open_image(test_data() / "pairs/dapi-widefield/image.tif");
    job.psfs = {open_image(test_data() / "pairs/dapi-widefield/psf.tif")};
    return job;
}

TEST(CardDefaults, TheEstimatesAreThoseOfTheProcessorAndKeepToTheCap) {
    SKIP_WITHOUT_TEST_DATA();
    Job job = nuclei();
    find_setting("crop").set(job.settings, "8:32,60:130,15:85");
    const Outcome expected = solve(job, drivers_without_opencl());
    std::vector<std::uint64_t> peaks;
    for (const std::uint64_t cap : {400 * kMebibyte, 12 * kMebibyte}) {
        DeviceMemory memory{cap};
        job.settings.memory = cap;
        const Outcome found = solve(job, card_drivers(&memory));
        EXPECT_EQ(found.record.engine(), Engine::Fused);
        EXPECT_THAT(codes(found.record.warnings), testing::Not(testing::Contains("fallback")));
        EXPECT_NEAR(found.record.volumes[0].weight / expected.record.volumes[0].weight, 1, 1e-3);
        EXPECT_LT(relative_error(found.result.read({}), expected.result.read({})), 1e-4);
        peaks.push_back(found.record.peak_device_bytes());
    }
    // Only the roomy card has held the trial beside the solver.
    EXPECT_GT(peaks[0], 2 * peaks[1]);
}

TEST(CardDefaults, ChunksAreBlendedToWithinHalfAPercentUnlessTheCountIsGiven) {
    SKIP_WITHOUT_TEST_DATA();
    Job job = nuclei();
    const Outcome whole = solve(job, drivers_without_opencl());
    job.settings.memory = whole.record.peak_device_bytes() / 4 * 3;
    job.settings.engine = Engine::Fused;
    DeviceMemory memory;
    Drivers card = card_drivers(&memory);
    card.opencl = [real = card.opencl] {
        auto api = std::make_shared<opencl::Api>(*real());
        api->clGetDeviceInfo = [ask = api->clGetDeviceInfo](auto device, auto name, auto size, void* out,
                                                            auto* length) {
            const cl_int status = ask(device, name, size, out, length);
            if (name == CL_DEVICE_MAX_COMPUTE_UNITS && out != nullptr) *static_cast<cl_uint*>(out) = 40;
            return status;
        };
        return api;
    };
    const Outcome chunks = solve(job, card);
    EXPECT_TRUE(chunks.record.tiling.blended());
    EXPECT_LT(relative_error(chunks.result.read({}), whole.result.read({})), 0.005);

    Machine machine(card);
    job.settings.iterations = 20;
    job.settings.memory = 80 * kMebibyte;
    EXPECT_TRUE(plan(job, machine).layout.exact());
}

}  // namespace
}  // namespace parfocal::test
