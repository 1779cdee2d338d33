#include "core/estimate/alignment.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "core/compute/fourier.h"
#include "core/image/matching.h"

namespace parfocal {
namespace {

/// Finds the shift, of up to `reach` each way, at which `moved` is most like the inner part of `fixed`.
class Match {
public:
    Match(const Volume& fixed, const Volume& moved) : fixed_(fixed), moved_(moved) {
        for (int axis = 0; axis < 3; ++axis)
            reach_[axis] = std::min<Index>(fixed.shape()[axis] / 4, axis == kAxisZ ? 6 : 20);
        inner_ = {reach_, fixed.shape() - reach_ - reach_};
        best_ = highest_product();
        // The plain product favours a shift that brings more light into the box, so the correlation has the last word.
        for (Point from{-1000}; from != best_;) {
            from = best_;
            for (const Point& next : neighbours(from)) best_ = correlation(next) > correlation(best_) ? next : best_;
        }
    }

    double likeness() { return correlation(best_); }

    Zyx<double> shift() {
        Zyx<double> found;
        for (int axis = 0; axis < 3; ++axis) {
            found[axis] = static_cast<double>(best_[axis]);
            if (std::abs(best_[axis]) >= reach_[axis]) continue;
            Point step;
            step[axis] = 1;
            const double before = correlation(best_ - step), after = correlation(best_ + step);
            if (const double bend = 2 * correlation(best_) - before - after; bend > 0)
                found[axis] += (after - before) / (2 * bend);
        }
        return found;
    }

private:
    std::vector<Point> neighbours(const Point& shift) const {
        std::vector<Point> all;
        for (int axis = 0; axis < 3; ++axis) {
            for (const Index way : {-1, 1}) {
                Point next = shift;
                next[axis] += way;
                if (std::abs(next[axis]) <= reach_[axis]) all.push_back(next);
            }
        }
        return all;
    }

    Point highest_product() const {
        const Shape grid = quick_grid(fixed_.shape());
        const Fourier inner(fixed_.view().crop(inner_.origin, inner_.shape), grid);
        Fourier products(moved_.view(), grid);
        std::ranges::transform(products.points, inner.points, products.points.begin(),
                               [](auto one, auto other) { return one * std::conj(other); });
        const Volume all = products.inverse(reach_ + reach_ + Shape{1, 1, 1}, {});
        return point_at(std::ranges::max_element(all.values()) - all.values().begin(), all.shape()) - reach_;
    }

    double correlation(const Point& shift) {
        const auto [known, added] = correlations_.try_emplace({shift.z, shift.y, shift.x});
        if (!added) return known->second;
        const ConstView one = fixed_.view().crop(inner_.origin, inner_.shape),
                        other = moved_.view().crop(inner_.origin + shift, inner_.shape);
        return known->second =
                   product_at(one, other, {}, 0) /
                   std::sqrt(std::max(product_at(one, one, {}, 0) * product_at(other, other, {}, 0), 1e-30));
    }

    const Volume &fixed_, &moved_;
    Shape reach_;
    Box inner_;
    Point best_;
    std::map<std::array<Index, 3>, double> correlations_;
};

}  // namespace

std::vector<Zyx<double>> measure_channel_shifts(const Source& image, Index time, const Box& box,
                                                const Monitor& monitor) {
    // Structures that merely lie near each other reach about this correlation, and would be pulled together.
    constexpr double kLeastLikeness = 0.5;
    const ImageInfo& info = image.info();
    const auto details = [&](Index channel) {
        monitor.report({"Comparing the channels", static_cast<double>(channel) / static_cast<double>(info.channels)});
        Volume part(box.shape);
        image.read({time, channel}, box.origin, part.view());
        return details_of(part, 6);
    };
    const Volume first = details(0);
    std::vector<Zyx<double>> shifts(info.channels);
    for (Index channel = 1; channel < info.channels; ++channel) {
        if (!info.optics.empty() && info.optics[channel].transmitted) continue;
        const Volume own = details(channel);
        Match match(first, own);
        if (match.likeness() < kLeastLikeness) {
            throw Error(
                Fault::File,
                fmt::format(
                    "Channels 1 and {} of {} do not show the same structures, so their shift cannot be measured.",
                    channel + 1, info.name),
                "Measure it in a stack of beads that glow in all channels.");
        }
        shifts[channel] = match.shift();
    }
    return shifts;
}

}  // namespace parfocal
