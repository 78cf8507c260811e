// One iteration for CPUs, on planes of COLUMNS columns, at most 16. A vector holds as many whole rows as fit.
// A work-item, alone in its group, copies a tile of ROWS rows with one more above and below.
// Work-items take the tiles in C order, and `squares` leaves the same sums as in fused_cpu.cl.
// The tunable is ROWS, a multiple of CELL_ROWS.

#include "spans.h"

#define VECTOR_ROWS (16 / COLUMNS)
#define LINES ((ROWS + 2) * COLUMNS + 32)
#define CELLS ((COLUMNS + 3) / 4)
#define LANE_COLUMNS (LANE_NUMBERS % COLUMNS)

// Returns the tile's height. Line 0 is the row above it.
INLINE int copy_tile(real lines[LINES], global const real *in, Tile tile, int height) {
    const int rows = min(ROWS, height - tile.y), count = rows * COLUMNS;
    in += tile.plane_start;
    global const real *first = in + (long)tile.y * COLUMNS;
    UNROLL for (int x = 0; x < COLUMNS; x++) lines[x] = in[row_start(tile.y - 1, height, COLUMNS) + x];
    int i = 0;
    for (; i + 16 <= count; i += 16) STORE(private, lines + COLUMNS + i, LOAD(global, first + i));
    NO_UNROLL for (; i < count; i++) lines[COLUMNS + i] = first[i];
    UNROLL for (int x = 0; x < COLUMNS; x++) lines[COLUMNS + count + x] = in[row_start(tile.y + rows, height, COLUMNS) + x];
    // The last vectors overhang, and stray denormals there would be slow.
    UNROLL for (int k = 0; k < 2; k++) STORE(private, lines + 2 * COLUMNS + count + 16 * k, (lanes)0);
    return rows;
}

INLINE lanes moved(lanes v, int16 from) { return shuffle(v, CONCAT(convert_, CONCAT(u, BITS))(from)); }

INLINE Span span_at(const real *lines, int line) {
    lanes v = LOAD(private, lines + line * COLUMNS);
    // A comparison that holds is −1.
    return (Span){moved(v, LANE_NUMBERS + (LANE_COLUMNS > 0)), v, moved(v, LANE_NUMBERS - (LANE_COLUMNS < COLUMNS - 1))};
}

// The order of the sums leaves room for only one row in a vector.
kernel void squares(PLANES) {
    const Tile tile = find_tile(get_global_id(0), height, COLUMNS, ROWS, COLUMNS);
    real lines[LINES];
    const int rows = copy_tile(lines, in, tile, height);
    out += (tile.plane_number * ((height - 1) / CELL_ROWS + 1) + tile.y / CELL_ROWS) * CELLS;
    const lanes weight = LANE_OFFSETS == 0 || LANE_OFFSETS == COLUMNS - 1 ? (lanes)1 : (lanes)0.5f;
    for (int top = 0; top < rows; top += CELL_ROWS, out += CELLS) {
        lanes sum = 0;
        for (int y = top; y < min(top + CELL_ROWS, rows); y++) {
            PREFETCH(in + tile.plane_start + (long)(tile.y + rows + y) * COLUMNS);
            Span here = span_at(lines, y + 1);
            lanes down = span_at(lines, y + 2).middle - span_at(lines, y).middle;
            sum = add_squares(sum, (here.right - here.left) * weight, down * derivative_weight(tile.y + y, height));
        }
        real4 cells = cell_sums(LANE_OFFSETS < COLUMNS ? sum : (lanes)0);
        UNROLL for (int k = 0; k < CELLS; k++) out[k] = ((real *)&cells)[k];
    }
}

kernel void update(PLANES, STEP) {
    const Tile tile = find_tile(get_global_id(0), height, COLUMNS, ROWS, COLUMNS);
    const real inverse_q = inverse_q_of(totals[tile.plane_number], pixels_over_2k2);
    real lines[LINES], downward[LINES];
    const int rows = copy_tile(lines, in, tile, height);
    const long start = tile.plane_start + (long)tile.y * COLUMNS;
    for (int y = 0; y < rows + VECTOR_ROWS; y += VECTOR_ROWS)
        STORE(private, downward + y * COLUMNS, flux_between_rows(span_at(lines, y), span_at(lines, y + 1), inverse_q));
    for (int y = 0; y < rows; y += VECTOR_ROWS) {
        PREFETCH(in + start + (rows + y) * COLUMNS);
        Span above = span_at(lines, y), here = span_at(lines, y + 1), below = span_at(lines, y + 2);
        Sides near = {here.left, here.right, above.middle, below.middle};
        Sides fluxes = {flux_from_west(above, here, below, inverse_q), flux_eastward(above, here, below, inverse_q),
                        LOAD(private, downward + y * COLUMNS), LOAD(private, downward + (y + 1) * COLUMNS)};
        store_span(updated(here.middle, near, fluxes, dt), out + start, y * COLUMNS, rows * COLUMNS);
    }
}
