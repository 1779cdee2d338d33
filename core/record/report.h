// Puts what a record holds into words: the verdict, the resolution, and the methods paragraph for a paper.
#pragma once

#include <string>

#include "core/record/record.h"

namespace parfocal {

/// Says in one sentence how well the result explains the data. It is empty if the volume has no verdict.
std::string verdict_text(const Record::Solved& volume, const Shape& image);
/// Whether the result explains its data so badly that the user must be warned.
bool is_poor(const Record::Solved& volume);

/// A paragraph for a paper's methods, and then its references.
std::string methods_text(const Record& record);

/// "0.31 µm before and 0.2 µm after laterally, ..."; empty if the volume was not checked.
std::string resolution_text(const Record::Solved& volume, const VoxelSize& voxel_um);

/// "whole", "in 12 exact chunks"
std::string chunks_text(const Tiling& tiling);

std::string slowdown_text(double exact_slowdown);

}  // namespace parfocal
