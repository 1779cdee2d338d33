// Gives each channel of a job its PSF: read from a file and made ready, or modelled from the optics.
#pragma once

#include <string>
#include <vector>

#include "core/psf/fit.h"
#include "core/psf/model.h"
#include "core/settings/job.h"

namespace parfocal {

/// The file's optics for a channel, with what the settings give in their place, and with what follows from them: the
/// kind of microscope, and a spinning disk's pinhole.
Optics optics_of(const ImageInfo& image, const Settings& settings, Index channel);

/// Takes a size that lacks nothing that a model needs. A single plane may have no step along Z.
Zyx<double> voxel_for_model(const VoxelSize& size);

/// What a record says of a PSF.
struct PsfUsed {
    std::string file;                     ///< It is empty for a model.
    std::vector<std::string> steps;       ///< These say how it was made ready.
    std::optional<PsfParameters> stated;  ///< Only a model has these.
    std::optional<PsfParameters> fitted;
    Zyx<double> shift;  ///< The result is aligned by so many voxels.
    Index layers = 1;
    std::string unit = "the PSF sums to 1";  ///< This says what a value of the result stands for.
    Shape shape;
    Zyx<std::optional<double>> fwhm_voxels;  ///< These are the widths before any shear.
};

struct ChannelPsf {
    /// Gives the same, with the model made for these parameters.
    ChannelPsf fitted(const PsfParameters& parameters, const Monitor& monitor) const;

    Psf psf;
    PsfUsed used;
    std::optional<Shear> shear;  ///< It takes the upright PSF to the grid of a skewed image.
    std::optional<PsfModel> model;
    std::optional<Unknowns> unknowns;  ///< They are set if the model is still to be fitted to the specimen.
};

/// The PSFs of a batch's last job, and what they were made for.
struct PsfCache {
    std::string key;
    std::vector<ChannelPsf> psfs;
    std::vector<Warning> warnings;
};

/// Gives one for each channel of the result, and warns of what is amiss with them.
std::vector<ChannelPsf> make_psfs(const Job& job, const Monitor& monitor);

/// Models one of that shape for each wavelength in the settings, centred in the middle.
std::vector<Volume> model_psfs(const Settings& settings, const Shape& shape, const Monitor& monitor);

}  // namespace parfocal
