#include "core/image/statistics.h"

#include <hwy/highway.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace parfocal {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// With the instructions that every processor of the build's kind has, so that the sums are the same on all.
using Floats = hn::CappedTag<float, 4>;
using Doubles = hn::CappedTag<double, 2>;

/// Of as many values as fill whole vectors, which must all be finite; false if they are not.
HWY_ATTR bool summarize_finite(std::span<const float> row, float least, RowSummary& found) {
    const Floats floats;
    const Doubles doubles;
    const std::size_t lanes = hn::Lanes(floats), count = row.size() / lanes * lanes;
    const auto floor = hn::Set(floats, least);
    auto min = hn::Set(floats, found.min), max = hn::Set(floats, found.max), flaws = hn::Zero(floats);
    auto low_sums = hn::Zero(doubles), high_sums = hn::Zero(doubles);
    for (std::size_t x = 0; x < count; x += lanes) {
        const auto raw = hn::LoadU(floats, &row[x]);
        flaws = hn::Or(flaws, hn::Sub(raw, raw));  // Zero, or else NaN.
        const auto value = hn::Max(raw, floor);
        min = hn::Min(min, value);
        max = hn::Max(max, value);
        low_sums = hn::Add(low_sums, hn::PromoteLowerTo(doubles, value));
        high_sums = hn::Add(high_sums, hn::PromoteUpperTo(doubles, value));
    }
    if (!hn::AllFalse(floats, hn::IsNaN(flaws))) return false;
    found = {hn::ReduceMin(floats, min), hn::ReduceMax(floats, max),
             hn::ReduceSum(doubles, hn::Add(low_sums, high_sums)), static_cast<Index>(count)};
    return true;
}

}  // namespace

RowSummary summarize(std::span<const float> row, float least) {
    RowSummary found;
    for (const float raw : summarize_finite(row, least, found) ? row.subspan(found.finite) : row) {
        if (!is_finite(raw)) continue;
        const float value = std::max(raw, least);
        found = {std::min(found.min, value), std::max(found.max, value), found.sum + value, found.finite + 1};
    }
    return found;
}

void Statistics::add(std::span<const float> values) {
    const RowSummary found = summarize(values);
    add({found.min, found.max, found.sum, found.finite, std::ssize(values) - found.finite});
}

void Statistics::add(std::span<const double> values) {
    Statistics part;  // These are summed apart, so that a large total does not swallow small values.
    for (const double value : values)
        part.add(std::isfinite(value) ? Statistics{value, value, value, 1} : Statistics{.not_finite = 1});
    add(part);
}

Statistics statistics(const Volume& volume) {
    Statistics total;
    total.add(volume.values());
    return total;
}

void Statistics::add(const Statistics& other) {
    *this = {std::min(min, other.min), std::max(max, other.max), sum + other.sum, finite + other.finite,
             not_finite + other.not_finite};
}

Statistics statistics(const Store& store, Sweeper& sweeper) {
    const auto of_band = [](const Band& band) {
        Statistics found;
        band.for_each_row([&](const Point&, std::span<const float> row) { found.add(row); });
        return found;
    };
    Statistics total;
    for (const Statistics& part : sweeper.gather(store, 0, of_band)) total.add(part);
    return total;
}

bool sum_reaches(const Store& store, double least, const Monitor& monitor) {
    const Blocks bands = Blocks::bands(store.shape());
    Spare spare;
    double sum = 0;
    for (Index i = 0; i < bands.count() && sum < least; ++i) {
        monitor.check();
        const View band = store.open(bands[i], spare);
        for_each_row(band.shape, [&](Index z, Index y) { sum += summarize(band.span(z, y)).sum; });
    }
    return sum >= least;
}

Statistics statistics(const Source& source, const Monitor& monitor) {
    const Blocks pieces = source.pieces();
    std::vector<double> values;
    Statistics total;
    for (Index i = 0; i < source.info().volumes() * pieces.count(); ++i) {
        monitor.check();
        const Box box = pieces[i % pieces.count()];
        values.resize(voxels(box.shape));
        source.read(source.info().volume(i / pieces.count()), box.origin,
                    BasicView<double>::dense(values.data(), box.shape));
        total.add(values);
    }
    return total;
}

DisplayRange display_range(const Volume& volume, double clipped) {
    const std::span<const float> values = volume.values();
    // An odd step does not lock on to the rows of a camera frame.
    const std::size_t step = (values.size() >> 20) | 1;
    std::vector<float> sample;
    for (std::size_t i = 0; i < values.size(); i += step) {
        if (std::isfinite(values[i])) sample.push_back(values[i]);
    }
    if (sample.empty()) return {};
    const auto quantile = [&](double share) {
        const auto nth = sample.begin() + std::lround(share * static_cast<double>(sample.size() - 1));
        std::ranges::nth_element(sample, nth);
        return *nth;
    };
    DisplayRange range{quantile(clipped), quantile(1 - clipped)};
    // A few beads in the dark are all within the clipped share.
    if (range.high <= range.low) range.high = static_cast<float>(statistics(volume).max);
    if (range.high <= range.low) range.high = range.low + std::max(1.0F, std::abs(range.low));
    return range;
}

Volume project_maximum(ConstView volume, int axis) {
    const int down = axis == kAxisZ ? kAxisY : kAxisZ;
    const int across = axis == kAxisX ? kAxisY : kAxisX;
    Volume plane({1, volume.shape[down], volume.shape[across]}, -std::numeric_limits<float>::infinity());
    for_each_point(volume.shape, [&](const Point& at) {
        float& brightest = plane[{0, at[down], at[across]}];
        brightest = std::max(brightest, volume[at]);
    });
    return plane;
}

namespace {

/// Replaces each voxel by what `mix` makes of the one before it, itself and the next, `passes` times along each axis.
template <class Mix>
Volume mixed(Volume volume, const Shape& passes, const Mix& mix) {
    const Shape shape = volume.shape();
    Volume next(shape);
    for (int axis = 0; axis < 3; ++axis) {
        const Index step = Point{shape.y * shape.x, shape.x, 1}[axis], length = step * shape[axis];
        for (Index pass = 0; pass < passes[axis] && shape[axis] > 1; ++pass, std::swap(volume, next)) {
            for (Index first = 0; first < voxels(shape); first += length) {
                const float* from = &volume.values()[first];
                float* to = &next.values()[first];
                for (Index i = 0; i < step; ++i) to[i] = mix(from[i], from[i], from[i + step]);
                for (Index i = step; i < length - step; ++i) to[i] = mix(from[i - step], from[i], from[i + step]);
                for (Index i = length - step; i < length; ++i) to[i] = mix(from[i - step], from[i], from[i]);
            }
        }
    }
    return volume;
}

}  // namespace

Volume smoothed(Volume volume, int passes) {
    return mixed(std::move(volume), {passes, passes, passes},
                 [](float before, float here, float after) { return 0.5F * here + 0.25F * (before + after); });
}

Volume dilated(Volume volume, const Shape& reach) {
    return mixed(std::move(volume), reach,
                 [](float before, float here, float after) { return std::max({before, here, after}); });
}

}  // namespace parfocal
