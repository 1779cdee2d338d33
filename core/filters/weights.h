#pragma once

#include "core/filters/border.h"

namespace parfocal {

/// The kernel of a correlation: out[p] = sum of kernel[k] * in[p + k - origin].
struct Weights {
    /// The kernel is their outer product. No two are longer than one voxel along the same axis.
    std::vector<Volume> factors;
    Point origin;

    /// Separated into lines if that changes nothing but rounding. The origin is voxel size / 2.
    static Weights of(Volume kernel);
    /// Lines that are empty are left out. Likewise.
    static Weights of_lines(const Zyx<std::vector<float>>& lines);

    Shape shape() const;
    Volume whole() const;
    /// Turns a correlation into a convolution.
    Weights mirrored() const;
    /// The same effect on an image of that shape, from a kernel of at most twice its size.
    Weights folded(const Shape& image, Border border) const;
};

/// Cut off at four sigma and summing to one, as SciPy's. Empty for a sigma too small to reach a neighbour.
std::vector<float> gaussian_line(double sigma);

}  // namespace parfocal
