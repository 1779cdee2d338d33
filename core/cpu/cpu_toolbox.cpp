#include "core/cpu/cpu_toolbox.h"

#include <array>
#include <cmath>
#include <utility>

#include "core/cpu/simd_taps.h"

namespace parfocal::cpu {

CpuToolbox::CpuToolbox(const ToolboxSize& size, Workers& workers, std::function<void(std::uint64_t)> before_allocation)
    : workers_(workers), arena_(std::move(before_allocation)) {
    for (const Index floats : size.arrays) arrays_.push_back({arena_.allocate(floats)});
}

void CpuToolbox::put(int array, const Shape& shape, const Reader& values) {
    move_runs(workers_, reshape(array, shape), values);
}

void CpuToolbox::take(int array, const Box& box, const Writer& out) {
    move_runs(workers_, arrays_.at(array).crop(box.origin, box.shape), out);
}

void CpuToolbox::for_each_row_of(const Shape& shape, const std::function<void(Index, Index)>& visit) {
    const Blocks bands{shape, {16, divide_up(8192, shape.x), shape.x}};
    workers_.run(bands.count(), [&](Index i, int) {
        const Box band = bands[i];
        for_each_row(band.shape, [&](Index z, Index y) { visit(band.origin.z + z, band.origin.y + y); });
    });
}

void CpuToolbox::correlate(int from, int to, const TapPass& stencil) {
    const ConstView in = arrays_.at(from), taps = stencil.taps;
    const View out = reshape(to, stencil.result(in.shape));
    for_each_row_of(out.shape, [&](Index z, Index y) {
        // Summing in batches also keeps the rounding of a large kernel small.
        std::array<Tap, 128> batch;
        std::size_t count = 0;
        bool begun = false;
        const auto flush = [&] {
            sum_taps(out.span(z, y), {batch.data(), std::exchange(count, 0)}, std::exchange(begun, true));
        };
        for_each_row(taps.shape, [&](Index i, Index j) {
            const Index plane = stencil.planes[z + i], row = stencil.rows[y + j];
            for (Index k = 0; k < taps.shape.x && plane >= 0 && row >= 0; ++k) {
                if (const float weight = taps[{i, j, k}]; weight != 0)
                    batch[count++] = {in.row(plane, row) + k, weight};
                if (count == batch.size()) flush();
            }
        });
        flush();
    });
}

void CpuToolbox::divide(float gain, float fill) {
    const View image = arrays_.at(0), darks = arrays_.at(1), flats = arrays_.at(2);
    for_each_row_of(image.shape, [&](Index z, Index y) {
        const float* dark = darks.row(z % darks.shape.z, y);
        const float* flat = flats.row(z % flats.shape.z, y);
        float* values = image.row(z, y);
        for (Index x = 0; x < image.shape.x; ++x) {
            const float response = flat[x] - dark[x], corrected = gain * ((values[x] - dark[x]) / response);
            values[x] = response > 0 ? corrected : fill;
        }
    });
}

void CpuToolbox::find_nearest(int from, int to, const NearestPass& search) {
    const ConstView distances = arrays_.at(from), marks = arrays_.at(from + 1);
    const Shape shape = distances.shape;
    const View least = reshape(to, shape), found = reshape(to + 1, shape);
    const Index reach = std::min(search.reach, shape[search.axis] - 1);
    for_each_row_of(shape, [&](Index z, Index y) {
        std::ranges::fill(least.span(z, y), INFINITY);
        std::ranges::fill(found.span(z, y), 0.0F);
        for (Index step = -reach; step <= reach; ++step) {
            Point by;
            by[search.axis] = step;
            const Box there = overlap({Point{z, y, 0} + by, {1, 1, shape.x}}, {{}, shape});
            if (voxels(there.shape) == 0) continue;
            keep_nearer({&least[there.origin - by], static_cast<std::size_t>(there.shape.x)}, &found[there.origin - by],
                        &distances[there.origin], &marks[there.origin], search.weight * static_cast<float>(step * step),
                        search.limit);
        }
    });
}

}  // namespace parfocal::cpu
