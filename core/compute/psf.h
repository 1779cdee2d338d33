#pragma once

#include "core/image/volume.h"

namespace parfocal {

/// A point spread function as the solver takes it.
struct Psf {
    Volume values;  ///< Sum to 1.
    Point origin;   ///< The voxel at which the point source sits.
};

}  // namespace parfocal
