#include "core/psf/fit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/base/workers.h"
#include "core/psf/focus.h"
#include "core/psf/microscope.h"

namespace parfocal {
namespace {

/// A departure from the stated optics must lower the score by this share. Without such a margin, dense specimens show
/// astigmatism that is not there.
constexpr double kMargin = 0.003;
constexpr double kWater = 1.33, kCells = 1.38;

enum Coordinate : std::uint8_t { kSectioning, kDepth, kAperture, kFirstMode, kCoordinates = kFirstMode + 4 };
/// A place in the search, counted in first steps. The stated optics lie at zero.
using Place = std::array<double, kCoordinates>;

/// Maps places to parameters.
class SearchSpace {
public:
    SearchSpace(const PsfParameters& stated, const Unknowns& unknowns) : stated_(stated), unknowns_(unknowns) {
        ranges_.fill(unknowns.modes ? std::pair{-4, 4} : std::pair{0, 0});
        ranges_[kSectioning] = unknowns.sectioning ? std::pair{-2, 3} : std::pair{0, 0};
        ranges_[kAperture] = {-5, 0};
        const double immersion = *stated.optics.immersion_index;
        // An unknown specimen stands for any cause of spherical aberration, so its index only has to differ enough.
        medium_ = !unknowns.sample_index                ? *stated.optics.sample_index
                  : std::abs(immersion - kCells) < 0.04 ? kWater
                                                        : kCells;
        opposite_ = immersion + (medium_ < immersion ? 0.05 : -0.05);
        const double steps = std::min(kDeepestUm / step_um(medium_), 10.0);
        if (fits_depth()) {
            ranges_[kDepth] = {unknowns.direction || (unknowns.sample_index && opposite_ >= 1) ? -steps : 0, steps};
        } else {
            ranges_[kDepth] = {unknowns.direction && steps > 0 && stated.optics.depth_um > 0 ? -1 : 0, 0};
        }
    }

    bool holds(int coordinate, double value) const {
        const bool between = coordinate == kDepth && !fits_depth() && value != std::round(value);
        return !between && value >= ranges_.at(coordinate).first && value <= ranges_.at(coordinate).second;
    }

    PsfParameters at(const Place& place) const {
        PsfParameters there = stated_;
        Optics& optics = there.optics;
        if (std::optional<double>& width =
                optics.modality == Modality::LightSheet ? optics.sheet_um : optics.pinhole_au)
            *width *= std::pow(1.6, place[kSectioning]);
        *optics.numerical_aperture *= 1 + 0.07 * place[kAperture];
        for (std::size_t mode = 0; mode < there.modes.size(); ++mode)
            there.modes.at(mode) = 0.05 * place.at(kFirstMode + mode);
        const bool negative = place[kDepth] < 0;
        if (negative && unknowns_.direction) there.downwards = true;
        if (place[kDepth] == 0 || !fits_depth()) return there;
        optics.sample_index = negative && !unknowns_.direction ? opposite_ : medium_;
        optics.depth_um = std::min(std::abs(place[kDepth]) * step_um(*optics.sample_index), kDeepestUm);
        return there;
    }

private:
    static constexpr double kDeepestUm = 300;

    bool fits_depth() const { return unknowns_.depth || unknowns_.sample_index; }

    /// The depth that adds a tenth of a wave.
    double step_um(double medium) const {
        Optics optics = stated_.optics;
        optics.sample_index = medium;
        return 0.1 / mismatch_waves_per_um(optics, *wavelength_um(optics));
    }

    PsfParameters stated_;
    Unknowns unknowns_;
    double medium_, opposite_;
    std::array<std::pair<double, double>, kCoordinates> ranges_;
};

class Search {
public:
    Search(const SearchSpace& space, int threads, const Monitor& monitor)
        : space_(space), monitor_(monitor), workers_(threads) {}

    const Place& best() const { return best_; }
    void score_by(PsfScore score) {
        score_ = std::move(score);
        scores_.clear();
    }

