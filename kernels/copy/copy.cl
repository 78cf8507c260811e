// A plain copy: the yardstick of a device's memory speed. A work-item moves SPAN consecutive
// vectors of type VECTOR, and the launch covers the array exactly.

kernel void copy(global const VECTOR *restrict in, global VECTOR *restrict out) {
    size_t first = get_global_id(0) * SPAN;
    for (size_t i = first; i < first + SPAN; i++) out[i] = in[i];
}
