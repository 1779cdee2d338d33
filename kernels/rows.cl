// The X pass: inverse transform, one pointwise step (voxels.cl), forward transform, in place.
// A real row of 2 LENGTH voxels is folded into LENGTH complex points, position p real and p + LENGTH imaginary, and
// twisted. Its plain complex transform then convolves it, with nothing to untangle.

INLINE void twist_and_forward(cplx* v, int j, __local cplx* line, Twiddles twiddles) {
    UNROLL
    for (int r = 1; r < R0; ++r) v[r] = times(v[r], twiddles[TWISTS + r]);
    first_forward(v, j, line, twiddles, true);
}

#define FREQUENCY(k) frequencies[(uint)(k) / TILE * tile_stride + (uint)(k) % TILE]

// Each bit of `left_out` stands for one run of BLOCKS frequencies, which the PSF does not pass.
#define IS_PASSED(r) (!BANDED || (left_out >> (r) & 1) == 0)

KERNEL void x_pass(__global cplx* restrict spectrum, Twiddles twiddles, uint plane_stride, uint tile_stride, int rows,
                   int pitch, int4 found, int4 placed, uint left_out, STEP_PARAMETERS) {
    __local cplx lines[SLOTS * LINES];
    const int thread = (uint)get_local_id(0) % THREADS;
    const int my_line = (uint)get_local_id(0) / THREADS;
    __local cplx* line = lines + my_line * SLOTS;
    const int y = MY_GROUP * LINES + my_line;
    const int z = get_global_id(1);
    // Work-items past the last row stay for the barriers, with no share of the work.
    const bool active = y < rows;
    __global cplx* frequencies = spectrum + z * (ulong)plane_stride + y * TILE;
    STEP_ROW(z, y);
#if PERIODIC
    // A row comes out in one window and goes back in another, so it has to pass through local memory.
    __local float moving_rows[2 * LENGTH * LINES];
    __local float* moving = moving_rows + my_line * 2 * LENGTH;
#endif

    if (active) {
        FOR_MY (block, BLOCKS) {
            cplx v[R2];
            UNROLL
            for (int r = 0; r < R2; ++r) v[r] = IS_PASSED(r) ? FREQUENCY(r * BLOCKS + block) : make_cplx(0.0F, 0.0F);
            last_inverse(v, block, line);
        }
    }
    BETWEEN_STAGES(if (active) middle_inverse(thread, line, twiddles));

    if (active) {
        FOR_MY (j, SPAN) {
            Fetched got[2 * R0];
            UNROLL
            for (int r = 0; r < 2 * R0; ++r) {
                const int x = element(found, j + r * SPAN);
                got[r] = holds(found, x) ? STEP_FETCH(x) : fetched(NOTHING);
            }
            // Or the compiler saves registers by loading each voxel only after the last was stored, which is up to
            // five times as slow.
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            cplx v[R0];
            first_inverse(v, j, line, twiddles, true);
            UNROLL
            for (int r = 1; r < R0; ++r) v[r] = times_conjugate(v[r], twiddles[TWISTS + r]);
            UNROLL
            for (int r = 0; r < R0; ++r) {
                const int low = element(found, j + r * SPAN);
                const int high = element(found, j + r * SPAN + LENGTH);
                const float re = STEP_APPLY(low, holds(found, low), got[r], v[r].x);
                const float im = STEP_APPLY(high, holds(found, high), got[R0 + r], v[r].y);
                v[r] = make_cplx(re, im);
#if PERIODIC
                moving[low] = re;
                moving[high] = im;
#endif
            }
            if (!PERIODIC) twist_and_forward(v, j, line, twiddles);
        }
    }

#if PERIODIC
    SYNC();
    if (active) {
        FOR_MY (j, SPAN) {
            cplx v[R0];
            UNROLL
            for (int r = 0; r < R0; ++r) {
                v[r] = make_cplx(moving[element(placed, j + r * SPAN)], moving[element(placed, j + r * SPAN + LENGTH)]);
            }
            twist_and_forward(v, j, line, twiddles);
        }
    }
#endif

    BETWEEN_STAGES(if (active) middle_forward(thread, line, twiddles));
    if (active) {
        FOR_MY (block, BLOCKS) {
            cplx v[R2];
            last_forward(v, block, line);
            UNROLL
            for (int r = 0; r < R2; ++r) {
                if (IS_PASSED(r)) FREQUENCY(r * BLOCKS + block) = v[r];
            }
        }
    }
}
