#include "core/job/demand.h"

#include <algorithm>

#include "core/io/writer.h"
#include "core/job/allowance.h"
#include "core/job/input.h"

namespace parfocal {
namespace {

// Of the host's memory, from peak resident sizes: the program, and its samples of the noise.
constexpr std::uint64_t kProgramBytes = 25 * kMebibyte, kSampleBytes = 12 * kMebibyte;

}  // namespace

Demand demand_of(const Job& job, const CheckedJob& checked) {
    const Settings& settings = job.settings;
    const ImageInfo info = job.result_info();
    const auto count = static_cast<double>(
        settings.iterations.value_or(usual_iterations(settings.method) * (settings.searches() ? 2 : 1)));
    Demand demand{.problems = checked.problems,
                  .chunking = settings.chunking,
                  .iterations = count * (1 + (settings.searches() ? 1.3 : 0) + (settings.check ? 2 : 0)),
                  .volumes = info.volumes(),
                  .host_room = usable_host_bytes(settings),
                  .kept_volumes = settings.check ? 8 : 0};
    std::uint64_t all_psfs = 0, largest_psf = 0;
    for (const ChannelPsf& channel : checked.psfs) {
        const Shape margin = blend_margin(channel.psf);
        for (int axis = 0; axis < 3; ++axis) demand.margin[axis] = std::max(demand.margin[axis], margin[axis]);
        const std::uint64_t bytes =
            (channel.psf.values.values().size_bytes() + channel.psf.back_projector.values().size_bytes()) *
            (1 + channel.psf.layers.size());
        all_psfs += bytes;
        largest_psf = std::max(largest_psf, bytes);
    }
    std::uint64_t reading = 0;
    for (const auto& source : {job.image, job.mask}) {
        if (!source) continue;
        // A piece as floats and as samples, and a block both packed and decoded.
        const std::uint64_t piece =
            voxels(source->pieces()[0].shape) * (sizeof(float) + sample_bytes(source->info().type));
        reading = std::max(reading, piece + 2 * source->block_bytes());
    }
    const std::uint64_t threads = host_threads(settings);
    const std::uint64_t sweeping = threads * Sweeper::bytes_per_thread(checked.problems.front().shape(Space::Object));
    const std::array stages{kSampleBytes + threads * reading + sweeping / 2, sweeping, threads * kWriterBytesPerThread};
    // Reading, solving and writing overlap only between volumes.
    const std::uint64_t in_work = info.volumes() > 1 ? stages[0] + stages[1] + stages[2] : std::ranges::max(stages);
    demand.host_reserve =
        kProgramBytes + 2 * all_psfs + 4 * largest_psf + in_work + Workers::available_cores() * kMebibyte / 2;
    return demand;
}

}  // namespace parfocal
