#pragma once

#include <map>
#include <set>

#include "core/job/preflight.h"

namespace parfocal {

/// The devices of a job, and how it is divided among them.
struct Team {
    std::vector<std::shared_ptr<Station>> stations;
    std::vector<Offer> offers;  ///< Of each station.
    Demand demand;
    Division division;
    /// How many times longer exact chunks are expected to take than blended ones, where both would do.
    std::optional<double> exact_slowdown;

    /// Of the division's share with that number.
    Station& station(std::size_t share) const { return *stations.at(division.shares.at(share).offer); }
    std::vector<Record::DeviceUse> uses() const;
};

/// What earlier attempts at a job have shown.
struct Setbacks {
    std::set<std::string> lost;                 ///< By device id,
    std::map<std::string, std::uint64_t> room;  ///< likewise.
    std::optional<std::uint64_t> host_room;

    bool any() const { return !lost.empty() || !room.empty(); }
};

/// How much of a device's memory a job may take.
std::uint64_t usable_bytes(const Device& device, const Settings& settings);
/// And of the computer's.
std::uint64_t usable_host_bytes(const Settings& settings);
/// For each of reading, updating and writing: as many as there is memory for.
int host_threads(const Settings& settings);

Demand demand_of(const Job& job, const CheckedJob& checked);

/// The devices that the settings allow, that have room and that pass their self-test. Warns of those it passed over,
/// and throws with the memory that is needed if none has room.
Team choose_team(Machine& machine, const Settings& settings, Demand demand, const Monitor& monitor,
                 const Setbacks& setbacks = {});

}  // namespace parfocal
