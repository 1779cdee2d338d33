#pragma once

#include "core/compute/psf.h"

namespace parfocal {

/// `psf` in a box with room for, and together with, the Wiener-Butterworth back projector of Guo et al. (2020).
Psf with_back_projector(const Psf& psf);

}  // namespace parfocal
