// Makes PSFs: from a stack of beads, or from a model that is fitted to a bead or a specimen.
#pragma once

#include <filesystem>

#include "core/image/image.h"
#include "core/io/output_file.h"
#include "core/pipeline/run.h"
#include "core/psf/distil.h"

namespace parfocal {

struct BeadJob {
    std::filesystem::path beads, output;
    double bead_um = 0;
    Settings settings;           ///< Only the voxel size, the series and the axes count.
    VoxelSize assumed_voxel_um;  ///< It serves where neither the file nor the settings give one.
};

struct BeadOutcome {
    std::vector<std::vector<Bead>> beads;  ///< There is a list for each channel.
    Volume overview;                       ///< The first channel's maximum projection.
    std::vector<Zyx<double>> shifts;       ///< Distilled::shift explains these.
    VoxelSize voxel_um;
    std::shared_ptr<Image> psfs;
};

/// Distils a PSF from each channel of a stack of beads. It does not use the job's files.
BeadOutcome distil_beads(const std::shared_ptr<const Source>& source, const BeadJob& job, const Monitor& monitor);
/// Does the same from the job's file of beads, and saves the PSFs as its output.
BeadOutcome distil_file(const BeadJob& job, OutputPolicy policy, const Monitor& monitor = {});

/// Fits a model for each channel: to the job's PSF if it has one, and otherwise to its first time point.
std::vector<PsfUsed> fit_psfs(Job job, Machine& machine, const Monitor& monitor = {});

/// Computes modelled PSFs as one image. Without a `shape`, they are as large as a stack like `image` needs.
std::shared_ptr<Image> fitted_image(const std::vector<PsfUsed>& psfs, const ImageInfo& image,
                                    const std::optional<Shape>& shape, const Monitor& monitor = {});

}  // namespace parfocal
