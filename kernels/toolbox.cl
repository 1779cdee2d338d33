// The steps of core/compute/toolbox.h, on dense arrays. Sizes are (x, y, z, unused).

#define MY_VOXEL(size)                                                          \
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); \
    if (x >= (size).x || y >= (size).y) return;                                 \
    const long at = ((long)z * (size).y + y) * (size).x + x

// `stencil` holds the taps, then the planes and the rows as the bits of ints.
__kernel void correlate(__global const float* restrict in, __global float* restrict out,
                        __global const float* restrict stencil, int4 from, int4 to, int4 taps) {
    MY_VOXEL(to);
    __global const int* planes = (__global const int*)stencil + (long)taps.z * taps.y * taps.x;
    __global const int* rows = planes + to.z + taps.z - 1;
    // Summing row by row and plane by plane keeps the rounding of a large kernel small.
    float sum = 0.0F;
    for (int i = 0; i < taps.z; ++i) {
        const int plane = planes[z + i];
        float of_plane = 0.0F;
        for (int j = 0; j < taps.y; ++j, stencil += taps.x) {
            const int row = rows[y + j];
            if ((plane | row) < 0) continue;
            __global const float* values = in + ((long)plane * from.y + row) * from.x + x;
            float of_row = 0.0F;
            for (int k = 0; k < taps.x; ++k) {
                const float weight = stencil[k], value = values[k];
                of_row += weight * (weight != 0.0F ? value : 0.0F);
            }
            of_plane += of_row;
        }
        sum += of_plane;
    }
    out[at] = sum;
}

__kernel void divide(__global float* restrict image, __global const float* restrict darks,
                     __global const float* restrict flats, int4 size, int dark_planes, int flat_planes, float gain,
                     float fill) {
    MY_VOXEL(size);
    const float dark = darks[((long)(z % dark_planes) * size.y + y) * size.x + x];
    const float response = flats[((long)(z % flat_planes) * size.y + y) * size.x + x] - dark;
    image[at] = response > 0.0F ? gain * ((image[at] - dark) / response) : fill;
}

__kernel void find_nearest(__global const float* restrict distances, __global const uint* restrict marks,
                           __global float* restrict least, __global uint* restrict found, int4 size, int axis,
                           int reach, float weight, float limit) {
    // The processor rounds the product too, and ties must fall alike.
#pragma OPENCL FP_CONTRACT OFF
    MY_VOXEL(size);
    const int here = axis == 0 ? z : axis == 1 ? y : x, length = axis == 0 ? size.z : axis == 1 ? size.y : size.x;
    const long stride = axis == 0 ? (long)size.y * size.x : axis == 1 ? size.x : 1;
    float best = INFINITY;
    int best_step = 0;
    for (int step = -min(reach, here); step <= min(reach, length - 1 - here); ++step) {
        const float distance = distances[at + step * stride] + weight * (float)(step * step);
        if (distance < best && distance <= limit) {
            best = distance;
            best_step = step;
        }
    }
    least[at] = best;
    found[at] = best <= limit ? marks[at + best_step * stride] : 0U;
}
