// A 2-D filter on a GPU, for narrow rows. A tile is ROWS whole rows, and tiles share work-groups as packed.h
// describes. They run through rows, then volumes. Work-item c puts column c of the data in
// local memory, and sums column c of the result. No halo is stored: `sources` has the column that stands
// at each position of a row with its borders, or -1 for the constant.
//
// With SEPARABLE the vertical taps come first, and a column is filtered before it is stored. Local columns
// are as in dense_gpu.cl. The tunable is ROWS, a multiple of 4.

#include "column.h"
#include "packed.h"

#define WINDOW (ROWS + TAPS_Y - 1)
#define STORED_TAPS (SEPARABLE ? 1 : TAPS_Y)
#define VECTORS ((ROWS + STORED_TAPS + 2) / 4)

kernel void narrow_gpu(global const source *restrict in, STENCIL_ARGUMENTS, global const index *restrict rows,
                       local real4 *columns, global const int *restrict sources) {
    const int c = get_local_id(0);
    index volume = tile_number();
    const int y = take_digit(&volume, (s.y.out + ROWS - 1) / ROWS) * ROWS;
    const offsets at = volume_offsets(s, inner, volume);
    TAP_SPACE const real *taps = TAPS_OF(at);
    columns += tile_in_group() * get_local_size(0) * (VECTORS | 1);

    if (volume < s.volumes && c < s.x.in * STEP) {
        const column_view column = view_of(in, at.in, 0, 0, c, rows, constant_at(c, cval));
        real window[WINDOW + 3] = {0}, sums[ROWS] = {0};
        if (TAPS_Y > 1) load_rows(window, WINDOW, column, y);
        else UNROLL for (int r = 0; r < ROWS; r++) window[r] = sample_at(column, min((index)y + r, s.y.out - 1) * s.y.in_stride);
        if (SEPARABLE) add_taps(sums, window, taps, TAPS_Y);
        put_window(columns + c * (VECTORS | 1), SEPARABLE ? sums : window, VECTORS);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (volume >= s.volumes || c >= s.x.out * STEP) return;

    real sums[ROWS] = {0};
#if UNROLL_X
    UNROLL
#else
    NO_UNROLL
#endif
    for (int kx = 0; kx < TAPS_X; kx++) {
        const int from = sources[c + kx * STEP];
        real window[4 * VECTORS];
        if (CONSTANT && from < 0) UNROLL for (int r = 0; r < 4 * VECTORS; r++) window[r] = constant_at(c, cval);
        else get_window(window, columns + from * (VECTORS | 1), VECTORS);
        add_taps(sums, window, taps + (SEPARABLE ? TAPS_Y + kx : kx * TAPS_Y), STORED_TAPS);
    }
    store_column(out, at.out + y * s.y.out_stride + c, s.y.out_stride, sums, s.y.out - y);
}
