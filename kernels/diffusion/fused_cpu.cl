// One iteration for CPUs. A work-item, alone in its group, sweeps a tile row by row in vectors of 16,
// and computes the flux through each face of the tile once. Work-items take the tiles in C order.
//
// `squares` has tiles of CELL_ROWS by COLUMNS, and leaves a sum for each 4 columns: down each column,
// then the columns in pairs. `update` has tiles of ROWS by COLUMNS. Tunables: ROWS and COLUMNS.

#include "spans.h"

#define VECTORS (COLUMNS / 16)

INLINE Span load_span(global const real *row, int x, int width) {
    if (x > 0 && x + 16 < width) return (Span){LOAD(global, row + x - 1), LOAD(global, row + x), LOAD(global, row + x + 1)};
    lanes v;
    if (x + 16 <= width) {
        v = LOAD(global, row + x);
    } else {
        v = row[width - 1];
        for (int k = x; k < width; k++) v = LANE_OFFSETS == (real)(k - x) ? (lanes)row[k] : v;
    }
    return (Span){(lanes)(row[max(x - 1, 0)], v.s012, v.s3456, v.s789abcde), v, (lanes)(v.s12345678, v.s9abc, v.sdef, row[min(x + 16, width - 1)])};
}

INLINE lanes columns_left(int x, int width) { return (real)min(width - x, 32) - LANE_OFFSETS; }

kernel void squares(PLANES) {
    Tile tile = find_tile(get_global_id(0), height, width, CELL_ROWS, COLUMNS);
    const int right = min(tile.x + COLUMNS, width), cells_across = (width + 3) / 4, cells_down = (height - 1) / CELL_ROWS + 1;
    in += tile.plane_start;
    out += (tile.plane_number * cells_down + tile.y / CELL_ROWS) * cells_across;
    lanes sums[VECTORS];
    for (int x = tile.x; x < right; x += 16) sums[(x - tile.x) / 16] = 0;
    for (int y = tile.y; y < min(tile.y + CELL_ROWS, height); y++) {
        global const real *above = in + row_start(y - 1, height, width), *below = in + row_start(y + 1, height, width);
        for (int x = tile.x, i = 0; x < right; x += 16, i++) {
            PREFETCH(below + width + x);
            Span here = load_span(in + (long)y * width, x, width);
            lanes weight = 0.5f;
            if (x == 0 || x + 16 >= width) weight = columns_left(x, width) == 1 || LANE_OFFSETS == (real)-x ? (lanes)1 : weight;
            lanes down = load_span(below, x, width).middle - load_span(above, x, width).middle;
            sums[i] = add_squares(sums[i], (here.right - here.left) * weight, down * derivative_weight(y, height));
        }
    }
    for (int x = tile.x, i = 0; x < right; x += 16, i++) {
        real4 cells = cell_sums(columns_left(x, width) > 0 ? sums[i] : (lanes)0);
        UNROLL for (int k = 0; k < 4; k++) if (x / 4 + k < cells_across) out[x / 4 + k] = ((real *)&cells)[k];
    }
}

kernel void update(PLANES, STEP) {
    Tile tile = find_tile(get_global_id(0), height, width, ROWS, COLUMNS);
    const int right = min(tile.x + COLUMNS, width);
    const real inverse_q = inverse_q_of(totals[tile.plane_number], pixels_over_2k2);
    in += tile.plane_start, out += tile.plane_start;
#define SPAN(y, x) load_span(in + row_start(y, height, width), x, width)
    lanes north[VECTORS];
    for (int x = tile.x, i = 0; x < right; x += 16, i++) north[i] = flux_between_rows(SPAN(tile.y - 1, x), SPAN(tile.y, x), inverse_q);
    for (int y = tile.y; y < min(tile.y + ROWS, height); y++) {
        Span above = SPAN(y - 1, tile.x), here = SPAN(y, tile.x), below = SPAN(y + 1, tile.x);
        real entering = flux_from_west(above, here, below, inverse_q).s0;
        for (int x = tile.x, i = 0; x < right; x += 16, i++) {
            PREFETCH(in + (y + 2L) * width + x);
            above = SPAN(y - 1, x), here = SPAN(y, x), below = SPAN(y + 1, x);
            lanes east = flux_eastward(above, here, below, inverse_q), south = flux_between_rows(here, below, inverse_q);
            Sides near = {here.left, here.right, above.middle, below.middle};
            Sides fluxes = {(lanes)(entering, east.s012, east.s3456, east.s789abcde), east, north[i], south};
            store_span(updated(here.middle, near, fluxes, dt), out + (long)y * width, x, width);
            entering = east.sf, north[i] = south;
        }
    }
}
