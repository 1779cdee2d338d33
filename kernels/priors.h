// The priors, written once for every backend and for chunks, in the subset that OpenCL C and C++ share. A prior
// replaces each voxel of the guess by a function of the 3 x 3 x 3 voxels around it, before the update multiplies it.
//
// Most files want only the list of kinds. A backend includes this file again, after the definitions that steps.h
// needs and the type Around, which gives those 27 voxels by their number, with X running fastest.
#ifndef PARFOCAL_PRIOR_KINDS
#define PARFOCAL_PRIOR_KINDS
// NOLINTNEXTLINE(performance-enum-size): OpenCL C has no sized enumerations.
enum PriorKind { kNoPrior, kTotalVariation, kRoughness, kPriorKinds };
#endif

#ifdef INLINE

// A neighbour is negative if it lies past an open boundary, or if none of its light is seen.
#define AT(z, y, x) around[13 + 9 * (z) + 3 * (y) + (x)]

struct Triple {
    real z, y, x;
};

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
    const struct Triple unit = {z * scale, y * scale, x * scale};
    return unit;
}

// Divides the guess by its curvature term (Dey et al. 2006).
INLINE real total_variation(Around around, struct Triple inverse_spacing, real weight) {
    const real here = AT(0, 0, 0);
    const struct Triple own = direction(here, AT(1, 0, 0), AT(0, 1, 0), AT(0, 0, 1), inverse_spacing);
    const real behind_z = direction(AT(-1, 0, 0), here, AT(-1, 1, 0), AT(-1, 0, 1), inverse_spacing).z;
    const real behind_y = direction(AT(0, -1, 0), AT(1, -1, 0), here, AT(0, -1, 1), inverse_spacing).y;
    const real behind_x = direction(AT(0, 0, -1), AT(1, 0, -1), AT(0, 1, -1), here, inverse_spacing).x;
    const real curvature = (own.z - behind_z) * inverse_spacing.z + (own.y - behind_y) * inverse_spacing.y +
                           (own.x - behind_x) * inverse_spacing.x;
    return larger(here, splat(0.0F)) / larger(splat(1.0F) - weight * curvature, splat(0.1F));
}

// The gradient, which is limited to a norm of 1 / sqrt(`sparing`), so that steep edges are smoothed less.
INLINE struct Triple flux(real here, real next_z, real next_y, real next_x, struct Triple inverse_spacing,
                          float sparing) {
    const struct Triple full = {slope(here, next_z, inverse_spacing.z), slope(here, next_y, inverse_spacing.y),
                                slope(here, next_x, inverse_spacing.x)};
    if (sparing == 0.0F) return full;
    const real scale =
        inverse_root(splat(1.0F) + splat(sparing) * (full.z * full.z + full.y * full.y + full.x * full.x));
    const struct Triple limited = {full.z * scale, full.y * scale, full.x * scale};
    return limited;
}

// One step down Good's roughness, which diffuses the square root of the guess. Photon noise is even in the square root,
// so one weight suits dim and bright parts.
INLINE real roughness(Around around, struct Triple inverse_spacing, real weight, float sparing) {
    const real here = AT(0, 0, 0), back_z = AT(-1, 0, 0), back_y = AT(0, -1, 0), back_x = AT(0, 0, -1);
    const struct Triple own = flux(here, AT(1, 0, 0), AT(0, 1, 0), AT(0, 0, 1), inverse_spacing, sparing);
    struct Triple behind = {slope(back_z, here, inverse_spacing.z), slope(back_y, here, inverse_spacing.y),
                            slope(back_x, here, inverse_spacing.x)};
    if (sparing != 0.0F) {
        behind.z = flux(back_z, here, AT(-1, 1, 0), AT(-1, 0, 1), inverse_spacing, sparing).z;
        behind.y = flux(back_y, AT(1, -1, 0), here, AT(0, -1, 1), inverse_spacing, sparing).y;
        behind.x = flux(back_x, AT(1, 0, -1), AT(0, 1, -1), here, inverse_spacing, sparing).x;
    }
    const real divergence = (own.z - behind.z) * inverse_spacing.z + (own.y - behind.y) * inverse_spacing.y +
                            (own.x - behind.x) * inverse_spacing.x;
    const real smoothed = larger(here + weight * divergence, splat(0.1F) * larger(here, splat(0.0F)));
    return smoothed * smoothed;
}

// The form in which a prior takes the guess, and in which momentum moves it. In the square root, bright details grow
// sooner and dark ones do not collapse.
INLINE real prior_form(int kind, real value) { return kind == kRoughness ? root(value) : value; }
INLINE real from_prior_form(int kind, real form) { return kind == kRoughness ? form * form : form; }

// The next guess, in that form. Besides the momentum, it repeats the step that led from the last `guess` to `estimate`.
INLINE real advanced(int kind, real estimate, real previous, real guess, real momentum, real repeats) {
    const real now = prior_form(kind, estimate);
    const real step = now - larger(guess, splat(0.0F));  // A voxel that is not seen is marked, and must stay dark.
    return larger(now + momentum * (now - prior_form(kind, previous)) + repeats * step, splat(0.1F) * now);
}

// `inverse_spacing` is the voxel's size along X over its size along each axis.
INLINE real apply_prior(int kind, Around around, struct Triple inverse_spacing, real weight, float sparing) {
    if (kind == kTotalVariation) return total_variation(around, inverse_spacing, weight);
    if (kind == kRoughness) return roughness(around, inverse_spacing, weight, sparing);
    return AT(0, 0, 0);
}

#endif
