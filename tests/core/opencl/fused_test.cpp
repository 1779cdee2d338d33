// The plans that small test images never reach.
#include <cmath>
#include <numbers>

#include "core/compute/grid.h"
#include "core/opencl/fused_workspace.h"
#include "core/opencl/passed_spectrum.h"
#include "core/psf/passband.h"
#include "tests/support/faulty_driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/reference.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

using opencl::FusedPlan;
using opencl::LinePlan;

double error_with(const FusedPlan& plan, const Shape& shape, Boundary boundary) {
    const std::shared_ptr<const opencl::Api> api = opencl::load_api();
    opencl::Context context({api, opencl::survey(*api).devices.at(0), DiskCache::for_user()});
    const Volume image = noisy_image(shape);
    const Psf psf{lopsided_psf({2, 3, 4}), {1, 1, 2}};
    const Parameters parameters{.boundary = boundary};
    Problem problem = pose(shape, psf, parameters, Coverage::Complete);
    for (int axis = 0; axis < 3; ++axis) problem.axes[axis].grid = plan[axis].length() * (axis == kAxisX ? 2 : 1);
    opencl::FusedWorkspace workspace(context, problem, plan);
    RichardsonLucy solver(workspace, problem, psf, measure(image), parameters);
    while (solver.iterations() < 3) solver.step();
    Volume result(shape);
    solver.read(result.view());
    return relative_error(result, reference_deconvolve(image, psf.values, 3, parameters));
}

TEST(FusedKernels, ThreeStagesWithFewerWorkItemsThanButterfliesAreRight) {
    const FusedPlan plan{LinePlan{{2, 3, 2}, 4, 8}, LinePlan{{3, 2, 5}, 4, 2}, LinePlan{{4, 3, 2}, 5, 4}};
    EXPECT_LT(error_with(plan, {10, 27, 43}, Boundary::Open), 1e-5);
    EXPECT_LT(error_with(plan, {10, 27, 43}, Boundary::Periodic), 1e-5);
}

TEST(FusedKernels, GroupsOfOneWorkItemAreRight) {
    const FusedPlan plan{LinePlan{{2, 1, 3}, 1, 1}, LinePlan{{3, 1, 3}, 1, 1}, LinePlan{{2, 1, 4}, 1, 1}};
    EXPECT_LT(error_with(plan, {4, 6, 11}, Boundary::Open), 1e-5);
}

TEST(FusedKernels, LeaveOutWhatThePsfDoesNotPass) {
    constexpr Shape kImage{6, 41, 75};
    Psf psf{Volume({3, 19, 19}), {1, 9, 9}};
    for_each_point(psf.values.shape(), [&](const Point& at) {
        psf.values[at] =
            static_cast<float>(std::exp(-std::pow(std::hypot(at.y - 9, at.x - 9) / 2, 2) / 2) / 24 / std::numbers::pi);
    });
    psf.passband = find_passband(psf);
    // The spectrum of this Gaussian falls to 1e-4 at 0.342 cycles a pixel.
    EXPECT_NEAR(psf.passband.value(), 0.342, 0.01);
    EXPECT_FALSE(find_passband({lopsided_psf({3, 9, 9})}));

    const std::shared_ptr<const opencl::Api> api = opencl::load_api();
    opencl::Context context({api, opencl::survey(*api).devices.at(0), DiskCache::for_user()});
    const Volume image = noisy_image(kImage);
    const Parameters parameters{.accelerated = true, .prior = {kRoughness, 0.05}};
    const Volume right = reference_deconvolve(image, psf.values, 4, parameters);
    for (const FusedPlan& plan :
         {FusedPlan{LinePlan{{2, 1, 4}, 4, 8}, LinePlan{{3, 4, 5}, 6, 2}, LinePlan{{2, 2, 12}, 6, 4}},
          FusedPlan{LinePlan{{2, 1, 4}, 2, 2}, LinePlan{{6, 1, 10}, 6, 8}, LinePlan{{5, 1, 10}, 5, 2}}}) {
        Problem problem = pose(kImage, psf, parameters, Coverage::Complete);
        for (int axis = 0; axis < 3; ++axis) problem.axes[axis].grid = plan[axis].length() * (axis == kAxisX ? 2 : 1);
        opencl::FusedWorkspace workspace(context, problem, plan);
        RichardsonLucy solver(workspace, problem, psf, measure(image), parameters);
        while (solver.iterations() < 4) solver.step(solver.iterations() == 3);
        Volume result(kImage);
        solver.read(result.view());
        EXPECT_LT(relative_error(result, right), 1e-4);
        const opencl::PassedSpectrum passed(plan, 8, round_up(plan.x.length(), 8), *psf.passband);
        EXPECT_NE(passed.left_out, 0U);
        EXPECT_LT(std::ssize(passed.z_groups) * plan.z.lines,
                  0.7 * static_cast<double>(round_up(plan.x.length(), 8) * plan.y.length()));
    }
}

