#pragma once

#include <string>
#include <vector>

namespace parfocal {

/// Those that read and write files, as they were loaded: "libtiff 4.7.1".
std::vector<std::string> library_versions();

}  // namespace parfocal
