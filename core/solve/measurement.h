// An image as the solver takes it: scaled, and with each voxel marked by what it says. A voxel is a measurement, a
// lower bound because it is saturated, or says nothing.
#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "core/compute/backend.h"
#include "core/image/store.h"

namespace parfocal {

/// While an image is prepared, these values mark the voxels that are no plain measurement. Any other such voxel is NaN.
constexpr float kSaturatedMark = std::numeric_limits<float>::infinity(), kPaddingMark = -kSaturatedMark;
/// This stands in the data for padding, which is not measured and stays empty in the result.
constexpr float kPadding = 2 * kUnmeasured;

/// Whether a voxel of the data is measured and not saturated.
constexpr bool is_plain(float value) { return value >= 0 && value < kLeastSaturated; }

/// It may be a part of an image. Copies share the voxels.
struct Measurement {
    /// The values are multiplied by `scale`. core/compute/backend.h says how the special voxels are stored.
    Store values;
    /// A power of two, so it costs no precision, that brings the mean near 1 and so far from the ends of float.
    double scale = 1;
    double mean = 0, peak = 0;  ///< These are of the measured and the saturated voxels, in the image's own units.
    Point brightest;
    Index unmeasured = 0, padding = 0, saturated = 0;  ///< The voxels that are not measured include the padding.

    /// Under a PSF of two scales, this reads the light that the haze gives each voxel of `values`, on their scale.
    Reader haze;
    double mean_haze = 0;  ///< It is in the image's own units.

    Box part;  ///< shape() and the readers give this box of `values`.

    const Shape& shape() const { return part.shape; }
    void read(const Point& origin, View out) const { values.read(part.origin + origin, out); }
    Measurement part_of(const Box& box) const;
    Reader reader() const;
    Reader haze_reader() const;
};

/// Works in place. `ceiling` gives the least that a saturated voxel of a plane can be, and without it such a voxel is
/// not measured. With a `mean`, that of a larger image stands in for the image's own.
Measurement measure(const Store& image, Sweeper& sweeper, const std::function<float(Index z)>& ceiling = {},
                    std::optional<double> mean = {});
Measurement measure(Volume image);

}  // namespace parfocal
