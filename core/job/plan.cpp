#include "core/job/plan.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/image/stopwatch.h"
#include "core/job/benchmark.h"
#include "core/job/choose.h"
#include "core/job/input.h"
#include "core/job/preflight.h"

namespace parfocal {
namespace {

/// Converting, checking and copying a voxel on its way in and out, which one core does whatever the device.
constexpr double kHostSecondsPerVoxel = 20e-9;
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

void inspect(Job job, const CheckedJob& checked, const Monitor& monitor) {
    const Box whole = job.selection().box;
    const auto side = static_cast<Index>(std::sqrt(8e6 / static_cast<double>(whole.shape.z))) + 1;
    Box part = box_around(middle(whole.shape), {whole.shape.z, side, side}, whole.shape);
    for (int axis = 0; axis < 3; ++axis) part.origin[axis] += whole.origin[axis];
    job.settings.crop = crop_of(part);
    // A mask may leave nothing of the middle, which is no fault.
    if (part != whole) job.mask.reset();
    for (Index c = 0; c < std::ssize(checked.psfs); ++c) {
        monitor.report({"Looking at the image"});
        prepare_input(job, {0, c}, checked.psfs[c].psf, monitor);
    }
}

}  // namespace

Plan plan(const Job& job, Machine& machine, const Monitor& monitor) {
    Plan result{.chunks = {job.selection().box}};
    const Monitor recording = recording_warnings(monitor, result.warnings);
    CheckedJob checked = preflight(job, recording);
    const Choice choice = choose_backend(machine, job.settings, checked.problems, recording);
    inspect(job, checked, recording);
    result.psfs = std::move(checked.psfs);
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
    const auto count = static_cast<double>(
        job.settings.iterations.value_or(usual_iterations(job.settings.method) * (job.settings.searches() ? 2 : 1)));
    const double passes = 1 + (job.settings.searches() ? 1.3 : 0) + (job.settings.check ? 2 : 0);
    const double iterations = (count + kSetUpIterations) * passes * choice.problems.front().layers;
    for (const Problem& problem : choice.problems) {
        result.needed_bytes = std::max(result.needed_bytes, choice.backend->memory(problem).total);
        result.seconds +=
            static_cast<double>(info.times) * (iterations * *pace * static_cast<double>(voxels(problem.grid())) +
                                               kHostSecondsPerVoxel * static_cast<double>(voxels(info.shape)));
    }
    return result;
}

}  // namespace parfocal
