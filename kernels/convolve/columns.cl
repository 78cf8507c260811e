// Any stencil, without local memory: one work-item for ROWS outputs of a column, over a flat grid
// with the column fastest. It is the GPU schedule for a filter across rows alone, and serves
// every device where a filter is too large for a tile.
//
// Tunables: ROWS, a multiple of 4.

#include "column.h"

kernel void columns(global const real *restrict in, STENCIL_ARGUMENTS, global const index *restrict rows) {
    index item = get_global_id(0);
    int column = take_digit(&item, s.x.out * s.step);
    int y = take_digit(&item, (s.y.out + ROWS - 1) / ROWS) * ROWS;
    int z = take_digit(&item, s.z.out);
    if (item >= s.volumes) return;
    offsets at = volume_offsets(s, inner, item);
    taps += at.taps;

    real sums[ROWS] = {0};
    for (int kz = 0; kz < s.z.taps; kz++) {
        int from_z = source_sample(s.z, z + kz, s.mode);
        for (int kx = 0; kx < s.x.taps; kx++, taps += TAPS_Y) {
            int from = source_column(s.x, column + kx * s.step, s.step, s.mode);
            index start = (from_z | from) < 0 ? -1 : at.in + from_z * s.z.in_stride + from;
            add_column(sums, in, start, rows + y, constant_at(column, cval), taps);
        }
    }
    store_column(out + at.out + z * s.z.out_stride + y * s.y.out_stride + column, s.y.out_stride, sums, s.y.out - y);
}
