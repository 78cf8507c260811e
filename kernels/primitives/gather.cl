// Copies row indices[r] of in to row r of out, one 32-bit word a work-item.

kernel void gather(global const uint *restrict in, global const int *restrict indices,
                   global uint *restrict out, int words, long count) {
    long i = get_global_id(0);
    if (i >= count) return;
    long row = i / words;
    out[i] = in[(indices[row] - row) * words + i];
}
