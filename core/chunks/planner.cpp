#include "core/chunks/planner.h"

#include <algorithm>
#include <limits>

#include "core/compute/hidden.h"

namespace parfocal {
namespace {

constexpr Index kMostChunks = Index{1} << 20;

std::uint64_t float_bytes(const Shape& shape) { return voxels(shape) * sizeof(float); }

Axis chunk_axis(Axis axis, Index length, Chunking chunking) {
    // An exact chunk is blurred from all that reaches it, however faintly.
    if (chunking == Chunking::Exact && (length < axis.image || axis.periodic)) {
        axis.before = axis.psf - 1 - axis.origin;
        axis.after = axis.origin;
    }
    axis.image = length;
    axis.periodic = false;
    return axis;
}

/// Tries every division of one demand.
class Search {
public:
    Search(const Demand& demand, const std::vector<Offer>& offers) : demand_(demand), offers_(offers) {
        for (const Offer& offer : offers) paces_.push_back(usual_pace(offer.device));
    }

    void try_whole() {
        Division division{demand_.chunking, {image(), image()}};
        for (std::size_t offer = 0; offer < offers_.size(); ++offer) {
            Division::Share share{offer};
            for (const Problem& problem : demand_.problems) {
                if (const auto fitted = offers_[offer].backend->fit(problem)) share.problems.push_back(*fitted);
            }
            if (share.problems.size() == demand_.problems.size()) admit(std::move(share), division);
        }
        consider(division);
    }

    void try_chunks() {
        const Zyx<std::vector<Cut>> cuts{cuts_along(kAxisZ), cuts_along(kAxisY), cuts_along(kAxisX)};
        // A second tray takes memory, and only a card with memory of its own has transfers to hide.
        const bool transfers =
            std::ranges::any_of(offers_, [](const Offer& offer) { return !offer.device.shares_host_memory; });
        for_each_point({std::ssize(cuts.z), std::ssize(cuts.y), std::ssize(cuts.x)}, [&](const Point& at) {
            for (int trays = 1; trays <= (transfers ? 2 : 1); ++trays)
                try_chunk({&cuts.z[at.z], &cuts.y[at.y], &cuts.x[at.x]}, trays);
        });
    }

    std::optional<Division> best;
    Shortfall shortfall;

private:
    /// One length of chunk along one axis.
    struct Cut {
        Index length;
        /// By offer and channel; zero where the backend has none.
        std::vector<std::vector<Index>> grids;
    };

    Shape image() const { return demand_.problems.front().shape(Space::Image); }
    bool blends() const { return demand_.chunking == Chunking::Blend; }

    std::vector<Cut> cuts_along(int axis) const {
        const Problem& first = demand_.problems.front();
        const Index whole = image()[axis];
        const Index margin = blends() ? demand_.margin[axis] : 0;
        // Below these, a chunk saves next to no memory and takes ever more time.
        Index shortest = blends() ? 5 * margin / 2 : 8;
        for (const Problem& problem : demand_.problems) shortest = std::max(shortest, problem.axes[axis].psf / 4);
        // Layers are placed by the depth of the whole image, and wrap with it.
        if (first.layers > 1 && first.periodic()) return {};
        if (first.layers > 1 && axis == kAxisZ) shortest = whole;

        std::vector<Cut> cuts;
        for (Index count = 1;; count += 1 + count / 6) {
            Index length = Tiling::length_for(whole, count, margin);
            if (count > 1 && length < shortest) return cuts;
            // A device has one place for the misfit of each run of voxels.
            if (first.judged && axis == kAxisX && !blends()) length = std::min(round_up(length, kHiddenRun), whole);
            if (cuts.empty() || length < cuts.back().length) cuts.push_back(cut(axis, length));
            // With a narrow margin, the length never falls below the shortest.
            if (count >= whole) return cuts;
        }
    }

    Cut cut(int axis, Index length) const {
        Cut made{length};
        for (const Offer& offer : offers_) {
            std::vector<Index>& grids = made.grids.emplace_back();
            for (const Problem& problem : demand_.problems) {
                Problem line;
                line.axes[axis] = chunk_axis(problem.axes[axis], length, demand_.chunking);
                const std::optional<Problem> fitted = offer.backend->fit(line);
                grids.push_back(fitted ? fitted->axes[axis].grid : 0);
            }
        }
        return made;
    }

