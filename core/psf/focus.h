#pragma once

#include <array>
#include <complex>
#include <vector>

#include "core/image/optics.h"

namespace parfocal {

/// The light around the focus of a lens, for one wavelength: the vector integrals of Richards and Wolf, with the
/// path difference of Gibson and Lanni and the Fresnel factors for a step in refractive index. It is round, so a
/// profile along the radius describes a plane. Lengths are in micrometres.
class Focus {
public:
    /// Profiles have `samples` values, `step` apart, and are good up to `farthest` from the focus.
    Focus(const Optics& optics, double wavelength, double step, std::size_t samples, double farthest);

    /// The intensity where the lens has moved by `travel` into the specimen from where the point is at its depth.
    std::vector<double> profile(double travel, std::size_t samples) const;

private:
    /// A ring of the pupil.
    struct Ring {
        double phase_per_travel;
        std::array<std::complex<double>, 3> amplitudes;
    };

    std::vector<Ring> rings_;
    std::vector<std::array<float, 3>> bessel_;  ///< By sample, then by ring.
};

}  // namespace parfocal
