// Chooses the smoothing and the count of iterations for a volume, by what predicts held-out voxels best in a trial.
// docs/methods.md gives the method.
#pragma once

#include "core/estimate/estimates.h"
#include "core/estimate/resources.h"
#include "core/settings/settings.h"
#include "core/solve/richardson_lucy.h"

namespace parfocal {

/// The count at which a search gives up.
Index most_iterations(Method method);
/// A count that suits a well-exposed image.
Index usual_iterations(Method method);

/// What the choice for one volume depends on.
struct TrialInput {
    const Measurement& data;
    const Psf& psf;
    bool modelled_psf;
    std::optional<double> gain;
    Shape shared_noise;                ///< Camera::shared explains this.
    Parameters parameters;             ///< Their glow is only offered. The trial may do without it.
    Settings settings;                 ///< These are the channel's own.
    std::optional<Estimates> earlier;  ///< These are of the time point before.
    Smoothing* tried = nullptr;  ///< If it is set, it keeps what the search for a weight has found, for the next call.
};

/// Runs a trial only if the settings leave something to it. It ends early, with the best so far, once `stops` says so.
Smoothing choose_smoothing(const TrialInput& input, Resources& resources, const Monitor& monitor,
                           const std::function<bool()>& stops);

}  // namespace parfocal
