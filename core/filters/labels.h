#pragma once

#include "core/filters/filter.h"

namespace parfocal {

/// Gives each voxel of zero the value of the nearest that is not, if that lies within an ellipsoid of these radii, in
/// voxels. The result has the image's type.
std::unique_ptr<Filter> make_label_dilation(const Zyx<double>& radius);

}  // namespace parfocal
