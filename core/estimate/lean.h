// Checks the stated skew against the way in which the image's detail moves from one plane to the next.
#pragma once

#include <array>

#include "core/settings/job.h"

namespace parfocal {

/// Lists the stated skew, and those that are mistaken for it: the other way, and both ways along the other axis.
std::array<Skew, 4> leans_like(const Skew& stated);

/// `what` names the image or the PSF that leans as `seen`.
Warning wrong_lean(const std::string& what, const Skew& stated, const Skew& seen);

/// Warns if the image clearly leans otherwise than the job says. The job must be skewed.
void check_lean(const Job& job, const Monitor& monitor);

}  // namespace parfocal
