#pragma once

#include <nlohmann/json.hpp>

#include "core/image/optics.h"

namespace parfocal {

/// With null for what is not known.
nlohmann::ordered_json json_of(const Optics& optics);
/// Leaves out what is missing or makes no sense.
Optics optics_from(const nlohmann::json& json);

/// Without the values that no microscope has.
Optics plausible(Optics optics);

}  // namespace parfocal
