#include "core/image/rows.h"

#include <hwy/highway.h>

#include <algorithm>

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

}  // namespace parfocal
