#pragma once

#include <cstdint>
#include <string>

namespace parfocal {

/// The computer's memory, or this process's share of it in a container or a cluster job.
std::uint64_t host_memory_bytes();

/// Refuses `task` ("Holding cell.tif") if `bytes` cannot fit. Systems that overcommit would grant the memory and
/// later kill the process without a word.
void require_host_memory(std::uint64_t bytes, const std::string& task);

}  // namespace parfocal
