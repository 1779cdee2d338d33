#include "core/image/rows.h"

#include <hwy/highway.h>

namespace parfocal {

namespace hn = hwy::HWY_NAMESPACE;

// With the instructions that every processor of the build's kind has, so that the sums are the same on all.
HWY_ATTR RowSummary summarize(std::span<const float> row, float least) {
    const hn::CappedTag<float, 4> floats;
    const hn::CappedTag<double, 2> doubles;
    const std::size_t lanes = hn::Lanes(floats);
    RowSummary found;
    auto min = hn::Set(floats, found.min);
    auto max = hn::Set(floats, found.max);
    auto low_sums = hn::Zero(doubles);
    auto high_sums = hn::Zero(doubles);
    const auto missing = hn::NaN(floats);
    for (std::size_t x = 0; x < row.size(); x += lanes) {
        const auto raw = x + lanes <= row.size() ? hn::LoadU(floats, &row[x])
                                                 : hn::LoadNOr(missing, floats, &row[x], row.size() - x);
        const auto finite = hn::IsFinite(raw);
        const auto value = hn::Max(raw, hn::Set(floats, least));
        min = hn::Min(min, hn::IfThenElse(finite, value, min));
        max = hn::Max(max, hn::IfThenElse(finite, value, max));
        low_sums = hn::Add(low_sums, hn::PromoteLowerTo(doubles, hn::IfThenElseZero(finite, value)));
        high_sums = hn::Add(high_sums, hn::PromoteUpperTo(doubles, hn::IfThenElseZero(finite, value)));
        found.finite += static_cast<Index>(hn::CountTrue(floats, finite));
    }
    return {hn::ReduceMin(floats, min), hn::ReduceMax(floats, max),
            hn::ReduceSum(doubles, hn::Add(low_sums, high_sums)), found.finite};
}

}  // namespace parfocal
