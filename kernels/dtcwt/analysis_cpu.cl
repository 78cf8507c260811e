// One fused level of the forward transform, scheduled for CPUs.
//
// A tile is up to WIDTH blocks of one row of blocks, and rows are numbered through all planes. Each
// work-item does one tile in vectors, with the filtered lines in its private memory.
//
// Tunables: WIDTH, a multiple of LANES.

#define LINE_SPACE private
#define PITCH WHOLE_VECTORS(STEP_IN * WIDTH + WINDOW)
#include "analysis.h"

// Filters the LANES columns from a position on into the lines of one source. Across an edge the
// columns repeat, but still lie within one vector, which is filtered first and rearranged after.
INLINE void fill_lines(global const real *plane, const size_t *rows, int position, Axis x, int source, real *lines) {
    int first = position - x.lead, columns[LANES];
    bool across_edge = first < 0 || first > x.samples - LANES, narrow = x.samples < LANES;
    if (across_edge) {
        first = x.samples - LANES;
        ROLLED for (int lane = 0; lane < LANES; lane++) {
            columns[lane] = fine_index(x, position + lane);
            first = min(first, columns[lane]);
        }
    }
    lanes window[WINDOW];
    if (narrow) {
        lanes gathered[WINDOW];
        ROLLED for (int k = 0; k < WINDOW; k++) gathered[k] = gather(plane + rows[k], columns);
        UNROLLED for (int k = 0; k < WINDOW; k++) window[k] = gathered[k];
    } else {
        UNROLLED for (int k = 0; k < WINDOW; k++) window[k] = LOAD_LANES(plane + rows[k] + first);
    }
    filter_columns(window, source, lines);
    if (!across_edge || narrow) return;
    ROLLED for (int i = 0; i < 2 * BANDS; i++) {
        real *line = lines + (line_index(source, 0, 0) + i) * PITCH, rearranged[LANES];
        UNROLLED for (int lane = 0; lane < LANES; lane++) rearranged[lane] = line[columns[lane] - first];
        STORE_LANES(LOAD_LANES(rearranged), line);
    }
}

INLINE void store_subbands(lanes subbands[SUBBANDS][2], int count, global real2 *to) {
    union {
        lanes zipped[2];
        real2 numbers[LANES];
    } complexes[SUBBANDS];
    OVER_BANDS for (int s = 0; s < SUBBANDS; s++) zip(subbands[s][0], subbands[s][1], complexes[s].zipped);
    ROLLED for (int lane = 0; lane < count; lane++)
        UNROLLED for (int s = 0; s < SUBBANDS; s++) to[lane * SUBBANDS + s] = complexes[s].numbers[lane];
}

kernel void analyse(global const real *restrict low_z, global const real *restrict high_z, global real *restrict low, global real2 *restrict high,
                    int4 packed_y, int4 packed_x, int width, int tiles, int strips) {
    Axis y = AXIS(packed_y), x = AXIS(packed_x);
    int tile = get_global_id(0), strip = tile / tiles, plane = strip / y.blocks, block_y = strip % y.blocks;
    int first_x = tile % tiles * width, count = min(width, x.blocks - first_x);

    size_t rows[WINDOW];
    ROLLED for (int k = 0; k < WINDOW; k++) rows[k] = (size_t)fine_index(y, STEP_IN * block_y - REACH + k) * x.samples;
    real lines[LINES * PITCH] __attribute__((aligned(64)));
    int filled = WHOLE_VECTORS(STEP_IN * count + 2 * REACH);
    ROLLED for (int source = 0; source < SOURCES; source++)
        for (int i = 0; i < filled; i += LANES)
            fill_lines(source_plane(low_z, high_z, plane, source, y, x), rows, STEP_IN * first_x - REACH + i, x, source, lines + i);
    // Spare lanes would otherwise read leftovers, and denormal ones are slow.
    for (int i = filled; i < STEP_IN * WHOLE_VECTORS(count) + 2 * REACH; i += LANES)
        ROLLED for (int line = 0; line < LINES; line++) STORE_LANES((lanes)0, lines + line * PITCH + i);

    for (int i = 0; i < count; i += LANES) {
        lanes quads[LAYERS][4], subbands[SUBBANDS][2];
        analyse_block(lines + STEP_IN * i, quads, subbands);
        ROLLED for (int row = 0; row < 2 * LAYERS; row++)
            store_blocks(quads[row / 2] + row % 2 * 2, 2, low + lowpass_row(plane, block_y, row, y, x), 2 * (first_x + i), 2 * x.blocks);
        store_subbands(subbands, min(LANES, count - i), high + ((size_t)strip * x.blocks + first_x + i) * SUBBANDS);
    }
}
