// Tells what must still be given before a PSF can be modelled for each channel of a job.
#pragma once

#include "core/settings/job.h"

namespace parfocal {

std::vector<const Setting*> missing_for_model(const Job& job);

/// Throws one error that asks for all of it, and names the channels that lack a wavelength.
void check_model_settings(const Job& job);

}  // namespace parfocal
