#pragma once

#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "core/compute/backend.h"
#include "core/cpu/arena.h"
#include "core/cpu/line_plan.h"
#include "core/cpu/lookahead.h"
#include "core/image/workers.h"

namespace parfocal::cpu {

/// A pointwise step in the middle of a sweep.
struct RowStep {
    /// Gets row (z, y) as the inverse transform left it, and leaves there what is to be transformed.
    std::function<void(Index z, Index y, std::span<float> row)> apply;
    /// Names what `apply` will read for `rows` rows from (z, y) on. Optional.
    std::function<void(Index z, Index y, Index rows, Lookahead& ahead)> announce;
};

/// One array transformed along X and Y, the OTF likewise, and the passes over them.
class Spectrum {
public:
    Spectrum(const Problem& problem, Arena& arena, Workers& workers);

    /// What the constructor allocates.
    static void count(const Problem& problem, int threads, MemoryNeed& need);

    /// Takes an array from `step`, row by row. The PSF becomes the OTF.
    void load(Space space, const RowStep& step) { sweep(space, false, true, step); }
    /// Blurs the object into the image, or back-projects the image into the object: the Z pass.
    void filter_into(Space to);
    /// Hands the filtered array to `step`, and takes the next from it.
    void exchange(Space space, const RowStep& step) { sweep(space, true, true, step); }
    /// Hands the filtered array to `step`.
    void unload(Space space, const RowStep& step) { sweep(space, true, false, step); }

private:
    /// In floats, except for counts.
    struct Layout {
        Layout(const Problem& problem, int threads);

        Index lanes, point, tiles, tile_stride, plane_points, plane_stride;
        Index row_stride, bundle_floats, column_stride, columns_at_once, scratch_stride;
        Index spectrum_floats, otf_floats, scratch_floats;
    };
    struct Sweep;

    /// Y inverse, X inverse, the step, X forward, Y forward, plane by plane so that a plane stays in the cache.
    void sweep(Space space, bool has_inverse, bool has_forward, const RowStep& step);
    void invert_tile(const Sweep& sweep, Index z, Index tile, int worker) const;
    void step_rows(const Sweep& sweep, Index z, Index y, int worker) const;
    void transform_tile(const Sweep& sweep, Index z, Index tile, int worker) const;
    float* scratch(int worker) const { return scratch_ + worker * layout_.scratch_stride; }

    Problem problem_;
    Layout layout_;
    Workers& workers_;
    Zyx<LinePlan> plans_;
    std::vector<std::complex<float>> twists_;
    float* values_;
    float* otf_;
    float* scratch_;
};

}  // namespace parfocal::cpu
