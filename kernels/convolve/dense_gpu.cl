// A dense filter on a GPU. A work-group makes a tile of `tile` columns by ROWS rows, in each of
// `depth` planes. Work-item c loads column c of the tile and its halo into local memory, and the
// first `tile` of them sum. Groups run through columns, rows, planes and volumes, in that order.
//
// Local memory holds columns of PITCH numbers, an odd count of vectors, so that vector accesses
// down a column meet no bank conflict.
//
// With ROLLING, sums for TAPS_Z planes are open at once and each plane is loaded once for all of
// them. Without, depth is 1.
//
// Tunables: ROWS (a multiple of 4), tile and depth.

#include "column.h"

#define OPEN (ROLLING ? TAPS_Z : 1)
#define WINDOW (ROWS + TAPS_Y - 1)
#define QUADS ((WINDOW + 3) / 4)

INLINE void put_window(local real4 *column, const real *window) {
#pragma unroll
    for (int q = 0; q < QUADS; q++) column[q] = (real4)(window[4 * q], window[4 * q + 1], window[4 * q + 2], window[4 * q + 3]);
}

INLINE void get_window(real *window, local const real4 *column) {
#pragma unroll
    for (int q = 0; q < QUADS; q++) {
        real4 four = column[q];
        window[4 * q] = four.x, window[4 * q + 1] = four.y, window[4 * q + 2] = four.z, window[4 * q + 3] = four.w;
    }
}

// sums[i] takes the plane under the i-th plane of the taps.
INLINE void add_plane(real sums[OPEN][ROWS], local const real4 *column, int step, TAP_SPACE const real *taps) {
#ifdef TAPS_BY_VALUE
#pragma unroll
#else
#pragma unroll 1
#endif
    for (int kx = 0; kx < TAPS_X; kx++) {
        real window[4 * QUADS];
        get_window(window, column + kx * step * (PITCH / 4));
#pragma unroll
        for (int i = 0; i < OPEN; i++) add_taps(sums[i], window, taps + (i * TAPS_X + kx) * TAPS_Y, TAPS_Y);
    }
}

INLINE void roll(real sums[OPEN][ROWS]) {
#pragma unroll
    for (int i = OPEN - 1; i >= 0; i--)
#pragma unroll
        for (int r = 0; r < ROWS; r++) sums[i][r] = i > 0 ? sums[i - 1][r] : 0;
}

INLINE void load_plane(real *window, global const source *in, stencil s, int z, int from, global const index *rows, real fill) {
    int from_z = TAPS_Z > 1 ? source_sample(s.z, z, s.mode) : 0;
    load_rows(window, WINDOW, view_of(in, from_z, s.z.in_stride, from, rows, fill), 0);
}

kernel void dense_gpu(global const source *restrict in, STENCIL_ARGUMENTS, global const index *restrict rows,
                      local real4 *columns, int tile, int depth) {
    const int width = s.x.out * STEP, halo = (TAPS_X - 1) * STEP, c = get_local_id(0);
    index group = get_group_id(0);
    int column = take_digit(&group, (width + tile - 1) / tile) * tile + c;
    int y = take_digit(&group, (s.y.out + ROWS - 1) / ROWS) * ROWS;
    int z = TAPS_Z > 1 ? take_digit(&group, (s.z.out + depth - 1) / depth) * depth : 0;
    offsets at = volume_offsets(s, inner, group);
    TAP_SPACE const real *taps = TAPS_OF(at);
    in += at.in, rows += y;
    out += at.out + y * s.y.out_stride + column;
    columns += c * (PITCH / 4);

    const bool loads = c < tile + halo && column < width + halo, adds = c < tile && column < width;
    const int from = loads ? source_column(s.x, column, STEP, s.mode) : 0;
    const int planes = TAPS_Z > 1 ? min(depth, (int)s.z.out - z) + TAPS_Z - 1 : 1;
    const real fill = constant_at(column, cval);
    real sums[OPEN][ROWS] = {{0}}, next[4 * QUADS] = {0};
    if (loads) load_plane(next, in, s, z, from, rows, fill);
    for (int p = 0; p < planes; p++) {
        if (loads) put_window(columns, next);
        barrier(CLK_LOCAL_MEM_FENCE);
        // The next plane travels while this one is summed.
        if (loads && p + 1 < planes) load_plane(next, in, s, z + p + 1, from, rows, fill);
        if (adds) {
            add_plane(sums, columns, STEP, ROLLING || TAPS_Z == 1 ? taps : taps + p * TAPS_X * TAPS_Y);
            int done = p - (TAPS_Z - 1);
            if (done >= 0) store_column(out + (z + done) * s.z.out_stride, s.y.out_stride, sums[OPEN - 1], s.y.out - y);
            if (ROLLING) roll(sums);
        }
#if TAPS_Z > 1
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
}
