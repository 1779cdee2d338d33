// Compares planes that show the same detail at another place.
#pragma once

#include "core/image/volume.h"

namespace parfocal {

/// Takes from each plane its pixel noise, and all that is wider than about `radius` pixels each way.
Volume details_of(const Volume& planes, Index radius);

/// Sums the products of `fixed` with `moved` at `shift` from there, but for a `margin` that must hold the shift.
double product_at(ConstView fixed, ConstView moved, const Point& shift, Index margin);

}  // namespace parfocal
