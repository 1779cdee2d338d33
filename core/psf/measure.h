#pragma once

#include <optional>

#include "core/image/volume.h"

namespace parfocal {

/// The full width at half maximum along each axis through `peak`, in voxels, where it lies within the volume.
Zyx<std::optional<double>> psf_widths(const Volume& psf, const Point& peak);

/// The magnitude of the OTF in the plane of the axial and one lateral frequency, 1 at its middle, as one plane of
/// `size` x `size` that reaches the sampling limit along both.
Volume axial_otf(const Volume& psf, Index size);

}  // namespace parfocal
