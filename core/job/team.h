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

/// The devices that the settings allow, that have room and that pass their self-test. Warns of those it passed over,
/// and throws with the memory that is needed if none has room.
Team choose_team(Machine& machine, const Settings& settings, Demand demand, const Monitor& monitor,
                 const Setbacks& setbacks = {});

}  // namespace parfocal
