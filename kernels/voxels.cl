// The pointwise steps with their loads and stores, for the fused kernels and for those around clFFT.
// A program is built either for the UPDATE or for the other three steps, which share a kernel since compiling takes
// longer than most runs. Both have the same parts, so that a kernel can issue many loads before the first store:
//   STEP_PARAMETERS           the kernel's arguments for the step
//   STEP_ROW(z, y)            declares what the macros below need for one row
//   NOTHING                   as the value of a voxel that is not there, makes the step give zero
//   STEP_FETCH(x)             loads what voxel x needs, as a Fetched
//   STEP_APPLY(x, there, got, value)
//                             gives the value that is transformed next, from what was fetched and from the value that
//                             the inverse transform gave, and stores what it must if the voxel is `there`.

typedef struct {
    float value, weight, last, more;  // `more` is the haze, or the guess before a prior.
} Fetched;

INLINE Fetched with_haze(float value, float haze) {
    const Fetched got = {value, 0.0F, 0.0F, haze};
    return got;
}

INLINE Fetched fetched(float value) { return with_haze(value, 0.0F); }

#define ROW_AT(z, y) (((ulong)(z) * rows + (y)) * pitch)

// `shared` is the first and the last plane with the same weights.
INLINE int weight_plane(int2 shared, int z) { return z <= shared.x ? z : max(shared.x, z - (shared.y - shared.x)); }

#if defined(UPDATE) && !UPDATE

#define STEP_LOAD 0   // Scales `source`, and ignores the inverse transform. `numbers` are gain, bias and lowest.
#define STEP_WEIGH 1  // Stores into `target`, and gives zero. `numbers.x` is the least that is seen.
#define STEP_RATIO 2  // Of the data in `source`. `numbers` are the background, the least model, and whether to sample.

INLINE float apply_to_voxel(int step, float4 numbers, float got, float haze, float value, bool stored,
                            __global float* target, bool sampled, __global float* sample) {
    if (step == STEP_LOAD) return got < numbers.z ? 0.0F : (CUSTOM ? got : reading_of(got)) * numbers.x + numbers.y;
    if (step == STEP_WEIGH) {
        // With a negative least, the value is stored as it is.
        if (stored) *target = numbers.x < 0.0F ? value : weight_of(value, numbers.x);
        return 0.0F;
    }

#if CUSTOM
    return custom_ratio(got, value);
#endif
    if (HAZY) value += haze;
    if (SAMPLED && sampled && numbers.z > 0.0F) *sample = value;
    return excess_of(got, value, numbers.x, numbers.y);
}

// core/compute/samples.h says which voxels are sampled. The rows of `samples` are padded to 8 floats.
#define STEP_PARAMETERS                                                                                            \
    int step, float4 numbers, __global const float *restrict source, __global float *restrict target, int2 shared, \
        __global float *restrict samples, __global const float *restrict haze
#define STEP_ROW(z, y)                                                             \
    const bool hazy = HAZY && haze != 0;                                           \
    if (hazy) haze += ROW_AT(z, y);                                                \
    const bool repeats = (z) > shared.x && (z) <= shared.y;                        \
    const uint first_sample = (uint)(7 * (z) + 5 * (y)) % 16;                      \
    if (SAMPLED) samples += ((ulong)(z) * rows + (y)) * ((pitch + 127) / 128 * 8); \
    source += ROW_AT(z, y);                                                        \
    target += ROW_AT(weight_plane(shared, z), y)
#define NOTHING (step != STEP_RATIO ? -INFINITY : CUSTOM ? 0.0F : -1.0F)
#define STEP_FETCH(x) with_haze(step == STEP_WEIGH ? 0.0F : source[x], hazy && step == STEP_RATIO ? haze[x] : 0.0F)
#define STEP_APPLY(at, there, got, blurred)                                                             \
    apply_to_voxel(step, numbers, (got).value, (got).more, blurred, (there) && !repeats, target + (at), \
                   (there) && (uint)(at) % 16 == first_sample, samples + (uint)(at) / 16)

#elif defined(UPDATE)

// A plain update works on `estimate` alone, in place.
// When accelerated, `other` holds the previous estimate and takes the new one, and the host then swaps the two.
// With a prior, `regularized` is what the prior made of the guess, and `other` takes the next guess in the form
// that the prior reads. PRIOR is its number in priors.h.
#define REGULARIZED (PRIOR != 0)
#define STEP_PARAMETERS                                                                                            \
    __global float *restrict estimate, __global float *restrict other, __global const float *restrict regularized, \
        __global const float *restrict weight, int2 shared, float momentum, float next_momentum, float repeats,    \
        float size, int bound
#define STEP_ROW(z, y)              \
    const ulong row = ROW_AT(z, y); \
    weight += ROW_AT(weight_plane(shared, z), y)
#define NOTHING 0.0F
#define STEP_FETCH(x) fetch_voxel(estimate, other, regularized, row + (x), weight[x], momentum)
#define STEP_APPLY(at, there, got, value) \
    update_voxel(estimate, other, row + (at), there, got, value, next_momentum, repeats, size, bound)

// Gives the guess, its weight, and the estimate that the guess was made from.
INLINE Fetched fetch_voxel(__global const float* estimate, __global const float* other,
                           __global const float* regularized, ulong at, float weight, float momentum) {
    const float last = ACCELERATED || !REGULARIZED ? estimate[at] : 0.0F;
    const float guess = REGULARIZED ? regularized[at] : ACCELERATED ? extrapolate(last, other[at], momentum) : last;
    const Fetched got = {guess, weight, last, ACCELERATED && REGULARIZED ? other[at] : 0.0F};
    return got;
}

INLINE float update_voxel(__global float* estimate, __global float* other, ulong at, bool there, Fetched got,
                          float excess, float next_momentum, float repeats, float size, int bound) {
#if CUSTOM
    const float plain = custom_update(got.value, excess, got.weight);
    if (there) (REGULARIZED ? other : estimate)[at] = plain;
    return plain;
#endif
    const float factor = factor_of(got.weight, REGULARIZED ? size * excess : excess);
    const float next = updated(got.value, got.weight, UNMATCHED && bound ? bounded(factor) : factor);
#if REGULARIZED
    const float form =
        ACCELERATED ? advanced(PRIOR, next, got.last, got.more, next_momentum, repeats) : prior_form(PRIOR, next);
    if (there) estimate[at] = next;
    if (there) other[at] = mark_unseen(form, got.weight);
    return from_prior_form(PRIOR, form);
#else
    if (there) (ACCELERATED ? other : estimate)[at] = next;
    return ACCELERATED ? extrapolate(next, got.last, next_momentum) : next;
#endif
}

#endif
