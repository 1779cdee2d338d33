// Holds a point spread function that is ready to use.
#pragma once

#include <optional>
#include <vector>

#include "core/image/volume.h"

namespace parfocal {

/// A wide PSF on a coarse grid, on which its haze is worked out. Both arrays are centred on the voxel shape / 2.
struct CoarsePsf {
    Shape binning;  ///< A coarse voxel covers so many voxels of the image.
    Volume whole;   ///< It sums to 1.
    Volume haze;    ///< This is the part of the whole that the core leaves out.
};

struct Psf {
    Volume values;  ///< They sum to 1. If there is a coarse PSF, they are only the core.
    Point origin;   ///< The PSF has its peak on this voxel.
    /// If the blur changes with depth, these are the PSFs at even steps from the image's first plane to its last, and
    /// each plane of the object is shared out linearly between them. `values` is then their mean.
    std::vector<Volume> layers;
    /// This back-projects in place of the PSF, mirrored as the PSF would be. It is empty for plain Richardson-Lucy.
    Volume back_projector;
    std::optional<CoarsePsf> coarse;
    /// The estimate counts the light that `values` pass. This factor brings it to the unit of the result.
    double brightness = 1;
    Point shift;  ///< The peak appears this far from the point that causes it.

    /// Within a plane, the PSF passes next to nothing above this frequency, in cycles a pixel.
    std::optional<double> passband;

    /// The voxel that lies where the point itself does.
    Point source() const { return box_around(origin - shift, {1, 1, 1}, values.shape()).origin; }
};

}  // namespace parfocal
