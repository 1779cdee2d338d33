// Takes PSFs between the upright grid and that of a skewed stack.
#pragma once

#include "core/compute/psf.h"
#include "core/image/skew.h"

namespace parfocal {

/// Gives an upright PSF as a stack with that shear shows it. Its planes must be as far apart as the stack's.
Psf sheared(Psf upright, const Shear& shear);

/// Moves each plane of a skewed stack to its true place, around the plane `fixed`. What leaves at one side comes back
/// in at the other, so the size and the background stay what they were.
Volume unsheared(const Volume& scanned, const Shear& shear, Index fixed);

/// Measures by how many pixels, along Y and X, the focus of a PSF moves from one plane to the next.
Zyx<double> lean_of(const Volume& psf);

}  // namespace parfocal
