// Draws a picture of a volume before and after deconvolution, for --comparison.
#pragma once

#include "core/image/image_info.h"
#include "core/image/regions.h"

namespace parfocal {

/// Shows `before` on the left and `after` on the right, each as its maximum projections from above and from the side.
/// Of a large volume it shows the middle. Gives the bytes of the file.
std::string comparison_png(const Reader& before, const Reader& after, const Shape& whole, const VoxelSize& voxel_um,
                           Index most_pixels = 1024);

}  // namespace parfocal
