#pragma once

#include <string>

namespace parfocal {

std::string version();

}  // namespace parfocal
