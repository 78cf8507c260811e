// A later pass over spreads, which has too little work to hide the wait for its loads or its divisions. So each work-item loads
// one state of TERMS rows by COLUMNS columns and finds its share, and those of the first row merge their columns.

#include "pass.h"

kernel __attribute__((reqd_work_group_size(COLUMNS * TERMS, 1, 1)))
void reduce(global const IN *restrict in, global uchar *restrict out, constant geometry *restrict g, long divisor) {
    local state held[TERMS][COLUMNS] __attribute__((aligned(16)));
    local lanes shares[TERMS][COLUMNS];
    const int row = get_local_id(0) / COLUMNS, place = get_local_id(0) % COLUMNS;
    const INDEX pieces = g->blocks * g->chunks[0] * g->strips[0], own = get_group_id(0) * COLUMNS + place;
    const piece p = piece_of(g, min(own, pieces - 1));
    const INDEX start = p.start + p.strip;
    state s = load(in, g, start + min(row, p.rows - 1) * g->width);
    held[row][place] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    lanes count = 0;
    UNROLL for (int k = 0; k < TERMS - 1; k++) count += k < row ? held[k][place].plane[COUNT] : 0;
    shares[row][place] = share_of(count, s);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row == 0) {
        s = begin(s);
        UNROLL for (int k = 0; k < TERMS; k++) {
            const state merged = merge_spreads(s, held[k][place], shares[k][place]);
            if (k < p.rows) s = merged;
        }
        s = merge_incomplete(end(s, p.rows), in, g, start + p.rows * g->width, p.leftover - p.strip);
    }
    const int member = FOLD ? place % FOLDED : 0;
#if FOLD
    NO_UNROLL for (int apart = FOLDED / 2; apart > 0; apart /= 2) {
        if (row == 0 && member >= apart && member < 2 * apart) held[0][place] = s;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (row == 0 && member < apart) s = merge(s, held[0][place + apart]);
    }
#endif
    if (row == 0 && member == 0 && own < pieces) store(out, g, p.chunk, p.strip, s, divisor);
}
