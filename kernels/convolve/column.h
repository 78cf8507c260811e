// The vertical filter of the GPU kernels: a work-item holds ROWS sums of one column in registers,
// so that each sample it loads feeds up to ROWS of them. TAPS_Y is the filter's length.
//
// A table, `rows`, resolves the vertical border. It holds the offset of the row at each position,
// or -1 for the constant, and runs on past the last tile. Only with CONSTANT can there be a -1.

#include "stencil.h"

// The most rows or taps that the loops below are given.
#define MAX_COUNT (ROWS + (TAPS_Y <= 128 ? TAPS_Y : 32))

typedef struct {
    global const source *in;
    index top;
    global const index *rows;
    bool beyond;
    real fill;
} column_view;

// A negative plane or column lies beyond an edge.
INLINE column_view view_of(global const source *in, index volume, int plane, index plane_stride, int column, global const index *rows, real fill) {
    bool beyond = CONSTANT && (plane | column) < 0;
    column_view view = {in, beyond ? 0 : volume + plane * plane_stride + column, rows, beyond, fill};
    return view;
}

// Offsets add up unsigned, which keeps a compiler from widening each to 64 bits first.
INLINE real sample_at(column_view column, index row) {
    return CONSTANT && (column.beyond || row < 0) ? column.fill : column.in[(uindex)column.top + row];
}

// Loads `count` samples from a position that is a multiple of 4. The count is a constant.
INLINE void load_rows(real *window, int count, column_view column, int position) {
    UNROLL for (int i = 0; i < MAX_COUNT; i += 4) {
        if (i >= count) continue;
        index4 four = *(global const index4 *)(column.rows + position + i);
        index offsets[4] = {four.x, four.y, four.z, four.w};
        UNROLL for (int j = 0; j < 4; j++)
            if (i + j < count) window[i + j] = sample_at(column, offsets[j]);
    }
}

INLINE void add_taps(real sums[ROWS], const real *window, TAP_SPACE const real *taps, int count) {
    UNROLL for (int k = 0; k < MAX_COUNT - ROWS; k++) {
        if (k >= count) continue;
        real tap = taps[k];
        UNROLL for (int r = 0; r < ROWS; r++) sums[r] = ADD_TAP(tap, window[r + k], sums[r]);
    }
}

// These two move a constant count of vectors between registers and a column in local memory.
INLINE void put_window(local real4 *column, const real *window, int vectors) {
    UNROLL for (int q = 0; q < MAX_COUNT / 4 + 1; q++)
        if (q < vectors) column[q] = (real4)(window[4 * q], window[4 * q + 1], window[4 * q + 2], window[4 * q + 3]);
}

INLINE void get_window(real *window, local const real4 *column, int vectors) {
    UNROLL for (int q = 0; q < MAX_COUNT / 4 + 1; q++) {
        if (q >= vectors) continue;
        real4 four = column[q];
        window[4 * q] = four.x, window[4 * q + 1] = four.y, window[4 * q + 2] = four.z, window[4 * q + 3] = four.w;
    }
}

// Stores the sums that lie within the `count` rows that are left.
INLINE void store_column(global real *out, uindex top, index stride, const real sums[ROWS], int count) {
    if (count >= ROWS) {
        UNROLL for (int r = 0; r < ROWS; r++) out[top + r * stride] = CANONICAL(sums[r]);
        return;
    }
    UNROLL for (int r = 0; r < ROWS; r++)
        if (r < count) out[top + r * stride] = CANONICAL(sums[r]);
}
