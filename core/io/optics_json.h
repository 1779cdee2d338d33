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
/// The least and the most that the value with that key may be, in a file or as a setting.
std::pair<double, double> optics_range(std::string_view key);

}  // namespace parfocal
