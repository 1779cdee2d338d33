// A device that fails, or lies, must never give an image.
#include <atomic>

#include "core/pipeline/to_file.h"
#include "tests/support/faulty_driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/reference.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

Job small_job(Engine engine) {
    Job job = make_job(noisy_image({9, 15, 21}), lopsided_psf({5, 7, 7}), engine);
    job.settings.iterations = 2;
    job.settings.tv = 0.002;
    // Otherwise a second device would take over from the one that fails.
    Machine machine;
    job.settings.device = opencl_device(machine).id;
    return job;
}

class Faults : public testing::TestWithParam<Engine> {
protected:
    // So that the verdict is in the cache, and the calls that are counted are the run's own.
    void SetUp() override { solve(small_job(GetParam())); }
};

TEST_P(Faults, EachCallFailingInTurnEndsInAPlainErrorAndNoFile) {
    const Job job = small_job(GetParam());
    // The calls of a run, with arguments thinned out since each kernel has many.
    std::vector<int> chosen;
    std::atomic<int> calls = 0;
    int failing = -1;
    const Drivers drivers = faulty_drivers([&](std::string_view function) {
        if (failing < 0 && (function != "clSetKernelArg" || calls % 29 == 0)) chosen.push_back(calls);
        return calls++ == failing ? CL_INVALID_OPERATION : CL_SUCCESS;
    });
    solve(job, drivers);
    // Less the waits of the two queues as they are closed, which come after the result has been read.
    chosen.resize(chosen.size() - 2);
    ASSERT_GT(chosen.size(), 50U);

    const TemporaryFolder folder;
    for (const int call : chosen) {
        calls = 0;
        failing = call;
        Machine machine(drivers);
        ASSERT_TRUE(fails([&] { run_to_file(job, machine, {folder / "out.tif"}); }, Fault::Resource, {"(CL_", "CPU"}))
            << "call " << call;
        ASSERT_THAT(folder.names(), testing::IsEmpty());
    }
}

TEST_P(Faults, ALaunchThatIsAcceptedAndFailsLaterIsAnError) {
    const Drivers drivers = altered_drivers([](opencl::Api& api) {
        api.clGetEventInfo = [](cl_event, cl_event_info, std::size_t, void* state, std::size_t*) {
            *static_cast<cl_int*>(state) = CL_OUT_OF_RESOURCES;
            return CL_SUCCESS;
        };
    });
    EXPECT_TRUE(fails([&] { solve(small_job(GetParam()), drivers); }, Fault::Resource, {"CL_OUT_OF_RESOURCES"}));
}

Drivers drivers_that_skip_launches() {
    return altered_drivers([](opencl::Api& api) { api.clEnqueueNDRangeKernel = [](auto...) { return CL_SUCCESS; }; });
}

TEST_P(Faults, KernelsThatSilentlyDoNothingAreCaught) {
    EXPECT_TRUE(
        fails([&] { solve(small_job(GetParam()), drivers_that_skip_launches()); }, Fault::Resource, {"wrong result"}));
}

TEST_P(Faults, NoWorkGroupIsLargerThanTheLimitOfAnyAxis) {
    std::atomic<int> too_large = 0;
    const Drivers drivers = altered_drivers([&](opencl::Api& api) {
        api.clGetDeviceInfo = [real = api.clGetDeviceInfo](auto device, auto name, auto size, void* out, auto* length) {
            const cl_int status = real(device, name, size, out, length);
            if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES) std::fill_n(static_cast<std::size_t*>(out) + 1, 2, 1);
            return status;
        };
        api.clEnqueueNDRangeKernel = [&, real = api.clEnqueueNDRangeKernel](auto... arguments) {
            const std::size_t* group = std::get<5>(std::tuple(arguments...));
            too_large += static_cast<int>(group[1] * group[2] > 1);
            return real(arguments...);
        };
    });
    const Job job = small_job(GetParam());
    EXPECT_LT(relative_error(solve(job, drivers).result.read({}), solve(job).result.read({})), 1e-6);
    EXPECT_EQ(too_large, 0);
}

INSTANTIATE_TEST_SUITE_P(Engines, Faults, testing::Values(Engine::Fused, Engine::ClFft), engine_label);

TEST(Queue, AnAllocationThatIsOutOfResourcesCountsAsFullMemory) {
    Machine machine(faulty_drivers(
        [](std::string_view function) { return function == "clCreateBuffer" ? CL_OUT_OF_RESOURCES : CL_SUCCESS; }));
    opencl::Context context(machine.target(opencl_device(machine)));
    EXPECT_TRUE(fails([&] { context.allocate(64); }, Fault::Resource, {"too little free memory"}));
}

TEST(Queue, WorkIsWaitedForEvenIfTheDriverSaysTooSoonThatItHasFinished) {
    int unfinished = 5;
    Machine machine(altered_drivers([&](opencl::Api& api) {
        api.clGetEventInfo = [&](cl_event, cl_event_info, std::size_t, void* state, std::size_t*) {
            *static_cast<cl_int*>(state) = unfinished-- > 0 ? CL_RUNNING : CL_COMPLETE;
            return CL_SUCCESS;
        };
    }));
    opencl::Context context(machine.target(opencl_device(machine)));
    const opencl::Buffer buffer = context.allocate(64);
    context.queue.finish();
    EXPECT_LT(unfinished, 0);
}

TEST(SelfTest, AWrongAnswerIsRememberedUntilTheDeviceIsTestedAgain) {
    const TemporaryFolder folder;
    const Job job = small_job(Engine::Fused);
    Drivers lying = drivers_that_skip_launches();
    Drivers honest;
    lying.cache = honest.cache = DiskCache(folder.path());
    EXPECT_TRUE(fails([&] { solve(job, lying); }, Fault::Resource, {"failed its self-test"}));
    EXPECT_TRUE(fails([&] { solve(job, honest); }, Fault::Resource, {"failed its self-test"}));

    Machine machine(honest);
    const Device device = solve(job).record.device();
    machine.open(device, Engine::Fused, true);
    EXPECT_NO_THROW(machine.open(device, Engine::Fused));
}

TEST(SelfTest, ADriverThatATestHasAlteredLeavesTheRealCacheAlone) {
    EXPECT_NE(drivers_that_skip_launches().cache.folder(), Drivers().cache.folder());
}

TEST(ProgramCache, ASecondStartCompilesNothingAndARefusedBinaryIsCompiledAgain) {
    const Job job = small_job(Engine::Fused);
    solve(job);
    std::atomic<int> compiled = 0;
    bool refuse = false;
    const Drivers drivers = altered_drivers([&](opencl::Api& api) {
        api.clCreateProgramWithSource = [&, real = api.clCreateProgramWithSource](auto... arguments) {
            ++compiled;
            return real(arguments...);
        };
        api.clCreateProgramWithBinary = [&, real = api.clCreateProgramWithBinary](auto... arguments) -> cl_program {
            if (!refuse) return real(arguments...);
            *std::get<6>(std::tuple(arguments...)) = CL_INVALID_BINARY;
            return nullptr;
        };
    });
    solve(job, drivers);
    EXPECT_EQ(compiled, 0);
    refuse = true;
    solve(job, drivers);
    EXPECT_GT(compiled, 0);
}

}  // namespace
}  // namespace parfocal::test
