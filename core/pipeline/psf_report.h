// Tells the widths of PSFs and of beads, for the command line and for Python.
#pragma once

#include "core/pipeline/beads.h"
#include "core/record/json.h"

namespace parfocal {

struct MeasuredPsf {
    Zyx<double> centre;
    Zyx<std::optional<double>> fwhm_voxels;
    VoxelSize fwhm_um;
};

/// Measures each channel. What is `given` of the voxel size takes the place of the source's.
std::vector<MeasuredPsf> measure_psfs(const Source& source, const VoxelSize& given = {});
/// A length is unknown if the width or the voxel's size is.
VoxelSize widths_in_um(const Zyx<std::optional<double>>& widths, const VoxelSize& voxel_um);

/// Gives the keys of the first channel, and those of all as "channels".
Json widths_json(const std::vector<MeasuredPsf>& channels);
Json json_of(const BeadOutcome& outcome);

}  // namespace parfocal
