// Works out the haze of a volume: the light that reaches each voxel from beyond the core of the PSF. The volume is
// restored on a coarse grid with the whole PSF, and that object is blurred by the haze alone. docs/methods.md says why
// that is enough. It runs in tiles of a fixed size, so that every device and memory gets the same haze.
#pragma once

#include <filesystem>

#include "core/estimate/resources.h"
#include "core/solve/richardson_lucy.h"

namespace parfocal {

struct HazeInput {
    /// This has the scale and the mean of the volume, and lies at `corner` in it. It may be a part of the volume.
    const Measurement& data;
    Point corner;
    Shape whole;
    std::function<Measurement(const Box&)> read_whole;
    const CoarsePsf& psf;
    Parameters parameters;
    std::filesystem::path scratch;  ///< Store explains this.
};

struct Haze {
    Reader field;           ///< Measurement::haze explains this.
    double mean = 0;        ///< This and the next are in the image's own units.
    double least_core = 0;  ///< The darkest regions have this much light besides the haze and the background.
    double overshoot = 0;   ///< The root mean square of the share by which the model lay above the data.
};

Haze estimate_haze(const HazeInput& input, Resources& resources, const Monitor& monitor);

/// The voxels of the largest grid that estimate_haze() holds, and the work of all its iterations in such voxels.
struct HazeCost {
    HazeCost(const Psf& psf, const Shape& image);

    Index grid = 0;
    double work = 0;
};

}  // namespace parfocal
