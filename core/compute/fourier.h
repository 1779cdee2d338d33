#pragma once

#include <complex>
#include <vector>

#include "core/image/volume.h"

namespace parfocal {

/// A small volume's transform on the host, in natural order, for designing filters and for measuring.
struct Fourier {
    /// `values` lie on a grid of at least `least`, wrapped so that `origin` is at its start.
    Fourier(ConstView values, const Shape& least, const Point& origin = {});

    /// The real part of the inverse, cut out likewise.
    Volume inverse(const Shape& size, const Point& origin) const;
    std::complex<float>& operator[](const Point& at) { return points[(at.z * grid.y + at.y) * grid.x + at.x]; }
    /// In cycles per voxel.
    Zyx<double> frequency(const Point& at) const;

    Shape grid;
    std::vector<std::complex<float>> points;
};

}  // namespace parfocal
