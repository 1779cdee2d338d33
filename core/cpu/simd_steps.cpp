#include "core/cpu/simd_steps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd_steps.cpp"
#include <hwy/foreach_target.h>
// After the line above, which includes this file again.
#include "core/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace parfocal::cpu::HWY_NAMESPACE {
namespace {

void weigh_row(std::span<const float> row, float* weight) {
    for_vectors(row.size(), [=](Index x, Index n) INLINED {
        store_some(weight_of(load_some(row.data() + x, n), splat(kLeastSeen)), weight + x, n);
    });
}

void scale_row(std::span<float> row, const float* data, float gain, float bias) {
    for_vectors(row.size(), [=](Index x, Index n) INLINED {
        const real value = load_some(data + x, n);
        store_some(if_negative(value, splat(0), reading_of(value) * splat(gain) + splat(bias)), row.data() + x, n);
    });
}

void ratio_row(std::span<float> row, const float* data, float background, float floor) {
    for_vectors(row.size(), [=](Index x, Index n) INLINED {
        const real excess =
            excess_of(load_some(data + x, n), load_some(row.data() + x, n), splat(background), splat(floor));
        store_some(excess, row.data() + x, n);
    });
}

/// Loads only those neighbours that a prior asks for.
struct Around {
    const ObjectRows& object;
    Index x, count, length;
    bool at_end;  ///< The vector may hold the first or the last voxel of the row.

    HWY_INLINE real operator[](int i) const {
        const float* row = object.around[i / 3];
        if (at_end && i % 3 == 0 && x == 0) {
            return hn::IfThenElse(hn::FirstN(kTag, 1), splat(object.periodic ? row[length - 1] : -1),
                                  hn::Slide1Up(kTag, load_some(row, count)));
        }
        if (at_end && i % 3 == 2 && x + count == length) {
            return hn::IfThenElse(hn::FirstN(kTag, count - 1), load_some(row + x + 1, count - 1),
                                  splat(object.periodic ? row[0] : -1));
        }
        return load_some(row + x + i % 3 - 1, count);
    }
};

#include "kernels/priors.h"

template <PriorKind Kind, bool Spares>
void regularize_as(Index length, ObjectRows object, UpdateStep step) {
    const Triple spacing{splat(step.inverse_spacing.z), splat(step.inverse_spacing.y), splat(step.inverse_spacing.x)};
    const auto apply = [&](Index x, Index n, bool at_end) INLINED {
        const Around around{object, x, n, length, at_end};
        store_some(apply_prior(Kind, around, spacing, splat(step.prior_weight), Spares ? step.prior_sparing : 0),
                   object.other + x, n);
    };
    for (Index x = 0; x < length; x += kLanes) {
        for (; x > 0 && x + kLanes < length; x += kLanes) apply(x, kLanes, false);
        apply(x, std::min(kLanes, length - x), true);
    }
}

template <int Kind = 0>
void regularize_by_kind(Index length, const ObjectRows& object, const UpdateStep& step) {
    constexpr auto kKind = static_cast<PriorKind>(Kind);
    if (object.prior == kKind)
        return (step.prior_sparing > 0 ? regularize_as<kKind, true> : regularize_as<kKind, false>)(length, object,
                                                                                                   step);
    if constexpr (Kind + 1 < kPriorKinds) regularize_by_kind<Kind + 1>(length, object, step);
}

void regularize_row(Index length, const ObjectRows& object, const UpdateStep& step) {
    regularize_by_kind(length, object, step);
}

template <bool Accelerated, bool Regularized>
void update_as(std::span<float> row, ObjectRows object, UpdateStep step) {
    if constexpr (Regularized) regularize_by_kind(std::ssize(row), object, step);
    for_vectors(row.size(), [=](Index x, Index n) INLINED {
        const real last = Accelerated || !Regularized ? load_some(object.estimate + x, n) : splat(0);
        const real guess = Regularized   ? load_some(object.other + x, n)
                           : Accelerated ? extrapolate(last, load_some(object.other + x, n), splat(step.momentum))
                                         : last;
        const real weight = load_some(object.weight + x, n);
        const real excess = load_some(row.data() + x, n);
        const real factor = factor_of(weight, Regularized ? splat(step.size) * excess : excess);
        const real next = updated(guess, weight, step.bounded ? bounded(factor) : factor);
        if constexpr (Regularized) {
            const real form = Accelerated ? advanced(object.prior, next, last, load_some(object.around[4] + x, n),
                                                     splat(step.next_momentum), splat(step.repeats))
                                          : prior_form(object.prior, next);
            store_some(next, object.estimate + x, n);
            store_some(mark_unseen(form, weight), object.other + x, n);
            store_some(from_prior_form(object.prior, form), row.data() + x, n);
        } else {
            store_some(next, (Accelerated ? object.other : object.estimate) + x, n);
            store_some(Accelerated ? extrapolate(next, last, splat(step.next_momentum)) : next, row.data() + x, n);
        }
    });
}

void update_row(std::span<float> row, const ObjectRows& object, const UpdateStep& step) {
    const auto update = object.around[4] != nullptr
                            ? (object.accelerated ? update_as<true, true> : update_as<false, true>)
                            : (object.accelerated ? update_as<true, false> : update_as<false, false>);
    update(row, object, step);
}

}  // namespace
}  // namespace parfocal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace parfocal::cpu {

HWY_EXPORT(weigh_row);
HWY_EXPORT(scale_row);
HWY_EXPORT(ratio_row);
HWY_EXPORT(update_row);
HWY_EXPORT(regularize_row);

Neighbours neighbours_of(ConstView guess, Index z, Index y, const float* unseen) {
    Neighbours rows{};
    for (int i = 0; i < 9; ++i) {
        const Index plane = z + i / 3 - 1, row = y + i % 3 - 1;
        const bool inside = plane >= 0 && plane < guess.shape.z && row >= 0 && row < guess.shape.y;
        rows[i] = inside              ? guess.row(plane, row)
                  : unseen != nullptr ? unseen
                                      : guess.row(wrap(plane, guess.shape.z), wrap(row, guess.shape.y));
    }
    return rows;
}

void weigh_row(std::span<const float> row, float* weight) { HWY_DYNAMIC_DISPATCH(weigh_row)(row, weight); }

void scale_row(std::span<float> row, const float* data, float gain, float bias) {
    HWY_DYNAMIC_DISPATCH(scale_row)(row, data, gain, bias);
}

void ratio_row(std::span<float> row, const float* data, float background, float floor) {
    HWY_DYNAMIC_DISPATCH(ratio_row)(row, data, background, floor);
}

void update_row(std::span<float> row, const ObjectRows& object, const UpdateStep& step) {
    HWY_DYNAMIC_DISPATCH(update_row)(row, object, step);
}

void regularize_row(Index length, const ObjectRows& object, const UpdateStep& step) {
    HWY_DYNAMIC_DISPATCH(regularize_row)(length, object, step);
}

}  // namespace parfocal::cpu
#endif
