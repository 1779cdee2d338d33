#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/chunks/tiling.h"
#include "core/compute/backend.h"
#include "core/compute/device.h"

// Fits a job to the memory there is. docs/large-data.md explains the choices.
namespace parfocal {

enum class Chunking : std::uint8_t { Exact, Blend };

struct Offer {
    Device device;
    const Backend* backend = nullptr;
    std::uint64_t room = 0;  ///< For its buffers.
};

struct Demand {
    std::vector<Problem> problems;  ///< Of a whole volume of each channel, without grids.
    Chunking chunking = Chunking::Exact;
    Shape margin;           ///< If chunks are blended.
    double iterations = 1;  ///< Expected for a volume, all passes together.
    Index volumes = 1;
    /// What the process may hold, and how much of that is spoken for.
    std::uint64_t host_room = 0, host_reserve = 0;
    /// Further volumes that the host holds for each in work. With any, nothing goes into scratch files.
    int kept_volumes = 0;
};

struct Division {
    struct Share {
        std::size_t offer = 0;
        std::vector<Problem> problems;  ///< Of a chunk of each channel, on the device's grids.
        std::uint64_t bytes = 0;
    };

    Chunking chunking = Chunking::Exact;
    Tiling tiling;
    std::vector<Share> shares;  ///< Of the devices that have room for a chunk.
    bool on_disk = false;       ///< Volumes are kept in scratch files.
    Index in_flight = 1;        ///< Volumes that are read, solved or written at once.
    std::uint64_t host_bytes = 0, scratch_bytes = 0;
    /// Of the state from which a volume can be resumed; zero if it is whole.
    std::uint64_t checkpoint_bytes = 0;

    bool whole() const { return tiling.count() == 1; }
};

/// What the least demanding division would need.
struct Shortfall {
    std::optional<MemoryNeed> device;   ///< Of the first offer; nothing if it cannot transform even the smallest chunk.
    std::optional<std::uint64_t> host;  ///< Among those that fit a device.
};

/// The division with the least predicted time, or nothing. It depends on no measured speed, so that a job is divided
/// alike each time.
std::optional<Division> divide(const Demand& demand, const std::vector<Offer>& offers, Shortfall* shortfall = nullptr);

/// Seconds for an iteration per voxel of the grid, for a usual device of that kind.
double usual_pace(const Device& device);

/// With one pace for each offer.
double predicted_seconds(const Division& division, const Demand& demand, const std::vector<Offer>& offers,
                         const std::vector<double>& paces);

/// The problem, without a grid, of one chunk of `whole`.
Problem chunk_problem(Problem whole, const Shape& chunk, Chunking chunking);

}  // namespace parfocal
