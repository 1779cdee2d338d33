#include "core/estimate/haze.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/estimate/overshoot.h"
#include "core/image/statistics.h"
#include "core/tiling/blend.h"

namespace parfocal {
namespace {

constexpr Index kIterations = 90;
/// Binning has averaged most of the noise away, and the blur by the haze removes the rest.
constexpr double kWeight = 1e-4;
constexpr Shape kLargestTile{96, 176, 176}, kTileMargin{16, 24, 24};

Tiling tiles_of(const Shape& image, const Shape& binning) {
    Tiling tiling{Blocks{image, binning}.counts(), {}, kTileMargin};
    tiling.chunk = overlap({{}, tiling.image}, {{}, kLargestTile}).shape;
    const Shape counts = tiling.counts();
    for (int axis = 0; axis < 3; ++axis)
        tiling.chunk[axis] = Tiling::length_for(tiling.image[axis], counts[axis], kTileMargin[axis]);
    return tiling;
}

/// Averages the measured voxels of a cell. It is a lower bound if one of them is, and says nothing if most are missing.
float cell_value(ConstView cell) {
    float sum = 0, most = 0;
    Index count = 0;
    for_each_row(cell.shape, [&](Index z, Index y) {
        for (const float value : cell.span(z, y)) {
            sum += std::max(reading(value), 0.0F);
            most = std::max(most, value);
            count += value >= 0 ? 1 : 0;
        }
    });
    if (2 * count < voxels(cell.shape)) return kUnmeasured;
    const float mean = sum / static_cast<float>(count);
    return most < kLeastSaturated ? mean : std::max(mean * kSaturatedFactor, kLeastSaturated);
}

Measurement binned(const HazeInput& input, const Box& tile, Sweeper& sweeper) {
    const Blocks cells{input.whole, input.psf.binning};
    Measurement coarse{
        .values = Store(tile.shape), .scale = input.data.scale, .mean = input.data.mean, .part = {{}, tile.shape}};
    for (Index z = 0; z < tile.shape.z; ++z) {
        const auto span = [&](const Point& from, const Point& to) {
            const Box first = cells[number_at(tile.origin + from, cells.counts())];
            const Box last = cells[number_at(tile.origin + to, cells.counts())];
            return Box{first.origin, last.origin + last.shape - first.origin};
        };
        const Box layer = span({z, 0, 0}, {z, tile.shape.y - 1, tile.shape.x - 1});
        const Measurement slab = input.read_whole(layer);
        sweeper.run(tile.shape.y, [&](Index y, int worker) {
            const Box row = span({z, y, 0}, {z, y, tile.shape.x - 1});
            const ConstView values =
                slab.values.open({slab.part.origin + row.origin - layer.origin, row.shape}, sweeper.spare(worker));

            for (Index x = 0; x < tile.shape.x; ++x) {
                const Index first = x * cells.block.x;
                coarse.values.view()[{z, y, x}] = cell_value(values.crop(
                    {0, 0, first}, {row.shape.z, row.shape.y, std::min(cells.block.x, row.shape.x - first)}));
            }
        });
    }
    coarse.brightest = middle(tile.shape);
    return coarse;
}

/// What the tiles add up to.
struct Sums {
    double overshoots = 0, cells = 0, hazes = 0, models = 0;
    double least_core = std::numeric_limits<double>::infinity();

    void add(const Volume& model, const Volume& haze, const Volume& overshoot, double scale) {
        const std::span<const float> all = model.values();
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (const float over = overshoot.values()[i]; over > 0) overshoots += std::pow(over / scale / all[i], 2);
        }
        cells += static_cast<double>(all.size());
        hazes += summarize(haze.values()).sum / scale;
        models += summarize(all).sum;
        std::vector<double> cores;
        for (std::size_t i = 0; i < all.size(); i += all.size() / 50'000 * 2 + 1)
            cores.push_back(all[i] - haze.values()[i] / scale);
        const auto darkest = cores.begin() + std::ssize(cores) / 50;
        std::ranges::nth_element(cores, darkest);
        least_core = std::min(least_core, *darkest);
    }
};

/// Interpolates linearly between the middles of the coarse voxels.
void read_interpolated(const Store& coarse, const Shape& binning, const Point& origin, View out) {
    struct Tap {
        Index below, above;
        float share;
    };
    Zyx<std::vector<Tap>> taps;
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        const Index last = coarse.shape()[axis] - 1;
        for (Index i = origin[axis]; i < origin[axis] + out.shape[axis]; ++i) {
            const double place = std::clamp((static_cast<double>(i) + 0.5) / static_cast<double>(binning[axis]) - 0.5,
                                            0.0, static_cast<double>(last));
            const auto below = static_cast<Index>(place);
            if (i == origin[axis]) box.origin[axis] = below;
            taps[axis].push_back({below - box.origin[axis], std::min(below + 1, last) - box.origin[axis],
                                  static_cast<float>(place - static_cast<double>(below))});
        }
        box.shape[axis] = taps[axis].back().above + 1;
    }
    Spare spare;
    const ConstView values = coarse.open(box, spare);
    const auto mix = [](const Tap& tap, const auto& value_at) {
        return value_at(tap.below) + tap.share * (value_at(tap.above) - value_at(tap.below));
    };
    std::vector<float> row(box.shape.x);
    for_each_row(out.shape, [&](Index z, Index y) {
        for (Index x = 0; x < box.shape.x; ++x) {
            row[x] = mix(taps.z[z], [&](Index plane) {
                return mix(taps.y[y], [&](Index line) { return values[{plane, line, x}]; });
            });
        }
        std::ranges::transform(taps.x, out.row(z, y),
                               [&](const Tap& tap) { return mix(tap, [&](Index x) { return row[x]; }); });
    });
}

}  // namespace

