#include "core/cpu/simd_steps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd_steps.cpp"
#include <hwy/foreach_target.h>

#include "core/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace parfocal::cpu::HWY_NAMESPACE {
namespace {

/// Calls `body(x, lanes)` for each vector of a row. Only the last call has a count that is not a constant.
template <class Body>
INLINE void for_vectors(std::size_t size, const Body& body) {
    const auto count = static_cast<Index>(size);
    Index x = 0;
    for (; x + kLanes <= count; x += kLanes) body(x, kLanes);
    if (x < count) body(x, count - x);
}

void weigh_row(std::span<const float> row, float* weight) {
    for_vectors(row.size(), [=](Index x, Index n) HWY_ATTR {
        store_some(weight_of(load_some(row.data() + x, n), splat(kLeastSeen)), weight + x, n);
    });
}

void ratio_row(std::span<float> row, const float* data, float background, float floor) {
    for_vectors(row.size(), [=](Index x, Index n) HWY_ATTR {
        const real excess =
            excess_of(load_some(data + x, n), load_some(row.data() + x, n), splat(background), splat(floor));
        store_some(excess, row.data() + x, n);
    });
}

template <bool Accelerated, bool Regularized>
void update_as(std::span<float> row, ObjectRows object, UpdateStep step) {
    for_vectors(row.size(), [=](Index x, Index n) HWY_ATTR {
        const real last = Accelerated || !Regularized ? load_some(object.estimate + x, n) : splat(0);
        const real guess = Regularized   ? load_some(object.damped + x, n)
                           : Accelerated ? extrapolate(last, load_some(object.other + x, n), splat(step.momentum))
                                         : last;
        const real weight = load_some(object.weight + x, n);
        const real factor = factor_of(weight, load_some(row.data() + x, n));
        const real next = updated(guess, weight, step.bounded ? bounded(factor) : factor);
        const real next_guess = Accelerated ? extrapolate(next, last, splat(step.next_momentum)) : next;
        if constexpr (Regularized) {
            if constexpr (Accelerated) store_some(next, object.estimate + x, n);
            store_some(mark_unseen(next_guess, weight), object.other + x, n);
        } else {
            store_some(next, (Accelerated ? object.other : object.estimate) + x, n);
        }
        store_some(next_guess, row.data() + x, n);
    });
}

void update_row(std::span<float> row, const ObjectRows& object, const UpdateStep& step) {
    const auto update = object.damped != nullptr
                            ? (object.accelerated ? update_as<true, true> : update_as<false, true>)
                            : (object.accelerated ? update_as<true, false> : update_as<false, false>);
    update(row, object, step);
}

void damp_row(std::span<float> out, const Neighbours& guess, const UpdateStep& step) {
    for_vectors(out.size(), [=](Index x, Index n) HWY_ATTR {
        const auto at = [&](int dz, int dy, int dx) HWY_ATTR { return load_some(guess[1 + dz][1 + dy] + x + dx, n); };
        const Triple spacing{splat(step.inverse_spacing.z), splat(step.inverse_spacing.y),
                             splat(step.inverse_spacing.x)};
        const real here = at(0, 0, 0);
        const Triple own = direction(here, at(1, 0, 0), at(0, 1, 0), at(0, 0, 1), spacing);
        const Triple behind{direction(at(-1, 0, 0), here, at(-1, 1, 0), at(-1, 0, 1), spacing).z,
                            direction(at(0, -1, 0), at(1, -1, 0), here, at(0, -1, 1), spacing).y,
                            direction(at(0, 0, -1), at(1, 0, -1), at(0, 1, -1), here, spacing).x};
        store_some(damped(here, own, behind, spacing, splat(step.tv)), out.data() + x, n);
    });
}

}  // namespace
}  // namespace parfocal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace parfocal::cpu {

HWY_EXPORT(weigh_row);
HWY_EXPORT(ratio_row);
HWY_EXPORT(update_row);
HWY_EXPORT(damp_row);

void weigh_row(std::span<const float> row, float* weight) { HWY_DYNAMIC_DISPATCH(weigh_row)(row, weight); }

void ratio_row(std::span<float> row, const float* data, float background, float floor) {
    HWY_DYNAMIC_DISPATCH(ratio_row)(row, data, background, floor);
}

void update_row(std::span<float> row, const ObjectRows& object, const UpdateStep& step) {
    HWY_DYNAMIC_DISPATCH(update_row)(row, object, step);
}

void damp_row(std::span<float> damped, const Neighbours& guess, const UpdateStep& step) {
    HWY_DYNAMIC_DISPATCH(damp_row)(damped, guess, step);
}

}  // namespace parfocal::cpu
#endif
