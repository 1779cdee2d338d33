// Devices that run out of memory, get lost or stall, and memory that must come back.
#include <atomic>
#include <future>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/io/open.h"
#include "core/pipeline/to_file.h"
#include "tests/support/faulty_driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/reference.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Recovery : public testing::Test {
protected:
    Recovery() {
        job_.settings.iterations = 3;
        job_.settings.engine = Engine::Cpu;
        right_ = solve(job_).result.read({});
        job_.settings.engine = Engine::Fused;
        // So that the verdict is in the cache, and the calls that fail are the run's own.
        whole_bytes_ = solve(job_).record.peak_device_bytes();
    }

    Record expect_right(const Drivers& drivers) const {
        const Outcome outcome = solve(job_, drivers);
        EXPECT_LT(relative_error(outcome.result.read({}), right_), kAgreement);
        return outcome.record;
    }

    Job job_ = make_job(noisy_image({9, 100, 90}), lopsided_psf({3, 5, 4}), Engine::Cpu);
    Volume right_;
    std::uint64_t whole_bytes_ = 0;
};

TEST_F(Recovery, AFailedAllocationIsTriedAgainWithSmallerChunks) {
    DeviceMemory memory;
    const Drivers card = card_drivers(&memory);
    solve(job_, card);
    memory.limit = whole_bytes_ / 2;
    const Record record = expect_right(card);
    EXPECT_GT(record.tiling.count(), 1);
    EXPECT_EQ(record.engine(), Engine::Fused);
    EXPECT_THAT(record.warnings.back().message,
                testing::AllOf(HasSubstr("too little free memory"), HasSubstr("chunks")));

    Drivers tight;
    tight.cpu.before_allocation = [](std::uint64_t bytes) {
        if (bytes > 400'000) throw std::bad_alloc();
    };
    job_.settings.engine = Engine::Cpu;
    EXPECT_GT(expect_right(tight).tiling.count(), 1);
}

TEST_F(Recovery, AfterALostDeviceTheCpuGoesOnAndSaysSo) {
    job_.settings.device = "opencl-cpu";
    job_.settings.engine.reset();
    job_.settings.memory = 600'000;
    std::atomic<int> launches = 0;
    const Record record = expect_right(faulty_drivers([&](std::string_view function) {
        if (function == "clEnqueueNDRangeKernel") ++launches;
        return launches > 50 ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    }));
    EXPECT_EQ(record.engine(), Engine::Cpu);
    ASSERT_EQ(record.devices.size(), 2U);
    EXPECT_GT(record.devices[1].tasks, 0);
    EXPECT_THAT(record.warnings.back().message, HasSubstr("Going on with " + record.device().name));
}

TEST_F(Recovery, AStalledDeviceIsReportedAndCanBeCancelled) {
    const auto released = std::make_shared<std::promise<void>>();
    Drivers drivers = altered_drivers([hang = released->get_future().share()](opencl::Api& api) {
        api.clFinish = [hang, real = api.clFinish](cl_command_queue queue) {
            real(queue);
            hang.wait();
            return CL_SUCCESS;
        };
    });
    drivers.patience_seconds = 0.02;
    std::vector<Warning> warnings;
    const Monitor monitor{
        .on_warning = [&](const Warning& warning) { warnings.push_back(warning); },
        .is_cancelled = [&] { return std::ranges::count(warnings, "device-stalled", &Warning::code) > 0; }};
    EXPECT_TRUE(fails([&] { solve(job_, drivers, monitor); }, Fault::Cancelled, {}));
    EXPECT_THAT(codes(warnings), Contains("device-stalled"));
    released->set_value();
}

TEST_F(Recovery, DeviceMemoryIsCountedAndStaysLevelOverAHundredChunks) {
    job_.image = in_memory(noisy_image({9, 400, 400}));
    job_.settings.memory = 120'000;
    job_.settings.iterations = 1;
    DeviceMemory memory;
    Machine machine(card_drivers(&memory));
    std::set<std::uint64_t> levels;
    const Monitor monitor{.on_progress = [&](const Progress& progress) {
        if (progress.stage.find("chunk") != std::string::npos) levels.insert(memory.held);
    }};
    Image result(job_.result_info());
    const Record record = run(job_, machine, result, monitor);
    EXPECT_GE(record.tiling.count(), 100);
    EXPECT_THAT(levels, testing::ElementsAre(record.peak_device_bytes()));
    EXPECT_LE(record.peak_device_bytes(), 120'000U);
    EXPECT_EQ(memory.held, 0U);
}

TEST(LongPasses, AreLaunchedInPiecesWithTheSameResult) {
    Job job = make_job(noisy_image({3, 1700, 1700}), lopsided_psf({1, 3, 4}), Engine::Cpu);
    job.settings.iterations = 2;
    const Volume right = solve(job).result.read({});
    std::atomic<int> later_pieces = 0;
    const Drivers slow_card = altered_drivers([&](opencl::Api& api) {
        api.clGetDeviceInfo = [real = api.clGetDeviceInfo](auto device, auto name, auto size, void* out, auto* length) {
            const cl_int status = real(device, name, size, out, length);
            if (name == CL_DEVICE_MAX_COMPUTE_UNITS && out != nullptr) *static_cast<cl_uint*>(out) = 1;
            return status;
        };
        api.clEnqueueNDRangeKernel = [&, real = api.clEnqueueNDRangeKernel](auto... arguments) {
            const std::size_t* offset = std::get<3>(std::tuple(arguments...));
            later_pieces += offset[0] + offset[1] + offset[2] > 0 ? 1 : 0;
            return real(arguments...);
        };
    });
    job.settings.engine = Engine::Fused;
    EXPECT_LT(relative_error(solve(job, slow_card).result.read({}), right), kAgreement);
    EXPECT_GT(later_pieces, 8);
}

TEST(Batch, AfterTwoHundredMixedStacksMemoryIsBackWhereItBegan) {
    const TemporaryFolder folder;
    for (const Index kind : {0, 1, 2}) {
        Image image({.channels = 1 + kind % 2, .shape = {9, 15 + 6 * (kind / 2), 21}});
        for (Index c = 0; c < image.info().channels; ++c)
            image.write({0, c}, reader_of(noisy_image(image.info().shape).view()));
        write_image(folder / (std::to_string(kind) + ".tif"), image);
    }
    write_bytes(folder / "corrupt.tif", read_bytes(folder / "0.tif").substr(0, 2000));
    DeviceMemory memory;
    Machine machine(card_drivers(&memory));
    Job job = make_job(Volume(), lopsided_psf({5, 7, 7}), Engine::Fused);
    job.settings.iterations = 2;
    job.batch = std::make_shared<PsfCache>();
    const auto go_through = [&](int count) {
        int done = 0;
        for (int i = 0; i < count; ++i) {
            job.settings.engine = i % 4 == 0 ? Engine::Cpu : Engine::Fused;
            bool cancelled = false;
            const Monitor monitor{
                .on_progress =
                    [&](const Progress& now) { cancelled |= i % 9 == 4 && now.stage.starts_with("Iteration 2"); },
                .is_cancelled = [&] { return cancelled; }};
            const auto one = [&] {
                job.image = open_image(folder / (i == 100 ? "corrupt.tif" : std::to_string(i % 3) + ".tif"));
                run_to_file(job, machine, {folder / "out.tif", {true}}, monitor);
            };
            done += error_of(one) ? 0 : 1;
        }
        machine.rest();
        return done;
    };
    go_through(12);
#ifdef __GLIBC__
    const std::size_t before = static_cast<std::size_t>(mallinfo().uordblks);
#endif
    EXPECT_EQ(go_through(200), 200 - 22 - 1);
    EXPECT_EQ(memory.held, 0U);
#ifdef __GLIBC__
    EXPECT_LT(static_cast<std::size_t>(mallinfo().uordblks), before + 300'000);
#endif
}

TEST(Batch, FilesThatAreAlikeShareTheirBuffersAndTheirOtf) {
    int allocations = 0, psf_uploads = 0;
    Machine machine(altered_drivers([&](opencl::Api& api) {
        api.clCreateBuffer = [&, real = api.clCreateBuffer](auto... arguments) {
            return ++allocations, real(arguments...);
        };
        api.clEnqueueWriteBufferRect = [&, real = api.clEnqueueWriteBufferRect](auto... arguments) {
            const std::size_t* region = std::get<5>(std::tuple(arguments...));
            psf_uploads += region[1] == 7 && region[2] == 5 ? 1 : 0;
            return real(arguments...);
        };
    }));
    Job job = make_job(noisy_image({9, 15, 21}), lopsided_psf({5, 7, 7}), Engine::Fused);
    job.batch = std::make_shared<PsfCache>();
    Image result(job.result_info());
    run(job, machine, result);
    EXPECT_EQ(psf_uploads, 1);
    allocations = psf_uploads = 0;
    job.image = in_memory(noisy_image({9, 15, 21}, 2), "next");
    run(job, machine, result);
    EXPECT_EQ(allocations + psf_uploads, 0);
    EXPECT_EQ(relative_error(result.read({}), solve(job).result.read({})), 0);
}

}  // namespace
}  // namespace parfocal::test
