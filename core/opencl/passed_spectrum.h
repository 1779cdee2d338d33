// Works out which parts of the fused engine's spectrum lie within a PSF's passband. The kernels leave out the rest.
#pragma once

#include "core/opencl/fused_plan.h"

namespace parfocal::opencl {

struct PassedSpectrum {
    /// The spectrum has `width` columns in tiles of `tile`. Psf explains the `passband`.
    PassedSpectrum(const FusedPlan& plan, Index tile, Index width, double passband);

    /// The argument `left_out` of kernels/rows.cl.
    std::uint32_t left_out = 0;
    /// The argument `passed` of kernels/columns.cl, along Y and along Z.
    std::vector<std::array<std::int32_t, 2>> y_groups, z_groups;
};

}  // namespace parfocal::opencl
