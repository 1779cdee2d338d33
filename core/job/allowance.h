#pragma once

#include "core/compute/device.h"
#include "core/job/settings.h"

// What a job may take of the computer.
namespace parfocal {

constexpr std::uint64_t kMebibyte = 1 << 20;

/// How much of a device's memory a job may take.
std::uint64_t usable_bytes(const Device& device, const Settings& settings);
/// And of the computer's.
std::uint64_t usable_host_bytes(const Settings& settings);
/// For each of reading, updating and writing: as many as there is memory for.
int host_threads(const Settings& settings);

}  // namespace parfocal
