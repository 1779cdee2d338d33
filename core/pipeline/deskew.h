// Brings the volumes of a skewed stack into the geometry of the result, on their way to the writer.
#pragma once

#include "core/settings/job.h"
#include "core/tiling/volume_task.h"

namespace parfocal {

/// Gives `scanned` itself if the job does not deskew. One that is not `in_memory` is slow to read in thin strips.
Reader as_result(const Job& job, Reader scanned, const VolumeTask& task, bool in_memory = false);

/// Counts the host's memory that this takes, beside the volumes.
std::uint64_t deskew_bytes(const Job& job);

}  // namespace parfocal
