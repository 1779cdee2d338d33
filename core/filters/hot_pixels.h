#pragma once

#include "core/compute/psf.h"
#include "core/filters/camera.h"

namespace parfocal {

/// Makes NaN of each voxel that stands out more sharply than anything that came through the lens could, by far more
/// than noise explains. Returns how many. Finds none if the camera's gain is not known.
Index remove_hot_pixels(const Store& image, const Psf& psf, const Camera& camera, Sweeper& sweeper);

}  // namespace parfocal
