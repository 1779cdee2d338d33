#pragma once

#include "core/image/volume.h"

namespace parfocal {

struct WidefieldOptics {
    double numerical_aperture = 1.3;
    double immersion_index = 1.515;
    double wavelength_um = 0.52;
};

/// Scalar diffraction from a clear circular pupil, sampled at the voxel centres. Sums to 1, origin at shape / 2.
Volume widefield_psf(const Shape& shape, const Zyx<double>& voxel_um, const WidefieldOptics& optics = {});

}  // namespace parfocal
