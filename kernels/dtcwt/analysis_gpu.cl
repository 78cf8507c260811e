// One fused level of the forward transform, scheduled for GPUs.
//
// A strip is ROWS rows of blocks, and a work-group of GROUP items takes ADVANCE columns of blocks
// from the row of strips (see columns.h). Each item first filters one column of samples into local memory, and then
// does every STEP_IN-th block of one column of blocks. NARROW strips have no halo, and
// each lies within one work-group.
//
// Tunables: GROUP; ROWS; STAGED, which passes the subbands through local memory so that
// neighbouring items store neighbouring words, and needs ROWS to be a multiple of STEP_IN.

#define LINE_SPACE local
#define PITCH GROUP
#include "analysis.h"
#include "columns.h"

#define HEIGHT (STEP_IN * (ROWS - 1) + WINDOW)
#define ROW_SIZE (LINES * PITCH)
// With one block for each item, the subbands can take the place of the lines.
#define STAGE_AT (ROWS == STEP_IN ? 0 : ROWS * ROW_SIZE)
#define STAGE_END (STAGED ? STAGE_AT + 4 * WORDS * GROUP : 0)

INLINE real4 word_of(real subbands[SUBBANDS][2], int word) {
    return (real4)(subbands[2 * word][0], subbands[2 * word][1], subbands[2 * word + 1][0], subbands[2 * word + 1][1]);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void analyse(global const real *restrict low_z, global const real *restrict high_z, global real *restrict low, global real4 *restrict high,
             int4 packed_y, int4 packed_x, int span, int strips) {
    local real lines[STAGE_END > ROWS * ROW_SIZE ? STAGE_END : ROWS * ROW_SIZE] __attribute__((aligned(32)));
#if STAGED
    local real4 *staged = (local real4 *)(lines + STAGE_AT);
    local int staged_blocks[GROUP];
#endif
    Axis y = AXIS(packed_y), x = AXIS(packed_x);
    int item = get_local_id(0);

    StripColumn at = strip_column(get_group_id(0) * ADVANCE + item / STEP_IN, span, strips, ROWS, y);
    if (at.used) {
        int sample_x = fine_index(x, STEP_IN * at.column + item % STEP_IN - (NARROW ? 0 : REACH));
        UNROLL for (int source = 0; source < SOURCES; source++) {
            real column[HEIGHT];
            load_column(SOURCE_PLANE(low_z, high_z, at.plane, source, y, x) + sample_x, x.samples,
                        STEP_IN * at.first_y - REACH, y.samples, y.lead, STEP_IN * y.blocks, HEIGHT, column);
            UNROLL for (int row = 0; row < ROWS; row++) filter_columns(column + STEP_IN * row, source, lines + row * ROW_SIZE + item);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int start = item % (GROUP / STEP_IN);
    at = strip_column(get_group_id(0) * ADVANCE + start, span, strips, ROWS, y);
    bool owned = at.used && start < ADVANCE && at.column < x.blocks;
    int places[WINDOW], phase = positive_mod(STEP_IN * at.column - REACH, 2 * STEP_IN * x.blocks);
    UNROLL for (int k = 0; k < WINDOW; k++) places[k] = next_reflected(&phase, STEP_IN * x.blocks);
    for (int first_row = 0; first_row < ROWS; first_row += STEP_IN) {
        int row = first_row + item / (GROUP / STEP_IN), block_y = at.first_y + row, block = -1;
        real quads[LAYERS][4], subbands[SUBBANDS][2];
        if (owned && row < ROWS && block_y < y.blocks) {
            analyse_block(lines + row * ROW_SIZE + STEP_IN * (NARROW ? start - at.column : start), places, quads, subbands);
            UNROLL for (int i = 0; i < 2 * LAYERS; i++) {
                real2 pair = (real2)(canonical(quads[i / 2][i % 2 * 2]), canonical(quads[i / 2][i % 2 * 2 + 1]));
                ((global real2 *)(low + lowpass_row(at.plane, block_y, i, y, x)))[at.column] = pair;
            }
            block = (at.plane * y.blocks + block_y) * x.blocks + at.column;
        }
#if STAGED
        barrier(CLK_LOCAL_MEM_FENCE);
        if (block >= 0) UNROLL for (int word = 0; word < WORDS; word++) staged[item * WORDS + word] = word_of(subbands, word);
        staged_blocks[item] = block;
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int k = 0; k < WORDS; k++) {
            int i = k * GROUP + item, owner = staged_blocks[i / WORDS];
            if (owner >= 0) high[(size_t)owner * WORDS + i % WORDS] = staged[i];
        }
#else
        if (block >= 0) UNROLL for (int word = 0; word < WORDS; word++) high[(size_t)block * WORDS + word] = word_of(subbands, word);
#endif
    }
}
