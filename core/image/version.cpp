#include "core/image/version.h"

namespace parfocal {

std::string version() { return PARFOCAL_VERSION; }

}  // namespace parfocal
