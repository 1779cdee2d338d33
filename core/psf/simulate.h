#pragma once

#include <cstdint>

#include "core/image/image_info.h"
#include "core/image/monitor.h"
#include "core/image/volume.h"

namespace parfocal {

struct SimulationOptions {
    Shape shape{40, 192, 192};
    double peak_photons = 2000;  ///< Expected in the brightest voxel.
    std::uint32_t seed = 1;
};

/// A widefield acquisition whose object is known.
struct Simulation {
    Volume image;  ///< Photons, with shot noise.
    Volume psf;
    Volume truth;  ///< The object within the field of view, in the same units.
    VoxelSize voxel_um;
};

/// Filaments, hollow vesicles and puncta that run on past the field of view.
Simulation simulate(const SimulationOptions& options = {}, const Monitor& monitor = {});

}  // namespace parfocal
