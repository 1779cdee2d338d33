#pragma once

#include "core/image/image_info.h"
#include "core/image/regions.h"
#include "core/io/png_encoder.h"

namespace parfocal {

/// Before on the left and after on the right, each as its maximum projections from above and from the side.
/// Of a large volume it shows the middle.
GreyPicture draw_comparison(const Reader& before, const Reader& after, const Shape& whole, const VoxelSize& voxel_um);

}  // namespace parfocal
