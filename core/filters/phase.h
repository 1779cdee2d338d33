#pragma once

#include "core/filters/filter.h"

namespace parfocal {

/// Propagation in a parallel beam of X-rays. Lengths are in metres.
struct Propagation {
    double wavelength = 0, distance = 0;
    double pixel_y = 0, pixel_x = 0;
    double delta_beta = 0;  ///< Zero for an object that absorbs nothing.
    /// Added to the denominator below and above the first maximum of the transfer function.
    double low_regularization = 1e-5, high_regularization = 0.2;
};

/// The phase, in radians, of a weak object of one material, from each plane of flat-fielded intensity.
/// docs/filters.md gives the formula.
std::unique_ptr<Filter> make_phase_retrieval(const Propagation& propagation);

}  // namespace parfocal
