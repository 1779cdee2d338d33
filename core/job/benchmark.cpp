#include "core/job/benchmark.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "core/image/host_memory.h"
#include "core/image/stopwatch.h"
#include "core/image/text.h"
#include "core/job/team.h"
#include "core/psf/prepare.h"

namespace parfocal {
namespace {

Volume noise(const Shape& shape) {
    require_host_memory(voxels(shape) * sizeof(float), "The benchmark's data");
    Volume volume(shape);
    std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
    for (float& value : volume.values()) value = static_cast<float>(500 + random() % 1000);
    return volume;
}

}  // namespace

BenchmarkInput::BenchmarkInput(const Shape& image, const Shape& psf_shape)
    : data(measure(noise(image))), psf(prepare_psf(noise(psf_shape), true, "of the benchmark")) {}

Benchmark benchmark(const Shape& image, const Shape& psf, const Settings& settings, const Drivers& drivers,
                    const Monitor& monitor) {
    const BenchmarkInput input(image, psf);
    Machine machine(drivers);
    const Team team = choose_team(
        machine, settings, {.problems = {pose(image, input.psf, {}, false)}, .host_room = usable_host_bytes(settings)},
        monitor);
    Station& station = team.station(0);
    if (!team.division.whole()) {
        throw Error(Fault::Resource,
                    fmt::format("An image of {} does not fit {} whole.", format_shape(image), station.device().name),
                    "Time a smaller one.");
    }
    const Problem& problem = team.division.shares.front().problems.front();

    const Stopwatch setup;
    const auto workspace = station.lease(problem);
    RichardsonLucy solver(*workspace, problem, input.psf, input.data, {});
    workspace->wait();
    Benchmark result{.device = station.device(),
                     .engine = station.engine(),
                     .grid = problem.grid(),
                     .setup_ms = setup.milliseconds(),
                     .device_bytes = workspace->bytes()};

    // The first iteration is only half of one, and the second runs some kernels for the first time.
    for (int warm_up = 0; warm_up < 2; ++warm_up) solver.step();
    if (drivers.profile) drivers.profile->clear();
    constexpr double kSeconds = 2;
    std::vector<double> times;
    for (const Stopwatch total; times.size() < 5 || (times.size() < 200 && total.seconds() < kSeconds);) {
        monitor.report({"Timing", std::min(total.seconds() / kSeconds, 1.0)});
        const Stopwatch one;
        solver.step();
        times.push_back(one.milliseconds());
    }
    std::ranges::sort(times);
    result.ms_per_iteration = times[times.size() / 2];
    result.iterations = static_cast<Index>(times.size());
    if (drivers.profile) result.kernel_ms = *drivers.profile;
    for (auto& [name, milliseconds] : result.kernel_ms) milliseconds /= static_cast<double>(times.size());

    // A time is worth nothing if the device did not really compute.
    Volume estimate(image);
    solver.read(estimate.view());
    return result;
}

}  // namespace parfocal
