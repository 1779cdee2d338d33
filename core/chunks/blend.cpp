#include "core/chunks/blend.h"

#include <algorithm>

#include "core/chunks/turnstile.h"
#include "core/compute/hidden.h"
#include "core/deconv/stopping.h"

namespace parfocal {

std::shared_ptr<DeviceWorkspace> Blend::iterate(Index chunk, const Measurement& data, const Crew::Hand& hand,
                                                const std::function<bool(RichardsonLucy&)>& go_on) {
    site_.monitor.check();
    const Problem& problem = site_.problem(hand.device);
    auto workspace = hand.station.lease(problem);
    workspace->put(hand.tray, Space::Image, data.reader());
    const auto turn = hand.station.take_turn(hand.tray);
    RichardsonLucy solver(*workspace, problem, psf_, data, parameters_, true);
    while (go_on(solver)) {
        solver.step();
        on_step_(chunk);
    }
    workspace->shelve();
    workspace->wait();
    return workspace;
}

std::vector<double> Blend::judge(Index chunk, const Crew::Hand& hand,
                                 const std::function<bool(const std::vector<double>&)>& enough) {
    Measurement data = data_;
    data.part = tiling_.box(chunk);
    // A device has one place for the misfit of each run of voxels.
    data.part.origin.x -= data.part.origin.x % kHiddenRun;
    data.hidden = tiling_.core(chunk);
    std::vector<double> sums;
    iterate(chunk, data, hand, [&](RichardsonLucy& solver) {
        if (solver.iterations() > 1) sums.push_back(solver.hidden_deviance());
        return !enough(sums);
    });
    return sums;
}

std::vector<double> Blend::search(Index most, double toll) {
    Index brightest = 0;
    while (!tiling_.core(brightest).contains(data_.brightest)) ++brightest;
    std::vector<Index> chunks;
    double hidden = 0;
    for (Index i = 0, count = std::min(tiling_.count(), kJudged); i < count; ++i) {
        chunks.push_back((brightest + i * tiling_.count() / count) % tiling_.count());
        hidden += static_cast<double>(voxels(tiling_.core(chunks.back()).shape));
    }
    hidden *= static_cast<double>(data_.hideable) / static_cast<double>(voxels(tiling_.image));

    // Chunks cannot keep in step, so the brightest finds out how far all must go.
    std::vector<std::vector<double>> curves(chunks.size());
    Index horizon = 0;
    Crew::Order scouting = site_.order({brightest}, 30);
    scouting.task = [&](Index, const Crew::Hand& hand) {
        curves[0] = judge(brightest, hand, [&](const std::vector<double>& sums) {
            if (horizon == 0 && search_is_over(sums, most, toll))
                horizon = std::min<Index>(std::ssize(sums) * 9 / 8 + 1, most);
            return horizon > 0 && std::ssize(sums) >= horizon;
        });
    };
    site_.crew.run(scouting);
    for (Index first = 1;; first = 0, horizon = std::min(2 * horizon, most)) {
        Crew::Order order = site_.order({chunks.begin() + first, chunks.end()}, static_cast<double>(horizon));
        order.task = [&](Index task, const Crew::Hand& hand) {
            curves[first + task] = judge(chunks[first + task], hand,
                                         [&](const std::vector<double>& sums) { return std::ssize(sums) >= horizon; });
        };
        site_.crew.run(order);
        std::vector<double> deviances;
        for (Index i = 0; i < horizon; ++i) {
            double& mean = deviances.emplace_back();
            for (const std::vector<double>& curve : curves) mean += curve[i] / std::max(hidden, 1.0);
            if (search_is_over(deviances, most, toll)) return deviances;
        }
    }
}

void Blend::solve(Index iterations, const Store& result, State& state, const std::function<void()>& on_chunk) {
    Crew::Order order = site_.order({}, static_cast<double>(iterations));
    for (const Index chunk : state.done) order.marks.chunks.at(chunk).state = ChunkMark::State::Done;
    for (Index chunk = 0; chunk < tiling_.count(); ++chunk) {
        if (order.marks.chunks[chunk].state != ChunkMark::State::Done) order.chunks.push_back(chunk);
    }
    order.later = site_.later_volumes * tiling_.count();
    // Sums in a fixed order repeat bit for bit. With several devices that would make the fast wait for the slow.
    Turnstile adding(site_.crew.size() == 1);
    order.task = [&](Index task, const Crew::Hand& hand) {
        const Index chunk = order.chunks[task];
        Measurement data = data_;
        data.part = tiling_.box(chunk);
        const auto workspace =
            iterate(chunk, data, hand, [&](const RichardsonLucy& solver) { return solver.iterations() < iterations; });
        adding.enter(task, site_.monitor);
        add(chunk, *workspace, hand.tray, result, state);
        state.done.push_back(chunk);
        on_chunk();
        adding.leave();
    };
    site_.crew.run(order);
}

void Blend::add(Index chunk, DeviceWorkspace& workspace, int tray, const Store& result, State& state) const {
    const Box share = tiling_.share(chunk);
    const Zyx<std::vector<float>> own = tiling_.weights(chunk, share);
    std::vector<Zyx<std::vector<float>>> earlier;
    for (const Index other : state.done) {
        if (voxels(overlap(share, tiling_.share(other)).shape) > 0) earlier.push_back(tiling_.weights(other, share));
    }
    std::mutex summing;
    // On a sample of the rows: what the earlier chunks have left, over their weight, against this one.
    const auto compare_row = [&](const Point& at, std::span<const float> values, const float* sums) {
        double difference = 0, norm = 0;
        for (Index x = 0; x < std::ssize(values); x += 3) {
            double theirs = 0;
            for (const auto& weights : earlier) theirs += weights.z[at.z] * weights.y[at.y] * weights.x[at.x + x];
            if (theirs < 1e-3) continue;
            const double both = theirs * own.z[at.z] * own.y[at.y] * own.x[at.x + x];
            difference += both * std::pow(values[x] - sums[x] / theirs, 2);
            norm += both * values[x] * values[x];
        }
        const std::scoped_lock lock(summing);
        state.difference += difference;
        state.norm += norm;
    };
    Unscaler unscaler(data_.scale, [&](const Point& origin, ConstView values) {
        Spare spare;
        const Box box{share.origin + origin, values.shape};
        const View sums = result.open(box, spare);
        for_each_row(box.shape, [&](Index z, Index y) {
            const Point at = origin + Point{z, y, 0};
            const float* row = values.row(z, y);
            float* sum = sums.row(z, y);
            if (!earlier.empty() && (at.z + at.y) % 7 == 0) compare_row(at, values.span(z, y), sum);
            const float across = own.z[at.z] * own.y[at.y];
            const float* along = &own.x[at.x];
            for (Index x = 0; x < box.shape.x; ++x) sum[x] += across * along[x] * row[x];
        });
        result.close(box, sums);
    });
    workspace.take(tray, Space::Image, {share.origin - tiling_.box(chunk).origin, share.shape}, unscaler.writer());
}

}  // namespace parfocal
