#pragma once

#include <complex>

#include "core/image/volume.h"

// Between a real plane of any size and the half of its spectrum that numpy.fft.rfft2 gives: rows of x / 2 + 1 points.
// On the host's cores, with each line in double precision.
namespace parfocal {

void transform_plane(ConstView plane, std::span<std::complex<float>> spectrum);
/// Divides by the number of pixels.
void invert_plane(std::span<const std::complex<float>> spectrum, View plane);

}  // namespace parfocal