    /// Searches along each coordinate from the best place, all side by side, and then moves along all at once.
    void improve(const std::vector<int>& coordinates, double step) {
        for (std::set<Place> wanted; wanted = still_to_try(coordinates, step), !wanted.empty();) try_all(wanted);
        std::set<Place> moves;
        Place together = best_;
        for (const int coordinate : coordinates) {
            const std::map<double, double> line = line_through_best(coordinate);
            const auto least = lowest(line);
            const bool clear = least->second < (1 - kMargin) * line.at(0) &&
                               (coordinate == kSectioning || beats_its_mirror(line, least->first));
            together.at(coordinate) = clear ? vertex(line, least, coordinate) : step == 1 ? likely_side(line) : 0;
            if (clear) moves.insert(moved(coordinate, least->first));
        }
        try_all({together});
        const auto score_of = [&](const Place& place) { return scores_.at(place); };
        best_ =
            moves.empty() ? together : std::ranges::min(together, std::ranges::min(moves, {}, score_of), {}, score_of);
    }

private:
    using Line = std::map<double, double>;

    static Line::const_iterator lowest(const Line& line) {
        return std::ranges::min_element(line, {}, &Line::value_type::second);
    }

    /// An aberration blurs as much as its mirror image does. If both gain alike, it is only the blur that smooths the
    /// noise.
    static bool beats_its_mirror(const Line& line, double value) {
        double lead = -std::numeric_limits<double>::infinity();
        for (const auto& [place, score] : line) {
            if (place * value > 0 && line.contains(-place)) lead = std::max(lead, line.at(-place) - score);
        }
        return std::isinf(lead) || lead > 2 * kMargin * line.at(0);
    }

    /// A sparse specimen is predicted nearly as well under too sharp a PSF as under the true one. An aberration then
    /// shows in that its mirror image, which blurs as much, does far worse. The next pass drops it unless it has come
    /// to gain.
    static double likely_side(const Line& line) {
        if (!line.contains(-1) || !line.contains(1)) return 0;
        const auto [better, worse] = std::minmax(line.at(-1), line.at(1));
        const bool likely = better < (1 + 3 * kMargin) * line.at(0) && worse > better + 4 * kMargin * line.at(0);
        return !likely ? 0 : better == line.at(1) ? 0.75 : -0.75;
    }

    Place moved(int coordinate, double value) const {
        Place place = best_;
        place.at(coordinate) = value;
        return place;
    }

    Line line_through_best(int coordinate) const {
        Line line;
        for (const auto& [place, score] : scores_) {
            if (place == moved(coordinate, place.at(coordinate))) line[place.at(coordinate)] = score;
        }
        return line;
    }

    /// Each line needs its zero, and a step each way from its lowest point.
    std::set<Place> still_to_try(const std::vector<int>& coordinates, double step) const {
        std::set<Place> wanted;
        for (const int coordinate : coordinates) {
            const Line line = line_through_best(coordinate);
            const double from = line.empty() ? 0 : lowest(line)->first;
            // A strong mismatch or a wide pinhole hardly shows in the first step.
            const double reach = coordinate <= kDepth && from == 0 && step == 1 ? 2 : 1;
            for (const double value : {0.0, from - step, from + step, from - reach * step, from + reach * step}) {
                const auto next = line.lower_bound(value - step / 4);
                const bool tried = value == 0 ? line.contains(0) : next != line.end() && next->first < value + step / 4;
                if (!tried && space_.holds(coordinate, value)) wanted.insert(moved(coordinate, value));
            }
        }
        return wanted;
    }

    /// The lowest point of the parabola through the lowest score and its neighbours.
    double vertex(const Line& line, Line::const_iterator least, int coordinate) const {
        if (least == line.begin() || std::next(least) == line.end()) return least->first;
        const auto [left, right] = std::pair(*std::prev(least), *std::next(least));
        const double falling = (least->second - left.second) / (least->first - left.first);
        const double rising = (right.second - least->second) / (right.first - least->first);
        const double value =
            std::lerp(left.first + least->first, least->first + right.first, falling / (falling - rising)) / 2;
        return space_.holds(coordinate, value) ? value : least->first;
    }