TEST(FusedPlans, FitTheDeviceForEveryImageSize) {
    for (const opencl::GroupLimits limits : {opencl::GroupLimits{1024, 49152}, {256, 32768}, {64, 16384}}) {
        for (Index size = 1; size <= 800; size += 1 + size / 16) {
            const auto cost = [&](int axis, Index length) {
                const std::vector<LinePlan> plans = opencl::line_plans(axis, length, false, limits);
                return plans.empty() ? std::nullopt : std::optional(plans.front().cost);
            };
            const Problem problem =
                choose_grid(pose({size, size, size}, {Volume({1, 1, 1}, 1)}, {}, Coverage::Complete), cost).value();
            const FusedPlan plan = opencl::plan_fused(problem, limits).value();
            for (int axis = 0; axis < 3; ++axis) {
                EXPECT_GE(problem.grid()[axis], size);
                EXPECT_EQ(plan[axis].length(), transform_length(problem.grid(), axis));
                EXPECT_LE(plan[axis].group(), limits.work_items);
                EXPECT_LE(plan[axis].length() * plan[axis].lines * 8, limits.local_bytes);
            }
        }
    }
}

TEST(GridChoice, PrefersALongerLengthThatCostsLess) {
    const auto cost = [](int, Index length) { return std::optional(length == 128 ? 1.0 : 1.5); };
    EXPECT_EQ(choose_grid(pose({100, 60, 200}, {Volume({1, 1, 1}, 1)}, {}, Coverage::Complete), cost).value().grid(),
              (Shape{128, 60, 256}));
}

TEST(FusedKernels, KeepToTheLocalMemoryAndTheGroupsOfASmallCard) {
    constexpr cl_ulong kLocalBytes = 32 << 10;
    constexpr std::size_t kItems = 256;
    int launches = 0;
    const Drivers drivers = altered_drivers([&](opencl::Api& api) {
        api.clGetDeviceInfo = [real = api.clGetDeviceInfo](auto device, auto name, auto size, void* out, auto* length) {
            const cl_int status = real(device, name, size, out, length);
            if (name == CL_DEVICE_LOCAL_MEM_SIZE && out != nullptr) *static_cast<cl_ulong*>(out) = kLocalBytes;
            if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && out != nullptr) *static_cast<std::size_t*>(out) = kItems;
            return status;
        };
        api.clEnqueueNDRangeKernel = [&, real = api.clEnqueueNDRangeKernel,
                                      ask = api.clGetKernelWorkGroupInfo](auto... arguments) {
            const std::tuple all(arguments...);
            cl_ulong local = 0;
            ask(std::get<1>(all), nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, nullptr);
            const std::size_t* group = std::get<5>(all);
            ++launches;
            return local > kLocalBytes || group[0] * group[1] * group[2] > kItems ? CL_OUT_OF_RESOURCES
                                                                                  : real(arguments...);
        };
    });
    Job job = make_job(noisy_image({330, 5, 2100}), lopsided_psf({3, 1, 4}), Engine::Fused);
    job.settings.iterations = 2;
    const Volume result = solve(job, drivers).result.read({});
    EXPECT_GT(launches, 8);
    job.settings.engine = Engine::Cpu;
    EXPECT_LT(relative_error(result, solve(job).result.read({})), kAgreement);
}

}  // namespace
}  // namespace parfocal::test
