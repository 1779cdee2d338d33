// Fits a job to the memory there is: whole on each device, or cut into chunks. docs/engine.md explains the choices.
#pragma once

#include "core/compute/backend.h"
#include "core/settings/settings.h"
#include "core/tiling/tiling.h"

namespace parfocal {

/// All that a job needs room and time for.
struct Workload {
    std::vector<Problem> problems;  ///< There is one for a whole volume of each channel, still without a grid.
    Chunking chunking = Chunking::Exact;
    Shape margin;           ///< Blended chunks reach this far past their seams.
    double iterations = 1;  ///< How many are expected for a volume, all passes together.
    Index volumes = 1;
    /// What the process may hold, and how much of that is spoken for.
    std::uint64_t host_room = 0, host_reserve = 0;
    /// How many further volumes the host holds for each that is in work. With any, nothing goes into scratch files.
    int kept_volumes = 0;
    /// The voxels of the grid times the iterations that are spent on trials.
    double trial_work = 0;
};

/// How a job is cut, and where its pieces lie.
struct Layout {
    Tiling tiling;
    std::vector<DeviceUse> devices;  ///< These have room for a chunk.
    /// For each of them, the problem of a chunk of each channel, on that device's grid.
    std::vector<std::vector<Problem>> problems;
    bool on_disk = false;  ///< Volumes are kept in scratch files.
    Index in_flight = 1;   ///< How many volumes are read, solved or written at once.
    std::uint64_t host_bytes = 0, scratch_bytes = 0;
    std::uint64_t checkpoint_bytes = 0;  ///< A volume in chunks can be resumed from a state of this size.
    double usual_seconds = 0;            ///< The time that is predicted for usual devices of these kinds.
    /// How many times longer exact chunks are expected to take than blended ones, where both would do.
    std::optional<double> exact_slowdown;

    bool whole() const { return tiling.count() == 1; }
    bool exact() const { return !whole() && !tiling.blended(); }
};

/// Past this, exact chunks are so much slower that blended ones are taken, or the user is told of them.
constexpr double kNotableSlowdown = 1.5;

using BackendOf = std::function<Backend&(const DeviceUse&)>;

/// Gives the layout with the least predicted time, in exact chunks where blended ones are not possible. It depends on
/// no measured speed, so that a job is cut alike each time. If none fits, it throws a DeviceFailure that says what
/// memory would do, in terms of `settings`.
Layout lay_out(const Workload& workload, const std::vector<DeviceUse>& devices, const BackendOf& backend_of,
               const Settings& settings);

/// The seconds for an iteration per voxel of the grid that a usual device of that kind takes.
double usual_pace(const Device& device);
/// `paces` has such a figure for each device of the layout.
double predicted_seconds(const Layout& layout, const Workload& workload, const std::vector<double>& paces);

/// Whether exact chunks hold the estimate in an array of its own. Otherwise it is the guess.
inline bool keeps_estimate(const Problem& whole) { return whole.accelerated() || whole.prior == kRoughness; }

/// The problem of one chunk of `whole`, still without a grid.
Problem chunk_problem(Problem whole, const Shape& chunk, Chunking chunking);

}  // namespace parfocal
