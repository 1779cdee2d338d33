#pragma once

#include <vector>

#include "core/image/volume.h"

namespace parfocal {

/// A point spread function that is ready to use. Its arrays have one shape, and each sums to 1.
struct Psf {
    Volume values;
    Point origin;  ///< The voxel on which a point source appears.
    /// If the blur changes with depth: the PSFs at even steps from the image's first plane to its last, between which
    /// each plane of the object is shared out linearly. `values` is then their mean.
    std::vector<Volume> layers;
    /// What back-projects in place of the PSF, mirrored as the PSF would be. Empty for Richardson-Lucy itself.
    Volume back_projector;
};

}  // namespace parfocal
