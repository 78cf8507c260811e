// A filter along rows on a GPU, after one down columns if TAPS_Y is above 0. The vertical taps
// come first. A work-group makes a tile of `tile` columns by ROWS rows: work-items fill a column
// of local memory each, then filter it along rows, four outputs at a time. Groups run through
// columns, rows and volumes, in that order.
//
// Rows need not be aligned. Each is shifted left, by at most `slack` columns, to where its stores
// are whole vectors. Local rows have `pitch` numbers and begin with a margin of four for that.
//
// With FOLDED the data is one row, of which each local row takes the next `tile` columns.
//
// Tunables: ROWS (a multiple of 4) and tile.

#include "stencil.h"
#if TAPS_Y > 0
#include "column.h"
#endif

#define MARGIN 4
#define CHUNK_X (STEP <= 2 ? 32 : 8)
#define QUADS_FOR(taps) ((((taps) - 1) * STEP + 7) / 4)

// Fetches one column of the tile, of which `count` rows are within the result.
INLINE void fetch_column(real values[ROWS], global const real *in, stencil s, global const index *rows,
                         int y, int count, int column, int tile, real fill, TAP_SPACE const real *taps) {
#if FOLDED
    int from[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) from[r] = r < count ? source_column(s.x, max(column + r * tile, 0), STEP, s.mode) : -1;
#pragma unroll
    for (int r = 0; r < ROWS; r++) values[r] = from[r] < 0 ? fill : in[from[r]];
#else
    int from = source_column(s.x, max(column, 0), STEP, s.mode);
#pragma unroll
    for (int r = 0; r < ROWS; r++) values[r] = from < 0 ? fill : 0;
    if (from < 0) return;
#if TAPS_Y > 0
    add_column(values, in, from, rows + y, fill, taps);
#else
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (r < count) values[r] = in[(y + r) * s.y.in_stride + from];
#endif
#endif
}

INLINE real4 add_chunk(real4 sums, local const real4 *line, TAP_SPACE const real *taps, int count) {
    real window[4 * QUADS_FOR(CHUNK_X)];
#pragma unroll
    for (int q = 0; q < QUADS_FOR(CHUNK_X); q++) {
        if (q >= QUADS_FOR(count)) continue;
        real4 four = line[q];
        window[4 * q] = four.x, window[4 * q + 1] = four.y, window[4 * q + 2] = four.z, window[4 * q + 3] = four.w;
    }
#pragma unroll
    for (int k = 0; k < CHUNK_X; k++) {
        const real *w = window + k * STEP;
        if (k < count) sums = fma((real4)taps[k], (real4)(w[0], w[1], w[2], w[3]), sums);
    }
    return sums;
}

INLINE real4 along_row(local const real4 *line, TAP_SPACE const real *taps) {
    const int rest = TAPS_X % CHUNK_X;
    real4 sums = 0;
#pragma unroll 1
    for (int k = 0; k < TAPS_X - rest; k += CHUNK_X) sums = add_chunk(sums, line + k * STEP / 4, taps + k, CHUNK_X);
    if (rest > 0) sums = add_chunk(sums, line + (TAPS_X - rest) * STEP / 4, taps + TAPS_X - rest, rest);
    return CANONICAL(sums);
}

// Stores those of four outputs that lie within a row. row + column is aligned.
INLINE void store_four(global real *row, int column, int width, real4 four) {
    if (column >= 0 && column + 4 <= width) {
        *(global real4 *)(row + column) = four;
        return;
    }
    if ((uint)column < width) row[column] = four.x;
    if ((uint)(column + 1) < width) row[column + 1] = four.y;
    if ((uint)(column + 2) < width) row[column + 2] = four.z;
    if ((uint)(column + 3) < width) row[column + 3] = four.w;
}

kernel void separable_gpu(global const real *restrict in, STENCIL_ARGUMENTS, global const index *restrict rows,
                          local real4 *lines, int tile, int pitch, int slack) {
    const int width = s.x.out * STEP, halo = (TAPS_X - 1) * STEP, item = get_local_id(0), items = get_local_size(0);
    const int reach = FOLDED ? ROWS * tile : tile;
    index group = get_group_id(0);
    const int x = take_digit(&group, (width + slack + reach - 1) / reach) * reach;
    const int y = take_digit(&group, (s.y.out + ROWS - 1) / ROWS) * ROWS;
    const int count = min(ROWS, FOLDED ? (width + slack - x + tile - 1) / tile : (int)s.y.out - y);
    offsets at = volume_offsets(s, inner, group);
    in += at.in, taps += at.taps;
    const index first_row = at.out + y * s.y.out_stride, stride = FOLDED ? 0 : s.y.out_stride;
    const int first_shift = first_row & 3, next_shift = stride & 3;

    for (int c = item - slack; c < min(tile, width + slack - x) + halo; c += items) {
        real values[ROWS];
        fetch_column(values, in, s, rows, y, count, x + c, tile, constant_at(x + c, cval), taps);
        local real *column = (local real *)lines + MARGIN + c;
#pragma unroll
        for (int r = 0; r < ROWS; r++) column[r * pitch + ((first_shift + r * next_shift) & 3)] = values[r];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int quads = tile / 4, skip_rows = items / quads, skip_quads = items % quads;
    for (int r = item / quads, q = item % quads; r < count;) {
        int column = x + (FOLDED ? r * tile : 0) + 4 * q - ((first_shift + r * next_shift) & 3);
        if (column < width)
            store_four(out + first_row + r * stride, column, width, along_row(lines + r * (pitch / 4) + MARGIN / 4 + q, taps + TAPS_Y));
        r += skip_rows, q += skip_quads;
        if (q >= quads) r++, q -= quads;
    }
}
