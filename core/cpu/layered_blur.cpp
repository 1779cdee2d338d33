#include "core/cpu/layered_blur.h"

#include <algorithm>
#include <cmath>

#include "core/cpu/flush_denormals.h"

namespace parfocal::cpu {

LayeredBlur::LayeredBlur(const Problem& problem, Arena& arena, Workers& workers)
    : problem_(problem),
      workers_(workers),
      spectrum_(problem, arena, workers),
      image_(arena.allocate(voxels(problem.shape(Space::Image)))),
      object_(arena.allocate(voxels(problem.shape(Space::Object)))) {}

void LayeredBlur::count(const Problem& problem, int threads, MemoryNeed& need) {
    Spectrum::count(problem, threads, need);
    for (const Space space : {Space::Image, Space::Object}) need.add(voxels(problem.shape(space)) * sizeof(float));
}

float LayeredBlur::share(Space space, int layer, Index z) const {
    if (space == Space::Image) return 1;
    const Axis& axis = problem_.axes.z;
    const double depth = static_cast<double>(z - axis.before) / static_cast<double>(std::max<Index>(axis.image - 1, 1));
    return static_cast<float>(std::max(1 - std::abs(std::clamp(depth, 0.0, 1.0) * (problem_.layers - 1) - layer), 0.0));
}

void LayeredBlur::load(Space space, const RowStep& step) {
    if (space != Space::Psf) return unload(space, step);
    for (int layer = 0; layer < problem_.layers; ++layer) {
        spectrum_.use_layer(layer);
        spectrum_.load(space, {[&](Index z, Index y, std::span<float> row) {
                           step.apply(layer * problem_.axes.z.psf + z, y, row);
                       }});
    }
}

void LayeredBlur::filter_into(Space to) {
    const Space from = to == Space::Image ? Space::Object : Space::Image;
    const View in = array(from);
    const View out = array(to);
    for (int layer = 0; layer < problem_.layers; ++layer) {
        spectrum_.use_layer(layer);
        spectrum_.load(from, {[&](Index z, Index y, std::span<float> row) {
                           const float part = share(from, layer, z);
                           std::transform(in.row(z, y), in.row(z, y) + row.size(), row.begin(),
                                          [part](float value) { return part * value; });
                       }});
        spectrum_.filter_into(to);
        spectrum_.unload(to, {[&](Index z, Index y, std::span<float> row) {
                             const float part = share(to, layer, z);
                             float* sum = out.row(z, y);
                             if (layer == 0) std::fill_n(sum, row.size(), 0.0F);
                             for (std::size_t x = 0; x < row.size(); ++x) sum[x] += part * row[x];
                         }});
    }
}

void LayeredBlur::unload(Space space, const RowStep& step) {
    const View values = array(space);
    workers_.run(values.shape.z, [&](Index z, int) {
        const FlushDenormals flushing;
        for (Index y = 0; y < values.shape.y; ++y)
            step.apply(z, y, {values.row(z, y), static_cast<std::size_t>(values.shape.x)});
    });
}

}  // namespace parfocal::cpu
