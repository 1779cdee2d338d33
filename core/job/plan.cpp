#include "core/job/plan.h"

#include <algorithm>
#include <limits>

#include "core/image/stopwatch.h"
#include "core/job/benchmark.h"
#include "core/job/choose.h"
#include "core/job/preflight.h"

namespace parfocal {
namespace {

/// Converting, checking and copying a voxel on its way in and out, which one core does whatever the device.
constexpr double kHostSecondsPerVoxel = 15e-9;
/// The OTF, the weights and first touching the memory, in iterations.
constexpr double kSetUpIterations = 2;

double time_a_trial(Backend& backend) {
    const BenchmarkInput input({48, 160, 160}, {17, 33, 33});
    const Problem problem = backend.fit(pose(input.data.values.shape(), input.psf, {}, false)).value();
    const std::unique_ptr<Workspace> workspace = backend.create(problem);
    RichardsonLucy solver(*workspace, problem, input.psf, input.data, {});
    solver.step();
    double least = std::numeric_limits<double>::infinity();
    while (solver.iterations() < 4) {
        const Stopwatch one;
        solver.step();
        least = std::min(least, one.seconds());
    }
    return least / static_cast<double>(voxels(problem.grid()));
}

}  // namespace

Plan plan(const Job& job, Machine& machine, const Monitor& monitor) {
    Plan result{.chunks = {job.selection().box}};
    Monitor recording = monitor;
    recording.on_warning = [&](const Warning& warning) { result.warnings.push_back(warning); };
    const Choice choice = choose_backend(machine, job.settings, preflight(job, recording).problems, recording);
    result.device = choice.device;
    result.engine = choice.engine;
    result.available_bytes = usable_bytes(choice.device);

    std::optional<double> pace = machine.pace(choice.device, choice.engine);
    if (!pace) {
        monitor.report({"Timing " + choice.device.name});
        pace = time_a_trial(*choice.backend);
        machine.remember_pace(choice.device, choice.engine, *pace);
    }
    const ImageInfo info = job.result_info();
    const double iterations = static_cast<double>(job.settings.iterations) + kSetUpIterations;
    for (const Problem& problem : choice.problems) {
        result.needed_bytes = std::max(result.needed_bytes, choice.backend->memory(problem).total);
        result.seconds +=
            static_cast<double>(info.times) * (iterations * *pace * static_cast<double>(voxels(problem.grid())) +
                                               kHostSecondsPerVoxel * static_cast<double>(voxels(info.shape)));
    }
    return result;
}

}  // namespace parfocal
