// The pointwise steps with their loads and stores, for the fused kernels and for those around clFFT.
// A program is built for one STEP. Each has the same parts, so that a kernel can issue many loads before the first
// store:
//   STEP_PARAMETERS           the kernel's arguments for the step
//   STEP_ROW(z, y)            declares what the macros below need for one row
//   STEP_FETCH(x)             loads what voxel x needs, as a Fetched
//   STEP_APPLY(x, there, got, value)
//                             gives the value that is transformed next, from what was fetched and from the value that
//                             the inverse transform gave, and stores what it must if the voxel is `there`.

#define STEP_LOAD 1   // scales an array; follows no inverse transform
#define STEP_WEIGH 2  // leads to no forward transform
#define STEP_RATIO 3
#define STEP_UPDATE 4

typedef struct {
    float value, weight, last;
} Fetched;

INLINE Fetched fetched(float value) {
    const Fetched got = {value, 0.0F, 0.0F};
    return got;
}

// As the value of a voxel that is not there, it makes each step give zero.
#define NOTHING (STEP == STEP_UPDATE ? 0.0F : STEP == STEP_RATIO ? -1.0F : -INFINITY)

#define ROW_AT(z, y) (((ulong)(z) * rows + (y)) * pitch)

// `shared` is the first and the last plane with the same weights.
INLINE int weight_plane(int2 shared, int z) { return z <= shared.x ? z : max(shared.x, z - (shared.y - shared.x)); }

#if STEP == STEP_LOAD

#define STEP_PARAMETERS __global const float *restrict source, float gain, float bias, float lowest
#define STEP_ROW(z, y) source += ROW_AT(z, y)
#define STEP_FETCH(x) fetched(source[x])
#define STEP_APPLY(at, there, got, unused) ((got).value < lowest ? 0.0F : (got).value * gain + bias)

#elif STEP == STEP_WEIGH

// With a negative `least_seen` the value is stored as it is, which saves compiling a kernel for that.
INLINE float store_weight(__global float* weight, bool repeats, float seen, float least_seen) {
    if (!repeats) *weight = least_seen < 0.0F ? seen : weight_of(seen, least_seen);
    return 0.0F;
}

#define STEP_PARAMETERS __global float *restrict weight, int2 shared, float least_seen
#define STEP_ROW(z, y)                                      \
    const bool repeats = (z) > shared.x && (z) <= shared.y; \
    weight += ROW_AT(weight_plane(shared, z), y)
#define STEP_FETCH(x) fetched(0.0F)
#define STEP_APPLY(at, there, got, value) store_weight(weight + (at), repeats || !(there), value, least_seen)

#elif STEP == STEP_RATIO

// Each run of 16 voxels has at most one that is hidden (core/compute/hidden.h), and one place for it and its model.
// The logarithm is left to sums.cl: here every work-item would wait for the few that take one.
INLINE float compare_voxel(float data, float blurred, float background, float least, __global float2* pair) {
    if (JUDGED && data <= -2.0F) *pair = (float2)(-2.0F - data, larger(blurred + background, least));
    return excess_of(data, blurred, background, least);
}

#define STEP_PARAMETERS \
    __global const float *restrict data, float background, float least, __global float2 *restrict pairs
#define STEP_ROW(z, y)                                                    \
    if (JUDGED) pairs += ((ulong)(z) * rows + (y)) * ((pitch + 15) / 16); \
    data += ROW_AT(z, y)
#define STEP_FETCH(x) fetched(data[x])
#define STEP_APPLY(at, there, got, blurred) \
    compare_voxel((got).value, blurred, background, least, pairs + (uint)(at) / 16)

#elif STEP == STEP_UPDATE

// Plain: `estimate` alone, in place.
// Accelerated: `other` holds the previous estimate and takes the new one; the host then swaps the two.
// Regularized: `damped_guess` is read and `other` takes the next guess, which is the estimate unless accelerated.
#define STEP_PARAMETERS                                                                                             \
    __global float *restrict estimate, __global float *restrict other, __global const float *restrict damped_guess, \
        __global const float *restrict weight, int2 shared, float momentum, float next_momentum, int bound
#define STEP_ROW(z, y)              \
    const ulong row = ROW_AT(z, y); \
    weight += ROW_AT(weight_plane(shared, z), y)
#define STEP_FETCH(x) fetch_voxel(estimate, other, damped_guess, row + (x), weight[x], momentum)
#define STEP_APPLY(at, there, got, value) \
    update_voxel(estimate, other, row + (at), there, got, value, next_momentum, bound)

// Gives the guess, its weight, and the estimate that the guess was made from.
INLINE Fetched fetch_voxel(__global const float* estimate, __global const float* other,
                           __global const float* damped_guess, ulong at, float weight, float momentum) {
    const float last = ACCELERATED || !REGULARIZED ? estimate[at] : 0.0F;
    const float guess = REGULARIZED ? damped_guess[at] : ACCELERATED ? extrapolate(last, other[at], momentum) : last;
    const Fetched got = {guess, weight, last};
    return got;
}

INLINE float update_voxel(__global float* estimate, __global float* other, ulong at, bool there, Fetched got,
                          float excess, float next_momentum, int bound) {
    const float factor = factor_of(got.weight, excess);
    const float next = updated(got.value, got.weight, UNMATCHED && bound ? bounded(factor) : factor);
    const float guess = ACCELERATED ? extrapolate(next, got.last, next_momentum) : next;
#if REGULARIZED
    if (ACCELERATED && there) estimate[at] = next;
    if (there) other[at] = mark_unseen(guess, got.weight);
#else
    if (there) (ACCELERATED ? other : estimate)[at] = next;
#endif
    return guess;
}

#endif
