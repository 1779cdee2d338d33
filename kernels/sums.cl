// Half the Poisson deviance of pairs of a value and its model; (0, 0) stands for none. Each work-item adds up its
// share, a group of at most 32 adds up its work-items, and the host the groups.

__kernel void add_up(__global const float2* restrict pairs, ulong count, __global float* restrict sums) {
    __local float shares[32];
    float sum = 0.0F;
    for (ulong first = get_global_id(0); first < count; first += 8 * get_global_size(0)) {
        // All loads before the first logarithm, so that they wait together.
        float2 got[8];
        UNROLL
        for (int k = 0; k < 8; ++k) {
            const ulong i = first + k * get_global_size(0);
            got[k] = i < count ? pairs[i] : (float2)(0.0F, 0.0F);
        }
        UNROLL
        for (int k = 0; k < 8; ++k)
            sum += got[k].y - got[k].x + (got[k].x > 0.0F ? got[k].x * log(got[k].x / got[k].y) : 0.0F);
    }
    shares[get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 0) return;
    for (uint i = 1; i < get_local_size(0); ++i) sum += shares[i];
    sums[get_group_id(0)] = sum;
}
