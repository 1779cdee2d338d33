// Total variation: divides each voxel of the guess by its curvature term. A work-item walks through DEPTH planes, and
// carries what the next voxel shares with the last.

// The neighbour of `at` along an axis of `size` voxels, or -1 where there is none.
INLINE int neighbour(int at, int step, int size) {
    const int next = at + step;
    if (next < 0) return PERIODIC ? size - 1 : -1;
    return next < size ? next : PERIODIC ? 0 : -1;
}

// Within a plane, or -1.
INLINE int place(int y, int x, int pitch) { return (y | x) < 0 ? -1 : y * pitch + x; }

INLINE float voxel(__global const float* plane, bool there, int at) { return there && at >= 0 ? plane[at] : -1.0F; }

__kernel void damp(__global const float* restrict guess, __global float* restrict damped_guess, int planes, int rows,
                   int columns, int pitch, float4 spacing, float tv) {
    const int x = get_global_id(0), y = get_global_id(1), first = get_global_id(2) * DEPTH;
    if (x >= columns || y >= rows) return;
    const int y0 = neighbour(y, -1, rows), x0 = neighbour(x, -1, columns);
    const int y1 = neighbour(y, 1, rows), x1 = neighbour(x, 1, columns);
    const int centre = y * pitch + x, up = place(y0, x, pitch), left = place(y, x0, pitch);
    const int down = place(y1, x, pitch), right = place(y, x1, pitch);
    const int up_right = place(y0, x1, pitch), down_left = place(y1, x0, pitch);
    const struct Triple inverse_spacing = make_triple(spacing.s0, spacing.s1, spacing.s2);
    const ulong plane_size = (ulong)rows * pitch;

    const int z0 = neighbour(first, -1, planes);
    __global const float* last = guess + max(z0, 0) * plane_size;
    __global const float* plane = guess + first * plane_size;
    float here = plane[centre], above = voxel(plane, true, up), before = voxel(plane, true, left);
    float behind_z = direction(voxel(last, z0 >= 0, centre), here, voxel(last, z0 >= 0, down),
                               voxel(last, z0 >= 0, right), inverse_spacing)
                         .z;
    for (int z = first; z < min(first + DEPTH, planes); ++z) {
        const int z1 = neighbour(z, 1, planes);
        __global const float* next = guess + max(z1, 0) * plane_size;
        const float next_here = voxel(next, z1 >= 0, centre);
        const float next_above = voxel(next, z1 >= 0, up), next_before = voxel(next, z1 >= 0, left);
        const struct Triple own =
            direction(here, next_here, voxel(plane, true, down), voxel(plane, true, right), inverse_spacing);
        const struct Triple behind =
            make_triple(behind_z, direction(above, next_above, here, voxel(plane, true, up_right), inverse_spacing).y,
                        direction(before, next_before, voxel(plane, true, down_left), here, inverse_spacing).x);
        damped_guess[z * plane_size + centre] = damped(here, own, behind, inverse_spacing, tv);
        plane = next;
        here = next_here;
        above = next_above;
        before = next_before;
        behind_z = own.z;
    }
}
