// Tells from a channel's name what its file does not state: the wavelengths of its dye, or that it is transmitted
// light.
#pragma once

#include <string_view>

#include "core/image/optics.h"

namespace parfocal {

/// Understands names such as "DAPI", "EGFP-T1", "Alexa Fluor 647", "Conf561" and "DIC". Stated wavelengths stay.
void complete_from_channel_name(Optics& optics, std::string_view name);

}  // namespace parfocal
