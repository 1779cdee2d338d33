// The kernels around clFFT's transforms. The work buffer is the whole grid with its rows folded and twisted as in
// rows.cl, so clFFT only has to transform complex data in place.
//
// Windows come as three int4, Z first. One work-item a complex point. The rows lie an odd number of points apart;
// clfft_workspace.cpp says why.

#define MY_POINT                                                                  \
    const int j = get_global_id(0), py = get_global_id(1), pz = get_global_id(2); \
    if (j >= length || py >= grid_rows) return;                                   \
    __global cplx* point = work + ((ulong)pz * grid_rows + py) * (length | 1) + j

#ifdef UPDATE

// Applies the step where a voxel lies and leaves zero elsewhere.
__kernel void apply_step(__global cplx* restrict work, __global const cplx* restrict twists, int length, int grid_rows,
                         int rows, int pitch, int4 planes_at, int4 rows_at, int4 columns_at, STEP_PARAMETERS) {
    MY_POINT;
    const int z = element(planes_at, pz), y = element(rows_at, py);
    cplx result = make_cplx(0.0F, 0.0F);
    if (holds(planes_at, z) && holds(rows_at, y)) {
        STEP_ROW(z, y);
        const cplx value = times_conjugate(*point, twists[j]);
        const int low = element(columns_at, j), high = element(columns_at, j + length);
        if (holds(columns_at, low)) {
            const Fetched got = STEP_FETCH(low);
            result.x = STEP_APPLY(low, true, got, value.x);
        }
        if (holds(columns_at, high)) {
            const Fetched got = STEP_FETCH(high);
            result.y = STEP_APPLY(high, true, got, value.y);
        }
    }
    *point = times(result, twists[j]);
}

#else

// Times the OTF (`sign` 1) or its conjugate (-1).
__kernel void multiply(__global cplx* restrict work, __global const cplx* restrict otf, int length, int grid_rows,
                       float sign) {
    MY_POINT;
    const cplx transfer = otf[point - work];
    *point = times(*point, make_cplx(transfer.x, sign * transfer.y));
}

// Takes a term's share of each plane of `from`, or with a negative `first_share` all of it, and stores or adds that.
__kernel void take_share(__global cplx* restrict work, __global const cplx* restrict from, int length, int grid_rows,
                         __global const float* restrict shares, int first_share, int adds) {
    MY_POINT;
    const cplx part = scaled(from[point - work], first_share < 0 ? 1.0F : shares[first_share + pz]);
    *point = adds ? *point + part : part;
}

// Copies a periodic result from the windows where it came out into a plain array, from which STEP_LOAD repeats it.
__kernel void unfold(__global cplx* restrict work, __global const cplx* restrict twists, int length, int grid_rows,
                     int rows, int pitch, int4 planes_at, int4 rows_at, int4 columns_at, __global float* restrict out) {
    MY_POINT;
    const int z = element(planes_at, pz), y = element(rows_at, py);
    if (!holds(planes_at, z) || !holds(rows_at, y)) return;
    const cplx value = times_conjugate(*point, twists[j]);
    const int low = element(columns_at, j), high = element(columns_at, j + length);
    if (holds(columns_at, low)) out[ROW_AT(z, y) + low] = value.x;
    if (holds(columns_at, high)) out[ROW_AT(z, y) + high] = value.y;
}

#endif
