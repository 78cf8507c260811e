// One fused level of the forward transform, scheduled for CPUs.
//
// A tile is width × height blocks; a row of tiles is a strip, and strips are numbered through all
// planes. Each work-item walks down one tile in vectors, with the filtered lines in its private memory.
//
// Tunables: WIDTH, the greatest width and a multiple of LANES; the height.

#include "runs.h"

#define LINE_SPACE private
#define BLOCK_STRIDE 1
#define MARGIN WHOLE_VECTORS(REACH + 1)
#define PITCH (STEP_IN * (WIDTH + LANES) + 2 * MARGIN)
#include "analysis.h"

kernel void analyse(global const real *restrict low_z, global const real *restrict high_z, global real *restrict low, global real *restrict high,
                    int4 packed_y, int4 packed_x, int width, int tiles, int strips, int height, int streamed) {
    Axis y = AXIS(packed_y), x = AXIS(packed_x);
    int strip = get_global_id(0) / tiles, plane_strips = (y.blocks + height - 1) / height, plane = strip / plane_strips;
    int first_x = get_global_id(0) % tiles * width, count = min(width, x.blocks - first_x), first_y = strip % plane_strips * height;
    long samples_left = (long)(strips / plane_strips - plane - 1) * LAYERS * y.samples * x.samples;

    // A line begins at the column origin, and the tile's windows span the columns from begin to end.
    int origin = STEP_IN * first_x - MARGIN, begin = STEP_IN * first_x - REACH - x.lead, end = begin + STEP_IN * count + 2 * REACH;
    real lines[LINES * PITCH] VECTOR_ALIGNED, deinterleaved[LINES * PITCH] VECTOR_ALIGNED, lows[2 * LAYERS][2 * WIDTH] VECTOR_ALIGNED;
    real4 words[WIDTH * WORDS] VECTOR_ALIGNED;
    NO_UNROLL for (int line = 0; line < LINES; line++) clear(lines + line * PITCH, STEP_IN * (WHOLE_VECTORS(count) + LANES) + 2 * MARGIN);
    int2 repeats[2 * REACH + 4]; // each column beyond an edge, and the column that it repeats
    int repeat_count = 0;
    NO_UNROLL for (int column = begin; column < end; column++) {
        if ((uint)column < (uint)x.samples) column = x.samples - 1;
        else repeats[repeat_count++] = (int2)(column, fine_index(x, column + x.lead)) - origin;
    }

    for (int block_y = first_y; block_y < min(first_y + height, y.blocks); block_y++) {
        size_t rows[WINDOW + STEP_IN];
        NO_UNROLL for (int k = 0; k < WINDOW + STEP_IN; k++) rows[k] = (size_t)fine_index(y, STEP_IN * block_y - REACH + k) * x.samples;
        // A vector may run on into the next row, where there is one.
        long readable = samples_left + x.samples * (long)max(1, y.samples - (STEP_IN * block_y + STEP_IN + REACH));
        NO_UNROLL for (int source = 0; source < SOURCES; source++) {
            global const real *from = SOURCE_PLANE(low_z, high_z, plane, source, y, x);
            for (int column = max(begin, 0) & -LANES; column < min(end, x.samples); column += LANES) {
                lanes window[WINDOW];
                LOAD_ROWS(window, WINDOW, from + column, rows, readable - column)
                UNROLL for (int k = WINDOW; k < WINDOW + STEP_IN; k++) PREFETCH(from + column + rows[k]);
                filter_columns(window, source, lines + (column - origin));
            }
        }
        NO_UNROLL for (int i = 0; i < repeat_count; i++)
            UNROLL for (int line = 0; line < LINES; line++) lines[line * PITCH + repeats[i].x] = lines[line * PITCH + repeats[i].y];
        for (int i = 0; i < WHOLE_VECTORS(count) + 2 * REACH / STEP_IN; i += LANES)
            NO_UNROLL for (int line = 0; line < LINES; line++) {
                lanes block[STEP_IN];
                read_blocks(lines + line * PITCH + (begin - origin) + STEP_IN * i, STEP_IN, block);
                UNROLL for (int k = 0; k < STEP_IN; k++) STORE_LANES(private, deinterleaved + line * PITCH + k * (PITCH / STEP_IN) + i, block[k]);
            }

        for (int i = 0; i < count; i += LANES) {
            lanes quads[LAYERS][4], subbands[SUBBANDS][2];
            analyse_block(deinterleaved + i, 0, quads, subbands);
            UNROLL for (int row = 0; row < 2 * LAYERS; row++) write_blocks(quads[row / 2] + row % 2 * 2, 2, lows[row] + 2 * i);
            write_subbands(subbands, words + i * WORDS);
        }
        NO_UNROLL for (int row = 0; row < 2 * LAYERS; row++)
            store_run(lows[row], 2 * count, low + lowpass_row(plane, block_y, row, y, x), 2 * first_x, 2 * x.blocks, streamed);
        size_t first_block = ((size_t)plane * y.blocks + block_y) * x.blocks + first_x;
        store_run((real *)words, 4 * WORDS * count, high + 4 * WORDS * first_block, 0, 4 * WORDS * count, streamed);
    }
}
