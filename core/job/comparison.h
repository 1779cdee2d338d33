#pragma once

#include "core/image/image_info.h"
#include "core/image/volume.h"
#include "core/io/png_encoder.h"

namespace parfocal {

/// Before on the left and after on the right, each as its maximum projections from above and from the side.
GreyPicture draw_comparison(ConstView before, ConstView after, const VoxelSize& voxel_um);

}  // namespace parfocal
