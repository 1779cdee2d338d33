#include "core/estimate/lean.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/workers.h"
#include "core/image/matching.h"

namespace parfocal {

std::array<Skew, 4> leans_like(const Skew& stated) {
    const Skew across{stated.degrees, stated.axis == kAxisX ? kAxisY : kAxisX};
    return {stated, stated.opposite(), across, across.opposite()};
}

Warning wrong_lean(const std::string& what, const Skew& stated, const Skew& seen) {
    return {"skew-contradicted",
            fmt::format("{} leans {} than a skew of {} says, so the result is likely distorted. It fits {} "
                        "(--skew-deg {:g} --skew-axis {}).",
                        what, seen.axis == stated.axis ? "the other way" : "along another axis", format_skew(stated),
                        format_skew(seen), seen.degrees, seen.axis == kAxisX ? 'x' : 'y')};
}

namespace {

// Every point is drawn out along the lens's axis, whatever the specimen. So two planes match better when they are moved
// the right way than when they are moved as far the other way.
std::optional<Skew> other_lean(const Job& job, const VolumeId& id) {
    constexpr Index kPairs = 16;
    constexpr double kClear = 0.08;
    const double pixels = job.shear().value().pixels;
    const Shape& whole = job.image->info().shape;
    const Index gap = std::llround(std::ceil(2 / std::max(std::abs(pixels), 0.1)));
    const Index moved = std::llround(static_cast<double>(gap) * pixels), margin = std::abs(moved);
    const Box window = box_around(middle(whole), {1, 320, 320}, whole);
    if (gap >= whole.z || margin == 0 || std::min(window.shape.y, window.shape.x) < 2 * margin + 8) return std::nullopt;

    Zyx<double> lead;
    double power = 0;
    const Index pairs = std::min(kPairs, whole.z - gap);
    std::mutex adding;
    Workers(std::min(Workers::available_cores(), 8)).run(pairs, [&](Index pair, int) {
        const auto details = [&](Index further) {
            Volume plane(window.shape);
            const Index z = (2 * pair + 1) * (whole.z - gap) / (2 * pairs) + further;
            job.image->read(id, {z, window.origin.y, window.origin.x}, plane.view());
            return details_of(plane, std::max<Index>(margin + 1, 4));
        };
        const Volume first = details(0), second = details(gap);
        const std::scoped_lock lock(adding);
        for (const Volume* plane : {&first, &second}) power += product_at(plane->view(), plane->view(), {}, margin) / 2;
        for (const int axis : {kAxisY, kAxisX}) {
            Point shift;
            shift[axis] = -moved;
            lead[axis] += product_at(first.view(), second.view(), shift, margin) -
                          product_at(first.view(), second.view(), Point{} - shift, margin);
        }
    });
    const Skew stated = job.skew().value();
    const auto support = [&](const Skew& skew) { return (skew.degrees == stated.degrees ? 1 : -1) * lead[skew.axis]; };
    const Skew best = std::ranges::max(leans_like(stated), {}, support);
    // Noise alone gives a lead of about this share.
    const double chance = 5 / std::sqrt(static_cast<double>(pairs * voxels(window.shape)));
    if (support(best) > (kClear + 3 * chance) * power + 3 * std::max(support(stated), 0.0)) return best;
    return std::nullopt;
}

}  // namespace

void check_lean(const Job& job, const Monitor& monitor) {
    const auto selection = job.selection();
    // Any one channel may hold nothing but noise.
    for (const Index channel : selection.channels) {
        monitor.check();
        if (job.passes_on(channel)) continue;
        if (const std::optional<Skew> seen = other_lean(job, {selection.times.front(), channel}))
            return monitor.warn(wrong_lean(job.image->info().name, job.skew().value(), *seen));
    }
}

}  // namespace parfocal
