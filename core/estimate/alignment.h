// Measures how far the channels of an image lie from each other.
#pragma once

#include "core/image/source.h"

namespace parfocal {

/// Gives for each channel how many voxels it lies from the first, judged within `box`. Throws if a channel has too
/// little in common with the first.
std::vector<Zyx<double>> measure_channel_shifts(const Source& image, Index time, const Box& box,
                                                const Monitor& monitor);

}  // namespace parfocal