Haze estimate_haze(const HazeInput& input, Resources& resources, const Monitor& monitor) {
    const Shape& binning = input.psf.binning;
    const Tiling tiling = tiles_of(input.whole, binning);
    const Store field(tiling.image, input.scratch);
    Haze found{[field, binning, corner = input.corner](const Point& origin, View out) {
        read_interpolated(field, binning, corner + origin, out);
    }};
    if (input.data.mean == 0) return found;

    const Psf psf{input.psf.whole, middle(input.psf.whole.shape())};
    Parameters parameters{
        .accelerated = true, .background = input.parameters.background, .prior = {kRoughness, kWeight}};
    for (int axis = 0; axis < 3; ++axis)
        parameters.spacing[axis] =
            input.parameters.spacing[axis] * static_cast<double>(binning[axis]) / static_cast<double>(binning.x);
    Problem problem = pose(tiling.chunk, psf, parameters, Coverage::Masked);
    problem.brief = true;
    const std::unique_ptr<Backend> backend = resources.backend_for(problem, 1);
    problem = backend->fit(problem).value();
    const std::unique_ptr<DeviceWorkspace> workspace = backend->create(problem);
    const std::array haze_alone{Term{input.psf.haze}};
    Sweeper sweeper(resources.threads, monitor);
    Box wanted;
    for (int axis = 0; axis < 3; ++axis) {
        wanted.origin[axis] = input.corner[axis] / binning[axis];
        wanted.shape[axis] = input.data.shape()[axis] / binning[axis] + 1;
    }
    Sums sums;
    CrossFade fade;
    for (Index number = 0; number < tiling.count(); ++number) {
        const Box tile = tiling.box(number);
        if (voxels(overlap(tiling.share(number), grown(wanted, 2)).shape) == 0) continue;
        const Measurement data = binned(input, tile, sweeper);
        RichardsonLucy solver(*workspace, problem, psf, data, parameters);
        while (solver.iterations() < kIterations) {
            monitor.report(
                {fmt::format("Working out the haze, {} %",
                             100 * (number * kIterations + solver.iterations()) / (tiling.count() * kIterations))});
            solver.step(solver.iterations() + 1 == kIterations);
        }
        const Volume model = solver.read_model();
        Volume haze(tile.shape);
        workspace->set_terms(haze_alone);
        workspace->load_guess(0);
        workspace->read_blurred(writer_to(haze.view()));

        const Volume overshoot = give_way(haze, data, model, sweeper);
        sums.add(model, haze, overshoot, data.scale);
        fade.add(tiling, number, {{}, tiling.image}, field,
                 [&](const Box& box, const Writer& out) { out({}, haze.view().crop(box.origin, box.shape)); });
    }
    found.mean = sums.models > 0 ? input.data.mean * sums.hazes / sums.models : 0;
    found.overshoot = std::sqrt(sums.overshoots / sums.cells);
    found.least_core = std::clamp(sums.least_core - parameters.background, 0.0, input.data.mean);
    return found;
}

HazeCost::HazeCost(const Psf& psf, const Shape& image) {
    if (!psf.coarse) return;
    const Tiling tiling = tiles_of(image, psf.coarse->binning);
    grid = voxels(tiling.chunk + psf.coarse->whole.shape());
    work = static_cast<double>(grid * tiling.count() * kIterations);
}

}  // namespace parfocal
