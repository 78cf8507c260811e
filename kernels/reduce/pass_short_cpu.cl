// A pass over blocks of a few values, with a block in each lane. A work-item does `run` vectors of blocks, and the
// last work-item also what is left, as a vector that overlaps the one before it.

#include "pass.h"

kernel void reduce(global const IN *restrict in, global uchar *restrict out, constant geometry *restrict g, long divisor, int run) {
    const INDEX last = g->blocks - LANES, first = (INDEX)get_global_id(0) * run * LANES;
    const INDEX count = get_global_id(0) + 1 < get_global_size(0) ? run * LANES : g->blocks - first;
    NO_UNROLL for (INDEX i = 0; i < count; i += LANES) {
        const INDEX block = min(first + i, last), start = block * g->length;
        const state head = load(in, g, start);
        state s = add(begin(head), head);
        NO_UNROLL for (int row = 1; row < g->rows; row++) s = add(s, load(in, g, start + row));
        store(out, g, block, 0, end(s, g->rows), divisor);
    }
}
