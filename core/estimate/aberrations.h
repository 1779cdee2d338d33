// Fits a modelled PSF to the specimen: the PSF is taken under which a crop's held-out voxels are predicted best.
#pragma once

#include "core/estimate/psfs.h"
#include "core/estimate/resources.h"
#include "core/solve/richardson_lucy.h"

namespace parfocal {

/// The threads on which PSFs are tried side by side. Each holds the grid of a crop.
int fitting_threads(const Settings& settings);
/// About how many iterations of a crop a fit takes.
constexpr double kFitIterations = 750;

/// `psf` must have a model to fit. As many PSFs as there are `threads` are tried side by side.
/// Trial explains `shared_noise` and `stops`.
PsfParameters fit_to_specimen(const Measurement& data, const ChannelPsf& psf, const Parameters& parameters,
                              const Shape& shared_noise, Resources& resources, int threads, const Monitor& monitor,
                              const std::function<bool()>& stops);

}  // namespace parfocal
