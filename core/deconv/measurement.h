#pragma once

#include "core/image/volume.h"

namespace parfocal {

/// An image as a workspace takes it.
struct Measurement {
    /// Times `scale`, negative values as zero, and kUnmeasured where there is no measurement.
    Volume values;
    /// A power of two, so it costs no precision, that brings the mean near 1 and so far from the ends of float.
    double scale = 1;
    double mean = 0;  ///< Of the measured voxels, in the image's own units.
    Point brightest;
    Index unmeasured = 0;
};

/// A voxel is unmeasured if it is not finite, or is zero in `mask`, which may be null.
Measurement measure(Volume image, const Volume* mask = nullptr);

}  // namespace parfocal
