// Finds the finest detail that a PSF lets through, since a solver need not compute the rest of the spectrum.
#pragma once

#include "core/compute/psf.h"

namespace parfocal {

/// Gives Psf::passband, or nothing if that would leave out too little to pay.
std::optional<double> find_passband(const Psf& psf);

}  // namespace parfocal
