// A dense filter on a CPU. For each plane under the filter, a strip is copied to local memory with
// its borders, and added to the strip's sums. strip.h has the launch geometry.
//
// Tunables: ROWS, STRIP (a multiple of 16), band and streams.

#include "strip.h"

#define LINES (ROWS + TAPS_Y - 1)

// Copies a strip of the plane at `in`, or of constants if the plane lies `beyond` an edge.
INLINE void fill_lines(local real *lines, global const source *in, bool beyond, stencil s, global const index *rows,
                       int x, int columns, real cval) {
    const inside part = inside_of(s.x, x, columns);
    for (int r = 0; r < LINES; r++) {
        bool constant_row = beyond || rows[r] < 0;
        global const source *row = in + rows[r] + part.shift;
        for (int next = part.begin; next < part.end; next += LANES) {
            int c = min(next, part.end - LANES);
            STORE(local, lines + r * PITCH + c, constant_row ? constants_at(x + c, cval) : READ(row + c));
        }
    }
    for (int c = part.begin > 0 ? 0 : part.end; c < columns; c = c + 1 == part.begin ? part.end : c + 1) {
        int from = beyond ? -1 : source_column(s.x, x + c, STEP, s.mode);
        for (int r = 0; r < LINES; r++) lines[r * PITCH + c] = (from | rows[r]) < 0 ? constant_at(x + c, cval) : in[rows[r] + from];
    }
}

// Adds one plane of taps to ROWS vectors, through a window of rows that slides in registers.
INLINE void add_plane(real16 sums[ROWS], local const real *lines, global const real *taps) {
#pragma unroll 1
    for (int kx = 0; kx < TAPS_X; kx++, lines += STEP, taps += TAPS_Y) {
        real16 window[LINES];
#pragma unroll
        for (int r = 0; r < ROWS - 1; r++) window[r] = LOAD(lines + r * PITCH);
#pragma unroll
        for (int k = 0; k < TAPS_Y; k++) {
            window[k + ROWS - 1] = LOAD(lines + (k + ROWS - 1) * PITCH);
#pragma unroll
            for (int r = 0; r < ROWS; r++) sums[r] = fma((real16)taps[k], window[r + k], sums[r]);
        }
    }
}

// Adds a plane to the sums of a strip, or starts them, and prefetches rows at `later`.
INLINE void add_to_strip(local real *results, bool starts, local const real *lines, int columns, global const real *taps,
                         global const source *later, index stride) {
    for (int c = 0; c < columns; c += LANES) {
        real16 sums[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            sums[r] = starts ? 0 : LOAD(results + r * PITCH + c);
            PREFETCH(later + r * stride + c);
        }
        add_plane(sums, lines + c, taps);
#pragma unroll
        for (int r = 0; r < ROWS; r++) STORE(local, results + r * PITCH + c, CANONICAL(sums[r]));
    }
}

kernel void dense_cpu(global const source *restrict in, STENCIL_ARGUMENTS, global const index *restrict rows,
                      int panel, int band, int streams) {
    local real16 vectors[(LINES + ROWS) * PITCH / LANES];
    local real *lines = (local real *)vectors, *results = lines + LINES * PITCH;
    const share own = own_share(s, inner, panel, band);
    global const real *taps = TAPS_OF(own.at);
    in += own.at.in;
    for (int y = own.y; y < own.y_end; y += ROWS) {
        int count = min(ROWS, own.y_end - y);
        for (int x = own.x; x < own.x_end; x += STRIP) {
            int columns = min(STRIP, own.x_end - x);
            for (int kz = 0; kz < s.z.taps; kz++) {
                int from_z = source_sample(s.z, own.z + kz, s.mode);
                global const source *plane = in + max(from_z, 0) * s.z.in_stride;
                fill_lines(lines, plane, from_z < 0, s, rows + y, x, columns + HALO, cval);
                add_to_strip(results, kz == 0, lines, columns, taps + kz * TAPS_X * TAPS_Y, plane + row_ahead(s.y, y) + x, s.y.in_stride);
            }
            index at = own.at.out + own.z * s.z.out_stride + y * s.y.out_stride + x;
            if (stores_together(columns, s.y.out_stride))
                store_together(out, at, results, columns, count, streams);
            else
                for (int r = 0; r < count; r++) store_run(out, at + r * s.y.out_stride, results + r * PITCH, columns, streams);
        }
    }
}
