// Makes a PSF from a stack of fluorescent beads.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/monitor.h"
#include "core/image/image_info.h"
#include "core/image/volume.h"

namespace parfocal {

struct Bead {
    enum class Verdict : std::uint8_t { Used, AtEdge, Saturated, Clump };

    Point place;
    Verdict verdict = Verdict::Used;
    Zyx<double> centre;  ///< This is the place to a fraction of a voxel.
    Zyx<std::optional<double>> fwhm_voxels;
};

/// Returns "used", "at the edge", "saturated" or "clump".
std::string verdict_name(Bead::Verdict verdict);

struct DistilOptions {
    std::string name;  ///< Messages call the stack by this name.
    VoxelSize voxel_um;
    double bead_um = 0;  ///< This is the beads' diameter. Zero leaves their size in the PSF.
    std::optional<double> saturation;
    std::vector<Bead> reference;  ///< These are the beads of the first channel, if this is another.
    /// With this, the stack is made upright first. The voxel size, the beads' places and the PSF are then upright too.
    std::optional<Shear> shear;
};

struct Distilled {
    Volume psf;  ///< It sums to 1, and lies by its shift from the voxel shape / 2.
    std::vector<Bead> beads;
    Zyx<double> shift;  ///< The beads appear so many voxels from where they do in the reference.
};

/// Finds the beads of a stack, aligns and averages the single, whole and unsaturated ones, and takes their size out.
Distilled distil_psf(Volume stack, const DistilOptions& options, const Monitor& monitor = {});

}  // namespace parfocal
