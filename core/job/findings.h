#pragma once

#include <optional>
#include <vector>

#include "core/filters/camera.h"

namespace parfocal {

/// What the automatic settings came to for one volume. With these, any part of it can be solved as the whole would be.
struct Findings {
    Box box;  ///< The volume, within its image.
    bool zeros_unmeasured = false;
    std::optional<double> saturation;
    Camera camera;
    double offset = 0, background = 0;
    std::vector<double> plane_gains;  ///< Empty unless planes are evened out.
    double mean = 0;
    /// The count of the settings, the one that stands in where the noise does not allow an automatic stop, or the one
    /// that a search has found.
    std::optional<Index> iterations;
};

/// What was found for an earlier time point of the channel. Frames that are alike are treated alike, so that their
/// intensities can be compared.
struct Precedent {
    double offset = 0, background = 0, mean = 0;
    Index iterations = 0;  ///< Zero unless a search found them.
};

}  // namespace parfocal
