#include "core/cpu/simd_taps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd_taps.cpp"
#include <hwy/foreach_target.h>
// After the line above, which includes this file again.
#include "core/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace parfocal::cpu::HWY_NAMESPACE {
namespace {

/// `Count` vectors from `x` on, each of `lanes` values.
template <int Count>
INLINE void sum_vectors(float* out, Index x, Index lanes, std::span<const Tap> taps, bool add) {
    real sums[Count];
    UNROLL
    for (int i = 0; i < Count; ++i) sums[i] = splat(0);
    for (const Tap& tap : taps) {
        const real weight = splat(tap.weight);
        UNROLL
        for (int i = 0; i < Count; ++i) sums[i] += weight * load_some(tap.row + x + i * kLanes, lanes);
    }
    UNROLL
    for (int i = 0; i < Count; ++i) {
        float* at = out + x + i * kLanes;
        store_some(add ? sums[i] + load_some(at, lanes) : sums[i], at, lanes);
    }
}

void sum_taps(std::span<float> out, std::span<const Tap> taps, bool add) {
    const Index size = std::ssize(out);
    Index x = 0;
    // Eight sums at once hide the latency of a multiply-add.
    for (; x + 8 * kLanes <= size; x += 8 * kLanes) sum_vectors<8>(out.data(), x, kLanes, taps, add);
    for (; x + 2 * kLanes <= size; x += 2 * kLanes) sum_vectors<2>(out.data(), x, kLanes, taps, add);
    for (; x < size; x += kLanes) sum_vectors<1>(out.data(), x, size - x, taps, add);
}

void keep_nearer(std::span<float> least, float* found, const float* distances, const float* marks, float further,
                 float limit) {
    for_vectors(least.size(), [=](Index x, Index n) HWY_ATTR {
        const real distance = load_some(distances + x, n) + splat(further), known = load_some(least.data() + x, n);
        const auto nearer = hn::And(hn::Lt(distance, known), hn::Le(distance, splat(limit)));
        store_some(hn::IfThenElse(nearer, distance, known), least.data() + x, n);
        store_some(hn::IfThenElse(nearer, load_some(marks + x, n), load_some(found + x, n)), found + x, n);
    });
}

}  // namespace
}  // namespace parfocal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace parfocal::cpu {

HWY_EXPORT(sum_taps);
HWY_EXPORT(keep_nearer);

void sum_taps(std::span<float> out, std::span<const Tap> taps, bool add) {
    HWY_DYNAMIC_DISPATCH(sum_taps)(out, taps, add);
}

void keep_nearer(std::span<float> least, float* found, const float* distances, const float* marks, float further,
                 float limit) {
    HWY_DYNAMIC_DISPATCH(keep_nearer)(least, found, distances, marks, further, limit);
}

}  // namespace parfocal::cpu
#endif
