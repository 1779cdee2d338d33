#pragma once

#include "core/compute/psf.h"
#include "core/deconv/measurement.h"
#include "core/filters/camera.h"
#include "core/job/job.h"

namespace parfocal {

/// A volume as the solver takes it, with each automatic setting worked out.
struct Input {
    Measurement data;
    Camera camera;
    double offset = 0, background = 0;
    std::optional<double> saturation;
    Index hot_pixels = 0;
    /// The count of the settings, or the one that stands in where the noise does not allow an automatic stop.
    std::optional<Index> iterations;
    bool followed = false;  ///< Its precedent.
};

/// What was found for an earlier time point of the channel. Frames that are alike are treated alike, so that their
/// intensities can be compared.
struct Precedent {
    double offset = 0, background = 0, mean = 0;
    Index iterations = 0;  ///< Zero unless a search found them.
};

/// Reads volume `id` of the job's result, and warns of whatever in it will spoil that. `psf` is its channel's.
Input prepare_input(const Job& job, const VolumeId& id, const Psf& psf, const Monitor& monitor,
                    const std::optional<Precedent>& precedent = {});

/// Where the automatic stop gives up.
Index most_iterations(Method method);
/// A count that suits a well-exposed image.
Index usual_iterations(Method method);

}  // namespace parfocal
