// Transforms of any length in natural order: Stockham's stages, with one work-item for each point that comes out.

#define FROM_REAL 1  // The input is real,
#define FROM_HALF 2  // or the first half of a spectrum whose other half is its conjugate.
#define TO_REAL 4

// An array is (lines, points, inner), with `inner` running fastest. `done` is the product of the radices so far.
__kernel void stage(__global const float* restrict in, __global float* restrict out,
                    __global const cplx* restrict roots, ulong count, ulong inner, int length, int in_points,
                    int out_points, int radix, int done, int form, float sign, float gain) {
    const ulong at = get_global_id(0);
    if (at >= count) return;
    const ulong along = at / inner, line = along / out_points, first = line * in_points * inner + (at - along * inner);
    const int point = along - line * out_points, span = done * radix;
    const int turn = point % span * (length / span);
    cplx sum = make_cplx(0.0F, 0.0F);
    for (int r = 0, angle = 0, from = point / span * done + point % done; r < radix; ++r, from += length / radix) {
        const bool mirrored = (form & FROM_HALF) && from >= in_points;
        const ulong source = first + (mirrored ? length - from : from) * inner;
        cplx value = form & FROM_REAL ? make_cplx(in[source], 0.0F) : vload2(source, in);
        if (mirrored) value.y = -value.y;
        sum += times(value, roots[angle] * make_cplx(1.0F, sign));
        angle += angle + turn < length ? turn : turn - length;
    }
    if (form & TO_REAL) {
        out[at] = gain * sum.x;
    } else {
        vstore2(gain * sum, at, out);
    }
}
