// Each work-item adds up its share of the terms, and the host adds up the work-items.

__kernel void add_up(__global const float* restrict terms, ulong count, __global float* restrict sums) {
    float sum = 0.0F;
    for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) sum += terms[i];
    sums[get_global_id(0)] = sum;
}
