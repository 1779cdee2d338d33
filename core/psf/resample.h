#pragma once

#include "core/compute/psf.h"

namespace parfocal {

/// The centroid of what lies above a quarter of the peak and near it, in voxels.
Zyx<double> fine_centre(const Volume& values, const Point& peak);

/// `values` on voxels that are `step` of its own in size, with `centre` on the voxel `origin`. Cubic, and averaged
/// over voxels that are larger. What lies outside counts as zero.
Volume resample(const Volume& values, const Zyx<double>& centre, const Zyx<double>& step, const Shape& shape,
                const Point& origin);

/// The smallest box, holding the origin, outside which each side has less than `share` of the light.
Box lit_box(const Psf& psf, double share);
Psf cut_out(const Psf& psf, const Box& box);

}  // namespace parfocal
