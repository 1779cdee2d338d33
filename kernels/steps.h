// The pointwise mathematics of an iteration, in the subset that OpenCL C and C++ share. No include guard: see
// butterflies.h, whose definitions this needs too, and besides them:
//   larger(a, b), inverse_root(a), if_negative(test, yes, no)
// A negative value marks a voxel of the data that is not measured, or one of the object that is not seen.

// The ratio less one, which is what gets back-projected. Where little of a voxel's light is seen, its weight would
// multiply the rounding of the ratio's constant part by up to a thousand, with the same sign in every iteration.
INLINE real excess_of(real data, real blurred, real background, real least) {
    return if_negative(data, splat(0.0F), data / larger(blurred + background, least) - splat(1.0F));
}

INLINE real weight_of(real seen, real least_seen) {
    return if_negative(least_seen - seen, splat(1.0F) / larger(seen, least_seen), splat(0.0F));
}

// The guess that momentum makes of the last two estimates. It may fall, but not by more than nine tenths.
INLINE real extrapolate(real estimate, real previous, real momentum) {
    return larger(estimate + momentum * (estimate - previous), splat(0.1F) * estimate);
}

INLINE real factor_of(real weight, real excess) { return larger(splat(1.0F) + weight * excess, splat(0.0F)); }

// The negative lobes of an unmatched back projector would drive voxels to zero, and their neighbours then without
// bound.
INLINE real bounded(real factor) {
    return if_negative(splat(4.0F) - factor, splat(4.0F), larger(factor, splat(0.25F)));
}

INLINE real updated(real guess, real weight, real factor) {
    return if_negative(splat(0.0F) - weight, guess * factor, splat(0.0F));
}

INLINE real mark_unseen(real guess, real weight) { return if_negative(splat(0.0F) - weight, guess, splat(-1.0F)); }

// The textbook's two steps, which assume nothing of the PSF's sum or of the normalization. Both pass on a NaN.
INLINE real plain_ratio(real data, real blurred) {
    return if_negative(blurred - splat(1e-30F), splat(0.0F), data / blurred);
}

INLINE real usable_normal(real normal) { return if_negative(normal - splat(1e-5F), splat(1.0F), normal); }

INLINE real plain_update(real guess, real correlated, real normal) {
    return guess * correlated / usable_normal(normal);
}

struct Triple {
    real z, y, x;
};

INLINE struct Triple make_triple(real z, real y, real x) {
    const struct Triple triple = {z, y, x};
    return triple;
}

INLINE real slope(real here, real next, real inverse_spacing) {
    const real zero = splat(0.0F);
    return if_negative(here, zero, if_negative(next, zero, (next - here) * inverse_spacing));
}

// The direction of the gradient, from a voxel and the next one along each axis. The norm is softened by a thousandth
// of the value, so that rounding in a flat region is no edge.
INLINE struct Triple direction(real here, real next_z, real next_y, real next_x, struct Triple inverse_spacing) {
    const real z = slope(here, next_z, inverse_spacing.z);
    const real y = slope(here, next_y, inverse_spacing.y);
    const real x = slope(here, next_x, inverse_spacing.x);
    const real soft = splat(1e-3F) * here;
    const real scale = inverse_root(z * z + y * y + x * x + soft * soft + splat(1e-36F));
    return make_triple(z * scale, y * scale, x * scale);
}

// A guess divided by the total-variation term, from the direction at the voxel and, in `behind`, each component of
// the direction at the voxel before it along that axis.
INLINE real damped(real guess, struct Triple own, struct Triple behind, struct Triple inverse_spacing, real tv) {
    const real curvature = (own.z - behind.z) * inverse_spacing.z + (own.y - behind.y) * inverse_spacing.y +
                           (own.x - behind.x) * inverse_spacing.x;
    return larger(guess, splat(0.0F)) / larger(splat(1.0F) - tv * curvature, splat(0.1F));
}
