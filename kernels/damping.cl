// Total variation: divides each voxel of the guess by its curvature term. One work-item a voxel.

// The neighbour of `at` along an axis of `size` voxels, or -1 where there is none.
INLINE int neighbour(int at, int step, int size) {
    const int next = at + step;
    if (next < 0) return PERIODIC ? size - 1 : -1;
    return next < size ? next : PERIODIC ? 0 : -1;
}

#define GUESS(z, y, x) (((z) | (y) | (x)) < 0 ? -1.0F : guess[((ulong)(z) * rows + (y)) * pitch + (x)])

__kernel void damp(__global const float* restrict guess, __global float* restrict damped_guess, int planes, int rows,
                   int columns, int pitch, float4 spacing, float tv) {
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= columns || y >= rows) return;
    const int z0 = neighbour(z, -1, planes), y0 = neighbour(y, -1, rows), x0 = neighbour(x, -1, columns);
    const int z1 = neighbour(z, 1, planes), y1 = neighbour(y, 1, rows), x1 = neighbour(x, 1, columns);
    const struct Triple inverse_spacing = make_triple(spacing.s0, spacing.s1, spacing.s2);

    const float here = GUESS(z, y, x);
    const struct Triple own = direction(here, GUESS(z1, y, x), GUESS(z, y1, x), GUESS(z, y, x1), inverse_spacing);
    const struct Triple behind =
        make_triple(direction(GUESS(z0, y, x), here, GUESS(z0, y1, x), GUESS(z0, y, x1), inverse_spacing).z,
                    direction(GUESS(z, y0, x), GUESS(z1, y0, x), here, GUESS(z, y0, x1), inverse_spacing).y,
                    direction(GUESS(z, y, x0), GUESS(z1, y, x0), GUESS(z, y1, x0), here, inverse_spacing).x);
    damped_guess[((ulong)z * rows + y) * pitch + x] = damped(here, own, behind, inverse_spacing, tv);
}
