// Tells how fast the smoothed iteration settles, which sets the count for a weight and the weights that a trial runs
// through.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/image/statistics.h"
#include "core/psf/measure.h"
#include "core/solve/richardson_lucy.h"

namespace parfocal {

/// How fast the iteration settles under a given weight, which depends on the PSF.
class Settling {
public:
    /// In a trial the estimate is braked this much. Otherwise it would swing, and so would the errors.
    static constexpr double kFriction = 5;

    Settling(const Psf& psf, const Zyx<double>& spacing) : spacing_(spacing) {
        width_ = psf_widths(psf.values, psf.origin).x.value_or(2);
        double spread = 0;
        for_each_row(psf.values.shape(), [&](Index z, Index y) {
            spread += summarize(psf.values.view().span(z, y)).sum * std::pow(z - psf.origin.z, 2);
        });
        haze_ = std::clamp(2.7 * std::sqrt(std::max(spread, 0.0)) - 3.6, 0.0, 27.0);
    }

    /// Under a PSF that is not two voxels wide, a held-out voxel's neighbours say little of its noise, and its error
    /// goes on falling after the true error has turned. Only this share of a trial's iterations can then be trusted.
    double trusted() const { return std::clamp(0.6 + 0.8 * (width_ - 1.2), 0.45, 1.0); }
    /// The PSF's standard deviation across, in voxels.
    double deviation() const { return std::max(width_ / 2.355, 0.8); }
    /// Brings a weight that suits a PSF of one voxel to this PSF.
    double scaled(double weight) const { return weight * deviation() * deviation(); }

    /// The finest detail that the prior lets through comes this much nearer to its end in one accelerated iteration.
    double rate(double weight) const {
        return std::sqrt(weight *
                         Stride({.accelerated = true, .prior = {kRoughness, weight}, .spacing = spacing_}).length()) /
               deviation();
    }
    /// The haze of a widefield lens takes some iterations of its own, whatever the weight.
    double iterations(double weight) const { return kSettling / rate(weight) + haze_; }
    /// The weights of a trial, one for each iteration. They fall slowly enough for the estimate to keep up.
    std::vector<double> falling_weights() const {
        std::vector<double> weights{scaled(kStrongest)};
        while (weights.back() > scaled(kWeakest))
            weights.push_back(weights.back() * std::exp(-2 * rate(weights.back()) / 4.2));
        return weights;
    }

private:
    /// These weights are for a PSF whose standard deviation is one voxel.
    static constexpr double kStrongest = 1, kWeakest = 2e-4;
    /// Under momentum an error swings through zero, and this many radians bring it nearly there.
    static constexpr double kSettling = 3.4;

    Zyx<double> spacing_;
    double width_, haze_;
};

}  // namespace parfocal
