#pragma once

#include <cstdint>

#include "core/image/shape.h"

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

}  // namespace parfocal
