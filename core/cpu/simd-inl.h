// The vector types behind the shared kernels, for the instruction set that Highway is compiling.
// The guard toggles, as Highway asks of a header that is compiled once per set.
#if defined(PARFOCAL_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PARFOCAL_SIMD_INL_H
#undef PARFOCAL_SIMD_INL_H
#else
#define PARFOCAL_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include "core/base/shape.h"

#define INLINE HWY_API
#define UNROLL HWY_UNROLL(32)
#define TABLE constexpr
// The body of a loop is inlined, so that its count of lanes is a constant.
#if defined(__GNUC__) && !defined(INLINED)
#define INLINED HWY_ATTR __attribute__((always_inline))
#elif !defined(INLINED)
#define INLINED HWY_ATTR
#endif

HWY_BEFORE_NAMESPACE();
namespace parfocal::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);
/// Floats in one point of a bundle of lines: the real parts, then the imaginary ones.
constexpr Index kPoint = 2 * kLanes;

using real = hn::Vec<decltype(kTag)>;

struct cplx {
    real x, y;
};

INLINE real splat(float value) { return hn::Set(kTag, value); }
INLINE real larger(real a, real b) { return hn::Max(a, b); }
INLINE real root(real a) { return hn::Sqrt(a); }
INLINE real inverse_root(real a) { return splat(1) / hn::Sqrt(a); }
INLINE real if_negative(real test, real yes, real no) { return hn::IfThenElse(hn::Lt(test, splat(0)), yes, no); }
INLINE cplx make_cplx(real re, real im) { return {re, im}; }
INLINE cplx operator+(cplx a, cplx b) { return {a.x + b.x, a.y + b.y}; }
INLINE cplx operator-(cplx a, cplx b) { return {a.x - b.x, a.y - b.y}; }

INLINE cplx load_point(const float* at) { return {hn::Load(kTag, at), hn::Load(kTag, at + kLanes)}; }
INLINE void store_point(cplx value, float* at) {
    hn::Store(value.x, kTag, at);
    hn::Store(value.y, kTag, at + kLanes);
}

/// Unaligned access to the first `count` lanes; the others load as zero.
INLINE real load_some(const float* at, Index count) {
    return count >= kLanes ? hn::LoadU(kTag, at) : hn::LoadN(kTag, at, static_cast<std::size_t>(count));
}
INLINE void store_some(real value, float* at, Index count) {
    if (count >= kLanes) {
        hn::StoreU(value, kTag, at);
    } else {
        hn::StoreN(value, kTag, at, static_cast<std::size_t>(count));
    }
}

/// Calls `body(x, lanes)` for each vector of a row. Only the last call has a count that is not a constant.
template <class Body>
INLINE void for_vectors(std::size_t size, const Body& body) {
    const auto count = static_cast<Index>(size);
    Index x = 0;
    for (; x + kLanes <= count; x += kLanes) body(x, kLanes);
    if (x < count) body(x, count - x);
}

#include "kernels/roots.h"
// After the roots, which it uses.
#include "kernels/butterflies.h"
#include "kernels/steps.h"

}  // namespace parfocal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
