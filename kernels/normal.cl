// Writes into a normalization what the textbook update takes it as.
__kernel void settle_normal(__global float* normal, ulong count) {
    const ulong at = get_global_id(0);
    if (at < count) normal[at] = usable_normal(normal[at]);
}
