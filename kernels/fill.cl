// clEnqueueFillBuffer is reported to leave zeros or garbage on Apple's own processors, so a kernel does its work.

__kernel void fill(__global float* values, ulong count, float value) {
    const size_t at = get_global_id(0);
    if (at < count) values[at] = value;
}
