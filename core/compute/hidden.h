#pragma once

#include <cstdint>

#include "core/image/volume.h"

// Voxels that are hidden from the solver, to judge it by. kernels/voxels.cl has the devices' side.
namespace parfocal {

/// One voxel is hidden in each run of this many along X.
constexpr Index kHiddenRun = 16;

/// The column that is hidden in that run of that row, by a hash of its place. It may lie past the row's end.
constexpr Index hidden_column(Index z, Index y, Index run) {
    auto hash = static_cast<std::uint64_t>(z << 42 ^ y << 21 ^ run) + 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
    hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
    return run * kHiddenRun + static_cast<Index>(hash >> 60);
}

/// A hidden value is stored as this less the value: negative, so it has no vote, and below kUnmeasured.
constexpr float kHiddenZero = -2;

/// Hides the measured voxels of a region whose first voxel lies at `origin` in the image.
inline void hide(View region, const Point& origin) {
    for_each_row(region.shape, [&](Index z, Index y) {
        for (Index run = origin.x / kHiddenRun; run * kHiddenRun < origin.x + region.shape.x; ++run) {
            const Index x = hidden_column(origin.z + z, origin.y + y, run) - origin.x;
            if (x < 0 || x >= region.shape.x) continue;
            if (float& value = region.row(z, y)[x]; value >= 0) value = kHiddenZero - value;
        }
    });
}

}  // namespace parfocal
