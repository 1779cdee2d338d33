// The transform of one line of R0 x R1 x R2 points by THREADS work-items, LINES lines to a work-group. R1 may be 1.
// Each stage is a butterfly in registers; between stages the line rests in local memory, in place, so one barrier
// separates them. The forward transform leaves the frequencies in digit-reversed order, and the inverse takes them
// so: a convolution does not care.
//
// SLOT_STEP is the distance in local memory between neighbouring points of a line.

#define SPAN (R1 * R2)  // between the points of a first-stage butterfly
#define LENGTH (R0 * SPAN)
#define BLOCKS (R0 * R1)      // last-stage butterflies, each over R2 neighbouring points
#define BLOCK_SLOTS (R2 | 1)  // odd, so that neighbouring blocks start in different banks
#define SLOTS (BLOCKS * BLOCK_SLOTS)

// The twiddles: [R0][SPAN] of the first stage, [R1][R2] of the middle one, then R0 twists of a folded row.
#define MIDDLE_TWIDDLES LENGTH
#define TWISTS (LENGTH + SPAN)

#define PASTE(a, b) a##b
#define DFT(radix) PASTE(dft, radix)
// A long pass is launched in pieces, and get_group_id() counts from the start of the piece.
#define MY_GROUP ((uint)(get_group_id(0) + get_global_offset(0) / (THREADS * LINES)))
#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS * LINES, 1, 1)))
// Global too: passes work in place, so one work-item stores where another has loaded.
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// This work-item's share of `count` butterflies. Written so that the compiler sees when there is at most one.
#define FOR_MY(index, count) \
    for (int index = thread; index < (count); index = (count) <= THREADS ? (count) : index + THREADS)

typedef __global const cplx* restrict Twiddles;

INLINE int first_slot(int j, int r) { return ((r * R1 + j / R2) * BLOCK_SLOTS + j % R2) * SLOT_STEP; }
INLINE int middle_slot(int b, int r) { return ((b / R2 * R1 + r) * BLOCK_SLOTS + b % R2) * SLOT_STEP; }
INLINE int last_slot(int block, int r) { return (block * BLOCK_SLOTS + r) * SLOT_STEP; }

// v[r] is point j + r SPAN. A folded row also has a twiddle for r = 0: the part of its twist that depends on j.
INLINE void first_forward(cplx* v, int j, __local cplx* line, Twiddles twiddles, bool folded) {
    DFT(R0)(v);
    UNROLL
    for (int r = 0; r < R0; ++r) {
        line[first_slot(j, r)] = r > 0 || folded ? times(v[r], twiddles[r * SPAN + j]) : v[r];
    }
}

INLINE void first_inverse(cplx* v, int j, __local const cplx* line, Twiddles twiddles, bool folded) {
    UNROLL
    for (int r = 0; r < R0; ++r) {
        v[r] = line[first_slot(j, r)];
        if (r > 0 || folded) v[r] = times_conjugate(v[r], twiddles[r * SPAN + j]);
    }
    DFT(R0)(v);
    REVERSE(v, R0)
}

INLINE void middle_forward(int thread, __local cplx* line, Twiddles twiddles) {
    FOR_MY (b, R0 * R2) {
        cplx v[R1];
        UNROLL
        for (int r = 0; r < R1; ++r) v[r] = line[middle_slot(b, r)];
        DFT(R1)(v);
        UNROLL
        for (int r = 0; r < R1; ++r) {
            line[middle_slot(b, r)] = r > 0 ? times(v[r], twiddles[MIDDLE_TWIDDLES + r * R2 + b % R2]) : v[r];
        }
    }
}

INLINE void middle_inverse(int thread, __local cplx* line, Twiddles twiddles) {
    FOR_MY (b, R0 * R2) {
        cplx v[R1];
        UNROLL
        for (int r = 0; r < R1; ++r) {
            v[r] = line[middle_slot(b, r)];
            if (r > 0) v[r] = times_conjugate(v[r], twiddles[MIDDLE_TWIDDLES + r * R2 + b % R2]);
        }
        DFT(R1)(v);
        REVERSE(v, R1)
        UNROLL
        for (int r = 0; r < R1; ++r) line[middle_slot(b, r)] = v[r];
    }
}

// All that lies between the first stage and the last, barriers included.
#if R1 > 1
#define BETWEEN_STAGES(middle) \
    SYNC();                    \
    middle;                    \
    SYNC()
#else
#define BETWEEN_STAGES(middle) SYNC()
#endif

// v[r] is stored at r BLOCKS + block, so that neighbouring work-items touch neighbouring memory.
INLINE void last_forward(cplx* v, int block, __local const cplx* line) {
    UNROLL
    for (int r = 0; r < R2; ++r) v[r] = line[last_slot(block, r)];
    DFT(R2)(v);
}

INLINE void last_inverse(cplx* v, int block, __local cplx* line) {
    DFT(R2)(v);
    REVERSE(v, R2)
    UNROLL
    for (int r = 0; r < R2; ++r) line[last_slot(block, r)] = v[r];
}