    void try_chunk(const Zyx<const Cut*>& cuts, int trays) {
        const Shape chunk{cuts.z->length, cuts.y->length, cuts.x->length};
        Division division{demand_.chunking, {image(), chunk, blends() ? demand_.margin : Shape()}};
        if (division.whole() || division.tiling.count() > kMostChunks) return;
        for (std::size_t offer = 0; offer < offers_.size(); ++offer) {
            Division::Share share{offer};
            for (std::size_t c = 0; c < demand_.problems.size(); ++c) {
                Problem problem = chunk_problem(demand_.problems[c], chunk, demand_.chunking);
                for (int axis = 0; axis < 3; ++axis) problem.axes[axis].grid = cuts[axis]->grids[offer][c];
                problem.trays = offers_[offer].device.shares_host_memory ? 1 : trays;
                if (voxels(problem.grid()) > 0) share.problems.push_back(problem);
            }
            if (share.problems.size() == demand_.problems.size()) admit(std::move(share), division);
        }
        consider(division);
    }

    /// Adds the share to the division if its device has room.
    void admit(Division::Share share, Division& division) {
        const Offer& offer = offers_[share.offer];
        MemoryNeed most;
        for (const Problem& problem : share.problems) {
            if (!offer.backend->takes(problem.grid())) return;
            const MemoryNeed need = offer.backend->memory(problem);
            most = {std::max(most.total, need.total), std::max(most.largest, need.largest)};
        }
        if (share.offer == 0 && (!shortfall.device || most.total < shortfall.device->total)) shortfall.device = most;
        share.bytes = most.total;
        if (most.total <= offer.room && most.largest <= offer.device.max_allocation_bytes)
            division.shares.push_back(std::move(share));
    }

    /// Works out what the host holds, and says whether that fits.
    bool house(Division& division) {
        std::uint64_t object = 0;
        for (const Problem& problem : demand_.problems)
            object = std::max(object, float_bytes(problem.shape(Space::Object)));
        const Problem& problem = demand_.problems.front();
        const bool exact = !division.whole() && !blends();
        const int estimates = problem.accelerated ? 2 : 1;
        // Only one exact volume is solved at a time. It has weights and a correction besides its estimates.
        const std::uint64_t once = exact ? object * (2 + estimates + (problem.regularized ? 1 : 0)) : 0;
        const std::uint64_t each = float_bytes(image()) * ((division.whole() || exact ? 1 : 2) + demand_.kept_volumes);
        division.checkpoint_bytes = division.whole() ? 0 : exact ? object * estimates : float_bytes(image());

        std::uint64_t held = demand_.host_reserve;
        for (const Division::Share& share : division.shares)
            held += offers_[share.offer].device.shares_host_memory ? share.bytes : 0;
        const std::uint64_t least = held + (division.on_disk ? 0 : once + each);
        shortfall.host = std::min(shortfall.host.value_or(least), least);
        if (least > demand_.host_room) return false;
        // One for each device, one being read and one being written.
        const Index solved = division.whole() ? std::ssize(division.shares) : 1;
        division.in_flight = std::min(demand_.volumes, solved + (division.on_disk ? 1 : 2));
        if (!division.on_disk)
            division.in_flight =
                std::min(division.in_flight, static_cast<Index>(1 + (demand_.host_room - least) / each));
        const std::uint64_t volumes = once + each * division.in_flight;
        division.host_bytes = held + (division.on_disk ? 0 : volumes);
        division.scratch_bytes = division.on_disk ? volumes : 0;
        return true;
    }

    void consider(Division division) {
        // Devices that live on the host's memory may not all fit in it.
        for (bool fits = false; !fits && !division.shares.empty(); division.shares.pop_back()) {
            for (const bool on_disk : {false, true}) {
                division.on_disk = on_disk;
                if ((on_disk && demand_.kept_volumes > 0) || !house(division)) continue;
                fits = true;
                const double seconds = predicted_seconds(division, demand_, offers_, paces_);
                if (seconds < least_seconds_) std::tie(best, least_seconds_) = std::tie(division, seconds);
            }
        }
    }

    const Demand& demand_;
    const std::vector<Offer>& offers_;
    std::vector<double> paces_;
    double least_seconds_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Problem chunk_problem(Problem whole, const Shape& chunk, Chunking chunking) {
    for (int axis = 0; axis < 3; ++axis) whole.axes[axis] = chunk_axis(whole.axes[axis], chunk[axis], chunking);
    if (chunking == Chunking::Blend) return whole;
    return {.axes = whole.axes, .masked = true, .judged = whole.judged, .layers = whole.layers, .partial = true};
}

std::optional<Division> divide(const Demand& demand, const std::vector<Offer>& offers, Shortfall* shortfall) {
    Search search(demand, offers);
    search.try_whole();
    // Chunks cannot beat that.
    if (!search.best || offers.size() > 1) search.try_chunks();
    if (shortfall != nullptr) *shortfall = search.shortfall;
    return search.best;
}

}  // namespace parfocal
