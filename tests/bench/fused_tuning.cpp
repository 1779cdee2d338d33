// Times the fused kernels with other lengths, radices and work-groups than the planner would choose, one axis at a
// time. The constants of the cost model in core/opencl/fused_plan.cpp come from this. TRIALS=24 and AXES=ZYX narrow it.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "arguments.h"
#include "core/compute/grid.h"
#include "core/opencl/fused_workspace.h"
#include "core/pipeline/benchmark.h"

namespace parfocal::bench {
namespace {

using namespace opencl;

/// The planner's favourites for each length near the least, and a random sample of the rest.
std::vector<LinePlan> trials(const Problem& problem, int axis, const GroupLimits& limits, std::size_t count) {
    const Index least = divide_up(problem.axes[axis].least_grid(), axis == kAxisX ? 2 : 1);
    std::vector<LinePlan> plans;
    for (Index length = least; length <= least + least / 8; ++length)
        std::ranges::copy(line_plans(axis, length, false, limits), std::back_inserter(plans));
    std::ranges::sort(plans, {}, [](const LinePlan& plan) { return plan.cost * static_cast<double>(plan.length()); });
    plans.resize(std::min(plans.size(), 12 * count));
    std::shuffle(plans.begin() + static_cast<std::ptrdiff_t>(std::min(plans.size(), count / 4)), plans.end(),
                 std::mt19937(1));  // NOLINT(bugprone-random-generator-seed)
    plans.resize(std::min(plans.size(), count));
    return plans;
}

void tune(const Shape& image, const Shape& psf) {
    const std::shared_ptr<const Api> api = load_api();
    const std::vector<ClDevice> devices = survey(*api).devices;
    if (devices.empty()) throw Error(Fault::Resource, "There is no OpenCL device.");
    const ClDevice& device = devices.front();
    const auto profile = std::make_shared<Profile>();
    Context context({api, device, DiskCache::for_user(), profile});
    const BenchmarkInput input(image, psf);
    const Problem base = make_fused_backend({api, device})->fit(pose(image, input.psf, {}, Coverage::Complete)).value();
    const FusedPlan base_plan = plan_fused(base, device.limits).value();
    const char* wanted = std::getenv("TRIALS");
    const auto count = static_cast<std::size_t>(parse_integer(wanted != nullptr ? wanted : "").value_or(24));

    fmt::print("axis length radices threads lines cost | ms: all, X ratio, X update, Y forward, Y inverse, Z filter\n");
    const char* axes = std::getenv("AXES");
    for (int axis = 0; axis < 3; ++axis) {
        if (axes != nullptr && std::string_view(axes).find("ZYX"[axis]) == std::string_view::npos) continue;
        for (const LinePlan& trial : trials(base, axis, device.limits, count)) {
            Problem problem = base;
            problem.axes[axis].grid = trial.length() * (axis == kAxisX ? 2 : 1);
            FusedPlan plan = base_plan;
            plan[axis] = trial;
            FusedWorkspace workspace(context, problem, plan);
            if (!workspace.groups_fit(*context.programs)) continue;
            RichardsonLucy solver(workspace, problem, input.psf, input.data, {});
            constexpr int kWarmUp = 2, kTimed = 8;
            while (solver.iterations() < kWarmUp) solver.step();
            profile->clear();
            while (solver.iterations() < kWarmUp + kTimed) solver.step();
            double total = 0;
            std::string each;
            for (const auto& [name, milliseconds] : *profile) {
                total += milliseconds / kTimed;
                each += fmt::format(" {:.3f}", milliseconds / kTimed);
            }
            fmt::print("{} {} {} {} {} {} {} {:.3f} | {:.3f}{}\n", "ZYX"[axis], trial.length(), trial.radices[0],
                       trial.radices[1], trial.radices[2], trial.threads, trial.lines, trial.cost, total, each);
            std::fflush(stdout);
        }
    }
}

}  // namespace
}  // namespace parfocal::bench

int main(int count, char** arguments) {
    return parfocal::bench::run_with_sizes(count, arguments, parfocal::bench::tune);
}
