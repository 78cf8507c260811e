// A filter down columns if TAPS_Y is above 0, then one along rows if FILTERS_X, on a CPU. The
// vertical taps come first. strip.h has the launch geometry.
//
// Tunables: ROWS, STRIP (a multiple of 64), band and streams.

#include "strip.h"

#define CHUNK_Y 32
// So many sums along a row are open at once, to hide the latency of an fma.
#define CHAINS 4

INLINE real16 fetch(global const source *in, index row, real16 fill) { return row < 0 ? fill : READ(in + row); }

// Adds `count` taps to ROWS vectors, through a window of rows that slides in registers.
INLINE void add_chunk(real16 sums[ROWS], global const source *in, global const index *rows, real16 fill,
                      global const real *taps, int count) {
    real16 window[ROWS + CHUNK_Y - 1];
#pragma unroll
    for (int r = 0; r < ROWS - 1; r++) window[r] = fetch(in, rows[r], fill);
#pragma unroll
    for (int k = 0; k < CHUNK_Y; k++) {
        if (k >= count) continue;
        window[k + ROWS - 1] = fetch(in, rows[k + ROWS - 1], fill);
#pragma unroll
        for (int r = 0; r < ROWS; r++) sums[r] = fma((real16)taps[k], window[r + k], sums[r]);
    }
}

INLINE void down_vector(local real *lines, global const source *in, global const index *rows, real16 fill, global const real *taps) {
    const int rest = TAPS_Y % CHUNK_Y;
    real16 sums[ROWS] = {0};
#pragma unroll 1
    for (int k = 0; k < TAPS_Y - rest; k += CHUNK_Y) add_chunk(sums, in, rows + k, fill, taps + k, CHUNK_Y);
    if (rest > 0) add_chunk(sums, in, rows + TAPS_Y - rest, fill, taps + TAPS_Y - rest, rest);
#pragma unroll
    for (int r = 0; r < ROWS; r++) STORE(local, lines + r * PITCH, FILTERS_X ? sums[r] : CANONICAL(sums[r]));
}

INLINE real down_column(global const source *in, global const index *rows, real fill, global const real *taps) {
    real sum = 0;
    for (int k = 0; k < TAPS_Y; k++) sum = fma(taps[k], rows[k] < 0 ? fill : in[rows[k]], sum);
    return CANONICAL(sum);
}

// Fills `count` local rows with what the filter along rows reads for a strip.
INLINE void fill_lines(local real *lines, global const source *in, stencil s, global const index *rows,
                       int x, int y, int columns, int count, real cval, global const real *taps) {
    const inside part = inside_of(s.x, x, columns);
    for (int next = part.begin; next < part.end; next += LANES) {
        int c = min(next, part.end - LANES), from = c + part.shift;
        if (TAPS_Y > 0)
            down_vector(lines + c, in + from, rows + y, constants_at(from, cval), taps);
        else
            for (int r = 0; r < count; r++) STORE(local, lines + r * PITCH + c, READ(in + (y + r) * s.y.in_stride + from));
    }
    for (int c = part.begin > 0 ? 0 : part.end; c < columns; c = c + 1 == part.begin ? part.end : c + 1) {
        int from = source_column(s.x, x + c, STEP, s.mode), twin = from - part.shift;
        real fill = constant_at(x + c, cval);
        if (from < 0)
            for (int r = 0; r < ROWS; r++) lines[r * PITCH + c] = fill;
        else if (twin >= part.begin && twin < part.end)
            for (int r = 0; r < ROWS; r++) lines[r * PITCH + c] = lines[r * PITCH + twin];
        else
            for (int r = 0; r < count; r++)
                lines[r * PITCH + c] = TAPS_Y > 0 ? down_column(in + from, rows + y + r, fill, taps) : in[(y + r) * s.y.in_stride + from];
    }
}

// Filters `chains` vectors of a row in place, and prefetches as many at `later`.
INLINE void along_vectors(local real *line, global const real *taps, int chains, global const source *later) {
    real16 sums[CHAINS] = {0};
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        if (i < chains) PREFETCH(later + i * LANES);
#if TAPS_X <= 16
#pragma unroll
#endif
    for (int k = 0; k < TAPS_X; k++)
#pragma unroll
        for (int i = 0; i < CHAINS; i++)
            if (i < chains) sums[i] = fma((real16)taps[k], LOAD(line + i * LANES + k * STEP), sums[i]);
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        if (i < chains) STORE(local, line + i * LANES, CANONICAL(sums[i]));
}

INLINE void along_row(local real *line, int columns, global const real *taps, global const source *later) {
    int c = 0;
    for (; c + (CHAINS - 1) * LANES < columns; c += CHAINS * LANES) along_vectors(line + c, taps, CHAINS, later + c);
    for (; c < columns; c += LANES) along_vectors(line + c, taps, 1, later + c);
}

kernel void separable_cpu(global const source *restrict in, STENCIL_ARGUMENTS, global const index *restrict rows,
                          int panel, int band, int streams) {
    local real16 vectors[ROWS * PITCH / LANES];
    local real *lines = (local real *)vectors;
    const share own = own_share(s, inner, panel, band);
    global const real *taps = TAPS_OF(own.at);
    in += own.at.in;
    for (int y = own.y; y < own.y_end; y += ROWS) {
        int count = min(ROWS, own.y_end - y);
        for (int x = own.x; x < own.x_end; x += STRIP) {
            int columns = min(STRIP, own.x_end - x);
            fill_lines(lines, in, s, rows, x, y, columns + HALO, count, cval, taps);
            index at = own.at.out + y * s.y.out_stride + x;
            bool together = stores_together(columns, s.y.out_stride);
            for (int r = 0; r < count; r++) {
                if (FILTERS_X) along_row(lines + r * PITCH, columns, taps + TAPS_Y, in + row_ahead(s.y, y + r) + x);
                if (!together) store_run(out, at + r * s.y.out_stride, lines + r * PITCH, columns, streams);
            }
            if (together) store_together(out, at, lines, columns, count, streams);
        }
    }
}
