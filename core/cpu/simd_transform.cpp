#include "core/cpu/simd_transform.h"

#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd_transform.cpp"
#include <hwy/foreach_target.h>

#include "core/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace parfocal::cpu::HWY_NAMESPACE {
namespace {

// The radices of line_plan.cpp.
#define EACH_RADIX(DO) \
    DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14) DO(15) DO(16)

template <int R>
INLINE void dft(cplx* v) {
#define CALL(N) \
    if constexpr (R == (N)) dft##N(v);
    EACH_RADIX(CALL)
#undef CALL
}

template <int R>
INLINE void load_points(cplx* v, const float* at, Index stride) {
    UNROLL
    for (int r = 0; r < R; ++r) v[r] = load_point(at + r * stride);
}

template <int R>
INLINE void store_points(const cplx* v, float* at, Index stride) {
    UNROLL
    for (int r = 0; r < R; ++r) store_point(v[r], at + r * stride);
}

INLINE cplx broadcast(const std::complex<float>& value) { return {splat(value.real()), splat(value.imag())}; }

template <int R, bool Inverse, bool Last>
HWY_NOINLINE void run_radix(const Stage& stage, float* points, Index count, Lookahead& ahead) {
    const Index span = Last ? 1 : stage.span;
    const Index stride = span * kPoint;
    for (float* block = points; block < points + count * kPoint; block += R * stride) {
        const std::complex<float>* twiddles = stage.twiddles.data();
        for (Index j = 0; j < span; ++j) {
            ahead.step();
            cplx v[R];
            load_points<R>(v, block + j * kPoint, stride);
            if constexpr (!Inverse) dft<R>(v);
            if constexpr (!Last) {
                UNROLL
                for (int r = 1; r < R; ++r) {
                    const cplx twiddle = broadcast(twiddles[j * R + r]);
                    v[r] = Inverse ? times_conjugate(v[r], twiddle) : times(v[r], twiddle);
                }
            }
            if constexpr (Inverse) {
                dft<R>(v);
                REVERSE(v, R)
            }
            store_points<R>(v, block + j * kPoint, stride);
        }
    }
}

template <bool Inverse>
void run_stage(const Stage& stage, float* points, Index count, Lookahead& ahead) {
    switch (stage.radix) {
#define CASE(N)                                                                                                     \
    case N:                                                                                                         \
        return (stage.span == 1 ? run_radix<N, Inverse, true> : run_radix<N, Inverse, false>)(stage, points, count, \
                                                                                              ahead);
        EACH_RADIX(CASE)
#undef CASE
        default:
            HWY_UNREACHABLE;
    }
}

/// The last forward stage of both, the product, and the first inverse stage, without leaving the registers.
template <int R>
HWY_NOINLINE void filter_radix(float* points, const float* kernel, Index count, float sign, Lookahead& ahead) {
    for (Index at = 0; at < count * kPoint; at += R * kPoint) {
        ahead.step();
        cplx transfer[R];
        load_points<R>(transfer, kernel + at, kPoint);
        dft<R>(transfer);
        cplx v[R];
        load_points<R>(v, points + at, kPoint);
        dft<R>(v);
        UNROLL
        for (int r = 0; r < R; ++r) v[r] = times(v[r], make_cplx(transfer[r].x, splat(sign) * transfer[r].y));
        dft<R>(v);
        REVERSE(v, R)
        store_points<R>(v, points + at, kPoint);
    }
}

void filter_last(int radix, float* points, const float* kernel, Index count, float sign, Lookahead& ahead) {
    switch (radix) {
#define CASE(N) \
    case N:     \
        return filter_radix<N>(points, kernel, count, sign, ahead);
        EACH_RADIX(CASE)
#undef CASE
        default:
            HWY_UNREACHABLE;
    }
}

using Stages = std::span<const Stage>;

/// How many points go through the later stages together: whole blocks, and few enough to stay in the first cache.
Index piece_after(const Stage& stage, Index count) {
    constexpr Index kCachedPoints = Index{3072} / kPoint;
    return count <= kCachedPoints ? count : stage.span;
}

void forward_stages(Stages stages, float* points, Index count, Lookahead& ahead) {
    run_stage<false>(stages.front(), points, count, ahead);
    if (stages.size() == 1) return;
    const Index piece = piece_after(stages.front(), count);
    for (Index at = 0; at < count; at += piece) forward_stages(stages.subspan(1), points + at * kPoint, piece, ahead);
}

void inverse_stages(Stages stages, float* points, Index count, Lookahead& ahead) {
    const Index piece = piece_after(stages.front(), count);
    for (Index at = 0; stages.size() > 1 && at < count; at += piece) {
        inverse_stages(stages.subspan(1), points + at * kPoint, piece, ahead);
    }
    run_stage<true>(stages.front(), points, count, ahead);
}

void filter_stages(Stages stages, float* points, float* kernel, Index count, float sign, Lookahead& ahead) {
    const Stage& stage = stages.front();
    if (stages.size() == 1) return filter_last(stage.radix, points, kernel, count, sign, ahead);
    run_stage<false>(stage, kernel, count, ahead);
    run_stage<false>(stage, points, count, ahead);
    const Index piece = piece_after(stage, count);
    for (Index at = 0; at < count; at += piece) {
        filter_stages(stages.subspan(1), points + at * kPoint, kernel + at * kPoint, piece, sign, ahead);
    }
    run_stage<true>(stage, points, count, ahead);
}

Index length_of(const LinePlan& plan) { return plan.front().radix * plan.front().span; }

Index lanes() { return kLanes; }
std::int64_t target() { return HWY_TARGET; }

void forward(const LinePlan& plan, float* bundle, Lookahead& ahead) {
    forward_stages(plan, bundle, length_of(plan), ahead);
}

void inverse(const LinePlan& plan, float* bundle, Lookahead& ahead) {
    inverse_stages(plan, bundle, length_of(plan), ahead);
}

void filter(const LinePlan& plan, float* bundle, float* kernel, float sign, Lookahead& ahead) {
    filter_stages(plan, bundle, kernel, length_of(plan), sign, ahead);
}

}  // namespace
}  // namespace parfocal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace parfocal::cpu {

HWY_EXPORT(lanes);
HWY_EXPORT(target);
HWY_EXPORT(forward);
HWY_EXPORT(inverse);
HWY_EXPORT(filter);

Index lanes() { return HWY_DYNAMIC_DISPATCH(lanes)(); }

std::string instruction_set() {
    const std::string name = hwy::TargetName(HWY_DYNAMIC_DISPATCH(target)());
    return name == "AVX3" ? "AVX-512" : name;
}

void forward(const LinePlan& plan, float* bundle, Lookahead& ahead) {
    HWY_DYNAMIC_DISPATCH(forward)(plan, bundle, ahead);
}

void inverse(const LinePlan& plan, float* bundle, Lookahead& ahead) {
    HWY_DYNAMIC_DISPATCH(inverse)(plan, bundle, ahead);
}

void filter(const LinePlan& plan, float* bundle, float* kernel, float sign, Lookahead& ahead) {
    HWY_DYNAMIC_DISPATCH(filter)(plan, bundle, kernel, sign, ahead);
}

}  // namespace parfocal::cpu
#endif
