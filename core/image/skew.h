// Describes a stack that was scanned at an angle to the lens's axis, as lattice and oblique-plane microscopes do.
#pragma once

#include <cstdint>

#include "core/base/shape.h"

namespace parfocal {

/// Plane z lies z * step * cos(angle) further along the axis, and z * step * sin(angle) deeper.
struct Skew {
    double degrees = 90;
    int axis = kAxisX;

    /// Gives the skew whose planes move the other way along the axis.
    Skew opposite() const { return {(degrees < 0 ? -180 : 180) - degrees, axis}; }
    bool operator==(const Skew&) const = default;
};

/// The same in voxels: each plane lies so many pixels further along the axis than the one before.
struct Shear {
    double pixels = 0;
    int axis = kAxisX;
    bool flipped = false;  ///< The first plane is the deepest.

    bool operator==(const Shear&) const = default;
};

/// Deskewed is as the lens sees the specimen. Coverslip is that, turned so that the scan runs within a plane.
enum class ResultGeometry : std::uint8_t { Deskewed, Coverslip, Skewed };

}  // namespace parfocal
