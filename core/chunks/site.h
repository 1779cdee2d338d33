#pragma once

#include <filesystem>

#include "core/chunks/crew.h"
#include "core/chunks/planner.h"
#include "core/image/store.h"

namespace parfocal {

/// Where one volume is solved.
struct Site {
    Crew& crew;  ///< Its members are the division's shares.
    const Division& division;
    VolumeId id;
    Index later_volumes = 0;
    std::filesystem::path scratch;  ///< Empty unless the division is on disk.
    int threads = 0;
    const Monitor& monitor;  ///< Cancelled also when the crew has failed.

    const Problem& problem(int device) const { return division.shares.at(device).problems.at(id.c); }
    Store make_store(const Shape& shape) const { return Store(shape, scratch); }

    /// For `chunks`, with that many iterations each. The caller adds the task.
    Crew::Order order(std::vector<Index> chunks, double iterations) const {
        return {{id, std::vector<ChunkMark>(division.tiling.count())},
                std::move(chunks),
                iterations * static_cast<double>(voxels(problem(0).grid()))};
    }
};

}  // namespace parfocal
