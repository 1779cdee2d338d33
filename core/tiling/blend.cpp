#include "core/tiling/blend.h"

#include <algorithm>
#include <set>

#include "core/base/workers.h"
namespace parfocal {

std::shared_ptr<DeviceWorkspace> Blend::iterate(const Measurement& data, const DeviceQueue::Slot& slot,
                                                Index iterations, const SampleSink& samples) {
    task_.monitor.check();
    const Problem& problem = task_.problem(slot.device);
    auto workspace = slot.executor.lease(problem);
    workspace->put(slot.number, Space::Image, data.reader());
    const auto turn = slot.executor.take_turn(slot.number);
    RichardsonLucy solver(*workspace, problem, psf_, data, parameters_, true);
    const auto of_chunk = [&](const Box&, const Volume& blurred) { samples(data.part, blurred); };
    while (solver.iterations() < iterations) {
        const bool last = solver.iterations() + 1 == iterations;
        solver.step(last, last ? of_chunk : SampleSink());
        on_step_(slot.chunk);
    }
    workspace->copy_estimate_to_data();
    workspace->wait();
    return workspace;
}

void Blend::solve(Index iterations, const Store& result, CrossFade& fade, const SampleSink& samples,
                  const std::function<void()>& on_chunk) {
    DeviceQueue::Pass pass{{}, task_.work(iterations), task_.later_volumes * tiling_.count(), fade.done};
    const std::set<Index> done(fade.done.begin(), fade.done.end());
    for (Index chunk = 0; chunk < tiling_.count(); ++chunk) {
        if (!done.contains(chunk)) pass.chunks.push_back(chunk);
    }
    Turnstile adding(task_.sums_in_order());
    task_.ticket.run(pass, [&](const DeviceQueue::Slot& slot) {
        Measurement data = data_;
        data.part = tiling_.box(slot.chunk);
        const auto workspace = iterate(data, slot, iterations, samples);
        const auto turn = adding.enter(slot.task, task_.monitor);
        fade.add(tiling_, slot.chunk, {{}, tiling_.image}, result, [&](const Box& box, const Writer& out) {
            workspace->take(slot.number, Space::Image, box,
                            Unscaler(data, box.origin, parameters_.glow, psf_.brightness, psf_.shift, out).writer());
        });
        on_chunk();
    });
}

void CrossFade::add(const Tiling& tiling, Index chunk, const Box& region, const Store& sums,
                    const std::function<void(const Box&, const Writer&)>& hand_over) {
    const Box share = overlap(tiling.share(chunk), region);
    const Zyx<std::vector<float>> own = tiling.weights(chunk, share);
    std::vector<Zyx<std::vector<float>>> earlier;
    for (const Index other : done) {
        if (voxels(overlap(share, tiling.share(other)).shape) > 0) earlier.push_back(tiling.weights(other, share));
    }
    std::mutex summing;
    // On a sample of the rows, this chunk is compared with what the earlier ones have left, over their weight.
    const auto compare_row = [&](const Point& at, std::span<const float> values, const float* so_far) {
        double row_difference = 0, row_norm = 0;
        for (Index x = 0; x < std::ssize(values); x += 3) {
            double theirs = 0;
            for (const auto& weights : earlier) theirs += weights.z[at.z] * weights.y[at.y] * weights.x[at.x + x];
            if (theirs < 1e-3) continue;
            const double both = theirs * own.z[at.z] * own.y[at.y] * own.x[at.x + x];
            row_difference += both * std::pow(values[x] - so_far[x] / theirs, 2);
            row_norm += both * values[x] * values[x];
        }
        const std::scoped_lock lock(summing);
        difference += row_difference;
        norm += row_norm;
    };
    hand_over({share.origin - tiling.box(chunk).origin, share.shape}, [&](const Point& origin, ConstView values) {
        Spare spare;
        const Box box{share.origin - region.origin + origin, values.shape};
        const View opened = sums.open(box, spare);
        for_each_row(box.shape, [&](Index z, Index y) {
            const Point at = origin + Point{z, y, 0};
            const float* row = values.row(z, y);
            float* sum = opened.row(z, y);
            if (!earlier.empty() && (at.z + at.y) % 7 == 0) compare_row(at, values.span(z, y), sum);
            const float across = own.z[at.z] * own.y[at.y];
            const float* along = &own.x[at.x];
            for (Index x = 0; x < box.shape.x; ++x) sum[x] += across * along[x] * row[x];
        });
        sums.close(box, opened);
    });
    done.push_back(chunk);
}

}  // namespace parfocal
