// The Y and Z passes, in place. Neighbouring work-items take neighbouring lines, so that access coalesces.
// The spectrum is stored as [plane][tile][row][TILE], which makes the lines of a Y work-group one run of memory.
// Rows and planes that are zero or not wanted are neither stored nor read.

// Unless `shares` is null, it holds a factor for each place of the line. Only the first `points` of a butterfly may be
// in the window.
INLINE void load_first_stage(int thread, __global const cplx* column, uint stride, int4 window, __local cplx* line,
                             Twiddles twiddles, __global const float* shares, int points) {
    FOR_MY (j, SPAN) {
        cplx v[R0];
        UNROLL
        for (int r = 0; r < R0; ++r) {
            const int index = element(window, j + r * SPAN);
            v[r] = r < points && holds(window, index) ? column[(ulong)(uint)index * stride] : make_cplx(0.0F, 0.0F);
            if (SUMS && shares) v[r] = scaled(v[r], shares[j + r * SPAN]);
        }
        first_forward(v, j, line, twiddles, false);
    }
}

INLINE void store_first_stage(int thread, __global cplx* column, uint stride, int4 window, __local const cplx* line,
                              Twiddles twiddles, __global const float* shares, bool adds) {
    FOR_MY (j, SPAN) {
        cplx v[R0];
        first_inverse(v, j, line, twiddles, false);
        UNROLL
        for (int r = 0; r < R0; ++r) {
            const int index = element(window, j + r * SPAN);
            if (SUMS && shares) v[r] = scaled(v[r], shares[j + r * SPAN]);
            if (adds && holds(window, index)) v[r] = v[r] + column[(ulong)(uint)index * stride];
        }
        UNROLL
        for (int r = 0; r < R0; ++r) {
            const int index = element(window, j + r * SPAN);
            if (holds(window, index)) column[(ulong)(uint)index * stride] = v[r];
        }
    }
}

#define MY_THREAD ((int)((uint)get_local_id(0) / LINES))
#define MY_LINE ((uint)get_local_id(0) % LINES)
// If BANDED, groups are launched only for the columns that the PSF passes. For each, `passed` has the number that it
// stands for, and the highest frequency along Y that counts there.
#define MY_COLUMN ((BANDED ? (uint)passed[MY_GROUP].x : MY_GROUP) * LINES + MY_LINE)

#if AXIS == 1

#define MY_TILE_COLUMN (get_global_id(1) * (ulong)plane_stride + MY_COLUMN / TILE * (LENGTH * TILE) + MY_COLUMN % TILE)

INLINE bool is_passed(int block, int r, int highest) {
    const int frequency = block / R1 + R0 * (block % R1) + BLOCKS * r;
    return !BANDED || frequency <= highest || frequency >= LENGTH - highest;
}

KERNEL void y_forward(__global cplx* restrict spectrum, Twiddles twiddles, __global const int2* restrict passed,
                      uint plane_stride, int4 placed) {
    __local cplx lines[SLOTS * LINES];
    __local cplx* line = lines + MY_LINE;
    __global cplx* column = spectrum + MY_TILE_COLUMN;
    const int thread = MY_THREAD, highest = BANDED ? passed[MY_GROUP].y : 0;

    load_first_stage(thread, column, TILE, placed, line, twiddles, 0, R0);
    BETWEEN_STAGES(middle_forward(thread, line, twiddles));
    FOR_MY (block, BLOCKS) {
        cplx v[R2];
        last_forward(v, block, line);
        UNROLL
        for (int r = 0; r < R2; ++r) {
            if (is_passed(block, r, highest)) column[(r * BLOCKS + block) * TILE] = v[r];
        }
    }
}

KERNEL void y_inverse(__global cplx* restrict spectrum, Twiddles twiddles, __global const int2* restrict passed,
                      uint plane_stride, int4 found) {
    __local cplx lines[SLOTS * LINES];
    __local cplx* line = lines + MY_LINE;
    __global cplx* column = spectrum + MY_TILE_COLUMN;
    const int thread = MY_THREAD, highest = BANDED ? passed[MY_GROUP].y : 0;

    FOR_MY (block, BLOCKS) {
        cplx v[R2];
        UNROLL
        for (int r = 0; r < R2; ++r)
            v[r] = is_passed(block, r, highest) ? column[(r * BLOCKS + block) * TILE] : make_cplx(0.0F, 0.0F);
        last_inverse(v, block, line);
    }
    BETWEEN_STAGES(middle_inverse(thread, line, twiddles));
    store_first_stage(thread, column, TILE, found, line, twiddles, 0, false);
}

#else

// Forward, times the OTF (`sign` 1) or its conjugate (-1), inverse. The OTF is kept only as deep as the PSF and gets
// its last transform here: arithmetic is cheaper than reading it whole.
// With SUMS, this is one of several terms. It blurs its share of each plane, or takes that share of what it
// back-projects, and `adds` the outcome to `sum`.
KERNEL void z_filter(__global cplx* restrict spectrum, __global const cplx* restrict otf, Twiddles twiddles,
                     __global const int2* restrict passed, uint plane_stride, int4 placed, int4 otf_placed, int4 found,
                     float sign
#if SUMS
                     ,
                     __global cplx* restrict sum, __global const float* restrict all_shares, int first_share,
                     int adds) {
    __global const float* shares = all_shares + first_share;
#else
) {
    __global cplx* sum = spectrum;
    __global const float* shares = 0;
    const bool adds = false;
#endif
    __local cplx lines[2 * SLOTS * LINES];
    __local cplx* line = lines + MY_LINE;
    __local cplx* otf_line = line + SLOTS * LINES;
    __global cplx* column = spectrum + MY_COLUMN;
    const int thread = MY_THREAD;

    load_first_stage(thread, column, plane_stride, placed, line, twiddles, sign > 0.0F ? shares : 0, R0);
    load_first_stage(thread, otf + MY_COLUMN, plane_stride, otf_placed, otf_line, twiddles, 0, OTF_POINTS);
    BETWEEN_STAGES(middle_forward(thread, line, twiddles); middle_forward(thread, otf_line, twiddles));
    FOR_MY (block, BLOCKS) {
        cplx v[R2];
        cplx transfer[R2];
        last_forward(v, block, line);
        last_forward(transfer, block, otf_line);
        UNROLL
        for (int r = 0; r < R2; ++r) v[r] = times(v[r], make_cplx(transfer[r].x, sign * transfer[r].y));
        last_inverse(v, block, line);
    }
    BETWEEN_STAGES(middle_inverse(thread, line, twiddles));
    store_first_stage(thread, sum + MY_COLUMN, plane_stride, found, line, twiddles, sign > 0.0F ? 0 : shares, adds);
}

#endif