    void try_all(const std::set<Place>& wanted) {
        std::vector<Place> places;
        std::ranges::copy_if(wanted, std::back_inserter(places),
                             [&](const Place& place) { return !scores_.contains(place); });
        std::mutex noting;
        workers_.run(std::ssize(places), [&](Index i, int) {
            const double score = score_(space_.at(places[i]));
            const std::scoped_lock lock(noting);
            scores_[places[i]] = score;
            monitor_.report({fmt::format("Fitting the PSF, try {}", ++tries_)});
        });
    }

    const SearchSpace& space_;
    PsfScore score_;
    Index tries_ = 0;
    const Monitor& monitor_;
    Workers workers_;
    std::map<Place, double> scores_;
    Place best_{};
};

}  // namespace

PsfParameters fit_parameters(const PsfParameters& stated, const Unknowns& unknowns, const PsfScoreNear& score_near,
                             int refinements, int threads, const Monitor& monitor) {
    const SearchSpace space(stated, unknowns);
    Search search(space, threads, monitor);
    search.score_by(score_near(stated));
    // The mismatch goes first, since a lower NA would make up for a part of it.
    const std::vector<int> round{kSectioning, kDepth},
        lens{kAperture, kFirstMode, kFirstMode + 1, kFirstMode + 2, kFirstMode + 3};
    for (int pass = 0; pass <= refinements; ++pass) {
        for (std::vector<int> coordinates : {round, lens}) {
            // The last pass tests what was found against the stated optics. An unknown pinhole or sheet has no stated
            // value.
            const auto is_settled = [&](int coordinate) {
                return coordinate == kSectioning || search.best().at(coordinate) == 0;
            };
            if (pass == refinements && pass > 0) std::erase_if(coordinates, is_settled);
            search.improve(coordinates, std::exp2(-pass));
            if (pass == 0 && coordinates == round && search.best() != Place{}) {
                search.score_by({});  // This comes first, so that two scores never hold memory at once.
                search.score_by(score_near(space.at(search.best())));
            }
        }
    }
    return space.at(search.best());
}

std::string fit_words(const PsfParameters& stated, const PsfParameters& fitted) {
    const Optics& optics = fitted.optics;
    std::vector<std::string> parts;
    if (optics.depth_um != stated.optics.depth_um || optics.sample_index != stated.optics.sample_index) {
        const double index = *optics.sample_index;
        parts.push_back(fmt::format("as if {:.{}f} µm deep in {}", *optics.depth_um, optics.depth_um < 3 ? 1 : 0,
                                    std::abs(index - kWater) < 0.01 ? "water"
                                    : index == kCells               ? "cells"
                                                                    : fmt::format("a medium of index {:.3g}", index)));
    }
    if (fitted.downwards != stated.downwards) parts.emplace_back("scanned down to the coverslip");
    if (optics.pinhole_au != stated.optics.pinhole_au)
        parts.push_back(fmt::format("a pinhole of {:.1f} AU", *optics.pinhole_au));
    if (optics.sheet_um != stated.optics.sheet_um)
        parts.push_back(fmt::format("a light sheet {:.1f} µm thick", *optics.sheet_um));
    if (optics.numerical_aperture != stated.optics.numerical_aperture)
        parts.push_back(fmt::format("an effective NA of {:.2f}", *optics.numerical_aperture));
    for (const auto& [name, first] : {std::pair{"astigmatism", 0}, {"coma", 2}}) {
        if (const double waves = std::hypot(fitted.modes.at(first), fitted.modes.at(first + 1)); waves >= 0.005)
            parts.push_back(fmt::format("{} of {:.2f} waves", name, waves));
    }
    return parts.empty() ? "no better fit than the stated optics" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace parfocal
