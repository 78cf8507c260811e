// Transposes a tile through local memory, so that GROUP work-items read along the input's rows and
// write along the output's. All sizes are powers of two.
//
// Writing part of a memory sector is slow. So with SKEW, a tile's share of each output row moves back
// to a multiple of SKEW elements, and the tile also reads the SKEW rows above it.

#include "tiles.h"

// A gap after each row, or after each 32 elements of shorter rows, spreads a column over the banks.
#define SPAN (WIDE < 32 ? 32 : WIDE)
#define PLACE(row, column) ((row) * WIDE + (column) + ((row) * WIDE + (column)) / SPAN)
#define AREA ((SKEW + HIGH) * WIDE)

// Element own + k × GROUP of lines of n, in terms that are constants once k is.
#define LINE(n) (own / (n) + k * GROUP / (n))
#define ALONG(n) (own % (n) + k * GROUP % (n))

kernel void transpose(global const ELEMENT *restrict in, global ELEMENT *restrict out, constant axis *restrict table, int rank,
                      long height, long width, long in_pitch, long out_pitch) {
    local ELEMENT held[AREA + AREA / SPAN];
    tile t;
    find_tile(&t, table, rank, height, width);
    const uint own = get_local_id(0) % GROUP;
    const int top = t.is_first ? 0 : -SKEW;
    in += t.in, out += t.out;
    ELEMENT values[AREA / GROUP];
    UNROLL for (uint k = 0; k < AREA / GROUP; k++) { // loads without a condition overlap
        const int row = min(max((int)LINE(WIDE) - SKEW, top), t.rows - 1), column = min((int)ALONG(WIDE), t.columns - 1);
        values[k] = in[row * (INDEX)in_pitch + column];
    }
    UNROLL for (uint k = 0; k < AREA / GROUP; k++) held[PLACE(LINE(WIDE), ALONG(WIDE))] = values[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint k = 0; k < HIGH * WIDE / GROUP; k++) {
        // Each line is rotated, so that neighbouring work-items write whole cache lines whatever the pitch.
        const uint column = LINE(HIGH), start = (uint)t.out + column * (uint)out_pitch, back = SKEW ? start & (SKEW - 1) : 0;
        const int row = (ALONG(HIGH) - start + back) % HIGH - back;
        if (row >= top && row < t.rows && column < t.columns) out[(int)column * (INDEX)out_pitch + row] = held[PLACE((uint)(SKEW + row), column)];
    }
}
