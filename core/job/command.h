#pragma once

#include <cstdint>
#include <string>

#include "core/job/job.h"

namespace parfocal {

enum class Shell : std::uint8_t { Posix, PowerShell };

/// The `parfocal deconvolve` command that does this job, taking the names of its sources as files. It states every
/// setting that changes the result, so that it still means the same if a default changes.
std::string command_for(const Job& job, Shell shell);

}  // namespace parfocal
