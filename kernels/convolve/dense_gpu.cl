// A dense filter on a GPU. A work-group makes a tile of TILE columns by ROWS rows, in each of
// `depth` planes. Work-item c loads column c and part of the halo into local memory, and sums
// column c. Groups run through columns, rows, planes and volumes, in that order.
//
// Local memory holds columns of PITCH numbers, an odd count of vectors, so that vector accesses
// down a column meet no bank conflict.
//
// With ROLLING, the sums of TAPS_Z output planes are kept in registers, and each input plane is
// loaded once for all of them. Without it, depth is 1. UNROLL_X unrolls the loop over the filter's
// columns.
//
// Tunables: ROWS (a multiple of 4), TILE (at least HALO) and depth.

#include "column.h"

#define LIVE_PLANES (ROLLING ? TAPS_Z : 1)
#define WINDOW (ROWS + TAPS_Y - 1)
#define VECTORS ((WINDOW + 3) / 4)
#define HALO ((TAPS_X - 1) * STEP)
#define HALO_COLUMNS (HALO > 0 ? HALO : 1)
// The number of halo rows that the group loads at once.
#define HALO_ROWS (TILE / HALO_COLUMNS)
#define HALO_LOADS ((WINDOW + HALO_ROWS - 1) / HALO_ROWS)

// sums[i] takes the plane under the i-th plane of the taps.
INLINE void add_plane(real sums[LIVE_PLANES][ROWS], local const real4 *column, TAP_SPACE const real *taps) {
#if UNROLL_X
    UNROLL
#else
    NO_UNROLL
#endif
    for (int kx = 0; kx < TAPS_X; kx++) {
        real window[4 * VECTORS];
        get_window(window, column + kx * STEP * (PITCH / 4), VECTORS);
        UNROLL for (int i = 0; i < LIVE_PLANES; i++) add_taps(sums[i], window, taps + (i * TAPS_X + kx) * TAPS_Y, TAPS_Y);
    }
}

INLINE void roll(real sums[LIVE_PLANES][ROWS]) {
    UNROLL for (int i = LIVE_PLANES - 1; i >= 0; i--)
        UNROLL for (int r = 0; r < ROWS; r++) sums[i][r] = i > 0 ? sums[i - 1][r] : 0;
}

// The samples of one plane that a work-item loads into registers, and then copies to local memory.
typedef struct {
    real column[4 * VECTORS], halo[HALO_LOADS];
} plane_samples;

// Where those samples are: its own column of the data, and every HALO_ROWS-th row of another.
typedef struct {
    index volume;
    int column, halo_column, halo_row;
    real fill, halo_fill;
} plane_columns;

INLINE bool loads_halo(plane_columns from, int i) { return HALO > 0 && from.halo_row < HALO_ROWS && from.halo_row + i * HALO_ROWS < WINDOW; }

INLINE void load_plane(plane_samples *next, plane_columns from, global const source *in, stencil s, int z, global const index *rows) {
    int from_z = TAPS_Z > 1 ? source_sample(s.z, z, s.mode) : 0;
    load_rows(next->column, WINDOW, view_of(in, from.volume, from_z, s.z.in_stride, from.column, rows, from.fill), 0);
    column_view halo = view_of(in, from.volume, from_z, s.z.in_stride, from.halo_column, rows, from.halo_fill);
    UNROLL for (int i = 0; i < HALO_LOADS; i++)
        if (loads_halo(from, i)) next->halo[i] = sample_at(halo, rows[from.halo_row + i * HALO_ROWS]);
}

kernel void dense_gpu(global const source *restrict in, STENCIL_ARGUMENTS, global const index *restrict rows, int depth) {
    local real4 columns[(TILE + HALO) * PITCH / 4];
    const int width = s.x.out * STEP, c = get_local_id(0), halo_c = TILE + c % HALO_COLUMNS;
    index group = get_group_id(0);
    int x = take_digit(&group, (width + TILE - 1) / TILE) * TILE;
    int y = take_digit(&group, (s.y.out + ROWS - 1) / ROWS) * ROWS;
    int z = TAPS_Z > 1 ? take_digit(&group, (s.z.out + depth - 1) / depth) * depth : 0;
    offsets at = volume_offsets(s, inner, group);
    TAP_SPACE const real *taps = TAPS_OF(at);
    rows += y;
    const index top = at.out + y * s.y.out_stride + x + c;

    // Columns that no output reads repeat the last one that is read, which is in the cache.
    const int last = width + HALO - 1;
    const plane_columns from = {at.in, source_column(s.x, min(x + c, last), STEP, s.mode), source_column(s.x, min(x + halo_c, last), STEP, s.mode),
                       c / HALO_COLUMNS, constant_at(c, cval), constant_at(halo_c, cval)};
    local real4 *column = columns + c * (PITCH / 4);
    local real *halo = (local real *)columns + halo_c * PITCH + from.halo_row;
    const int planes = TAPS_Z > 1 ? min(depth, (int)s.z.out - z) + TAPS_Z - 1 : 1;
    real sums[LIVE_PLANES][ROWS] = {{0}};
    plane_samples next = {{0}};
    load_plane(&next, from, in, s, z, rows);
    for (int p = 0; p < planes; p++) {
        put_window(column, next.column, VECTORS);
        UNROLL for (int i = 0; i < HALO_LOADS; i++)
            if (loads_halo(from, i)) halo[i * HALO_ROWS] = next.halo[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        // Loading the next plane overlaps with summing this one.
        if (p + 1 < planes) load_plane(&next, from, in, s, z + p + 1, rows);
        add_plane(sums, column, ROLLING || TAPS_Z == 1 ? taps : taps + p * TAPS_X * TAPS_Y);
        int done = p - (TAPS_Z - 1);
        if (done >= 0 && x + c < width) store_column(out, top + (z + done) * s.z.out_stride, s.y.out_stride, sums[LIVE_PLANES - 1], s.y.out - y);
        if (ROLLING) roll(sums);
#if TAPS_Z > 1
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
}
