// The vertical filter of the GPU kernels: a work-item holds ROWS sums of one column in registers,
// so that each sample it loads feeds up to ROWS of them. TAPS_Y is the filter's length.
//
// A table resolves the vertical border. It holds the offset of the row at each position, or -1
// for the constant, and runs on to the end of the last tile.

#include "stencil.h"

// Longer filters go in chunks, which bounds both the registers and the code.
#define CHUNK_Y (TAPS_Y < 32 ? TAPS_Y : 32)
#define WINDOW (ROWS + CHUNK_Y - 1)

// Loads the first `count` samples of a window. A negative `start` is a column beyond the edge.
INLINE void load_window(real window[WINDOW], int count, global const real *in, index start,
                        global const index *rows, real fill) {
    in += start;
#pragma unroll
    for (int i = 0; i < WINDOW; i += 4) {
        index4 four = i < count ? *(global const index4 *)(rows + i) : -1;
        index offsets[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int j = 0; j < 4; j++)
            if (i + j < WINDOW && i + j < count) window[i + j] = (offsets[j] | start) < 0 ? fill : in[offsets[j]];
    }
}

INLINE void add_taps(real sums[ROWS], const real *window, TAP_SPACE const real *taps, int count) {
#pragma unroll
    for (int k = 0; k < CHUNK_Y; k++) {
        if (k >= count) continue;
        real tap = taps[k];
#pragma unroll
        for (int r = 0; r < ROWS; r++) sums[r] = fma(tap, window[r + k], sums[r]);
    }
}

// Adds all TAPS_Y taps of one column of global memory.
INLINE void add_column(real sums[ROWS], global const real *in, index start, global const index *rows,
                       real fill, TAP_SPACE const real *taps) {
    const int rest = TAPS_Y % CHUNK_Y;
    real window[WINDOW];
#pragma unroll 1
    for (int k = 0; k < TAPS_Y - rest; k += CHUNK_Y) {
        load_window(window, WINDOW, in, start, rows + k, fill);
        add_taps(sums, window, taps + k, CHUNK_Y);
    }
    if (rest == 0) return;
    load_window(window, ROWS + rest - 1, in, start, rows + TAPS_Y - rest, fill);
    add_taps(sums, window, taps + TAPS_Y - rest, rest);
}

// Stores the sums that lie within the `count` rows that are left.
INLINE void store_column(global real *out, index stride, const real sums[ROWS], int count) {
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (r < count) out[r * stride] = CANONICAL(sums[r]);
}
