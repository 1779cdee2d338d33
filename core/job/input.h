#pragma once

#include "core/compute/psf.h"
#include "core/deconv/measurement.h"
#include "core/job/corrections.h"
#include "core/job/job.h"

namespace parfocal {

/// A volume as the solver takes it, with each automatic setting worked out.
struct Input {
    Measurement data;
    Findings found;
    Index hot_pixels = 0;
    bool followed = false;  ///< Its precedent.
};

/// Reads volume `id` of the job's result into `store`, and warns of whatever in it will spoil that. `psf` is its
/// channel's. Where the store lies and how many `threads` work makes no difference to the outcome.
/// `corrections` are those of the job's steps, and null without any.
Input prepare_input(const Job& job, const VolumeId& id, const Psf& psf, const Store& store, int threads,
                    const Monitor& monitor, const std::optional<Precedent>& precedent, Corrections* corrections);

/// Where the automatic stop gives up.
Index most_iterations(Method method);
/// A count that suits a well-exposed image.
Index usual_iterations(Method method);

}  // namespace parfocal
