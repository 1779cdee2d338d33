// Lets optical values be given by name, such as "oil" or "DAPI".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parfocal {

/// Lists the names that a form offers for that setting, which for most is none.
std::vector<std::string> names_for(std::string_view setting);
/// Gives the number that a name stands for in that setting. It knows more dyes than are offered.
std::optional<double> value_named(std::string_view setting, std::string_view name);

}  // namespace parfocal
