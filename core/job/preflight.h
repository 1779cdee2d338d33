#pragma once

#include <vector>

#include "core/deconv/richardson_lucy.h"
#include "core/job/job.h"

namespace parfocal {

/// A job in the solver's terms.
struct CheckedJob {
    std::vector<Psf> psfs;  ///< One, or one for each channel.
    Parameters parameters;
    std::vector<Problem> problems;  ///< For each channel of the result.

    /// For a channel of the image.
    const Psf& psf(Index channel) const { return psfs.at(psfs.size() == 1 ? 0 : channel); }
};

/// Everything that can be checked before the image is read or a device is touched. Throws or warns.
CheckedJob preflight(const Job& job, const Monitor& monitor);

}  // namespace parfocal
