#pragma once

#include <vector>

#include "core/deconv/richardson_lucy.h"
#include "core/job/corrections.h"
#include "core/job/psfs.h"

namespace parfocal {

/// A job in the solver's terms.
struct CheckedJob {
    std::vector<ChannelPsf> psfs;              ///< For each channel of the result,
    std::vector<Problem> problems;             ///< likewise.
    Parameters parameters;                     ///< Without the background, which each volume has for itself.
    std::shared_ptr<Corrections> corrections;  ///< Null without any.
};

/// Everything that can be checked before the image is read or a device is touched. Throws or warns.
CheckedJob preflight(const Job& job, const Monitor& monitor);

}  // namespace parfocal
