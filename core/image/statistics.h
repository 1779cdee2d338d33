// Summarizes the values of a row or of a whole image by their range, their sum, a projection or a light smoothing.
#pragma once

#include <cmath>
#include <limits>
#include <span>

#include "core/base/monitor.h"
#include "core/base/shape.h"
#include "core/image/source.h"
#include "core/image/store.h"
#include "core/image/volume.h"

namespace parfocal {

/// Does what std::isfinite does, in a form that compilers vectorize.
inline bool is_finite(float value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

/// Sums over one row of voxels, at the speed of memory. Values that are not finite are left out.
struct RowSummary {
    float min = std::numeric_limits<float>::infinity();
    float max = -std::numeric_limits<float>::infinity();
    double sum = 0;
    Index finite = 0;
};

/// Values below `least` count as that.
RowSummary summarize(std::span<const float> row, float least = std::numeric_limits<float>::lowest());

/// The range and the sum cover the finite values. The others are only counted.
struct Statistics {
    double min = std::numeric_limits<double>::infinity();
    double max = -std::numeric_limits<double>::infinity();
    double sum = 0;
    Index finite = 0;
    Index not_finite = 0;

    void add(std::span<const float> values);
    void add(std::span<const double> values);
    void add(const Statistics& other);
};

Statistics statistics(const Volume& volume);
Statistics statistics(const Store& store, Sweeper& sweeper);
/// Tells whether the sum of a store without negative values reaches `least`, and stops reading once it does.
bool sum_reaches(const Store& store, double least, const Monitor& monitor);
Statistics statistics(const Source& source, const Monitor& monitor = {});

/// A display shows `low` as black and `high` as white.
struct DisplayRange {
    float low = 0, high = 1;

    bool operator==(const DisplayRange&) const = default;
    /// Maps a value to a level from 0 to 255. NaN is black.
    unsigned char grey(float value) const {
        const float level = (value - low) / (high - low);
        return level > 0 ? static_cast<unsigned char>(std::min(level, 1.0F) * 255) : 0;
    }
};

/// Finds the range that clips the share `clipped` of a sample of the voxels at each end. The range is never empty.
DisplayRange display_range(const Volume& volume, double clipped);

/// Returns the brightest values along `axis`, as a single plane whose columns are the last axis that remains.
Volume project_maximum(ConstView volume, int axis);

/// Tells structure from noise: filters with 1/4, 1/2, 1/4 along each axis, `passes` times, repeating the edge voxels.
Volume smoothed(Volume volume, int passes = 1);
/// Gives each voxel the highest value within `reach` along every axis.
Volume dilated(Volume volume, const Shape& reach);

}  // namespace parfocal
