// One fused level of the forward transform, scheduled for GPUs.
//
// A tile is width × ROWS blocks; a row of tiles is a strip, and strips are numbered through all
// planes. A work-group of GROUP items takes the same tile of as many strips as fit side by side,
// which keeps it busy on small pictures. Each item first filters one column of samples into local
// memory, and then does every STEP_IN-th block of one column of blocks.
//
// Tunables: GROUP; ROWS; STAGED, which passes the subbands through local memory so that
// neighbouring items store neighbouring words, and needs ROWS to be a multiple of STEP_IN.

#define LINE_SPACE local
#define PITCH GROUP
#include "analysis.h"

#define HEIGHT (STEP_IN * (ROWS - 1) + WINDOW)
#define WORDS (SUBBANDS / 2) // of type real4 in a block

typedef struct {
    bool used;
    int plane, first_y, first_x; // the tile, in blocks
    int column;                  // among the tile's samples and their halo
} Place;

INLINE Place place_of(uint column, uint width, uint tiles, uint strips, Axis y) {
    uint span = STEP_IN * width + 2 * REACH, slots = GROUP / span, slot = column / span;
    uint group = get_group_id(0), strip = group / tiles * slots + slot, plane_strips = (y.blocks + ROWS - 1) / ROWS;
    Place place = {slot < slots && strip < strips, strip / plane_strips, strip % plane_strips * ROWS, group % tiles * width, column % span};
    return place;
}

INLINE void load_column(global const real *restrict top, int position, Axis y, int pitch, real *column) {
    int first = position - y.lead;
    if (first >= 0 && first <= y.samples - HEIGHT) {
        UNROLLED for (int k = 0; k < HEIGHT; k++) column[k] = top[(size_t)(first + k) * pitch];
        return;
    }
    // fine_index of each row, with one division for all.
    int period = 2 * STEP_IN * y.blocks, turn = positive_mod(position, period);
    UNROLLED for (int k = 0; k < HEIGHT; k++) {
        column[k] = top[(size_t)clamp(min(turn, period - 1 - turn) - y.lead, 0, y.samples - 1) * pitch];
        turn = turn + 1 == period ? 0 : turn + 1;
    }
}

INLINE real4 word_of(real subbands[SUBBANDS][2], int word) {
    return (real4)(subbands[2 * word][0], subbands[2 * word][1], subbands[2 * word + 1][0], subbands[2 * word + 1][1]);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void analyse(global const real *restrict low_z, global const real *restrict high_z, global real *restrict low, global real4 *restrict high,
             int4 packed_y, int4 packed_x, int width, int tiles, int strips) {
    local real lines[ROWS][LINES * PITCH] __attribute__((aligned(32)));
#if STAGED
    local real4 staged[GROUP * WORDS];
    local int staged_blocks[GROUP];
#endif
    Axis y = AXIS(packed_y), x = AXIS(packed_x);
    int item = get_local_id(0);

    Place place = place_of(item, width, tiles, strips, y);
    if (place.used) {
        int sample_x = fine_index(x, STEP_IN * place.first_x - REACH + place.column);
        for (int source = 0; source < SOURCES; source++) {
            real column[HEIGHT];
            load_column(source_plane(low_z, high_z, place.plane, source, y, x) + sample_x, STEP_IN * place.first_y - REACH, y, x.samples, column);
            UNROLLED for (int row = 0; row < ROWS; row++) filter_columns(column + STEP_IN * row, source, lines[row] + item);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int start = item * STEP_IN % GROUP;
    place = place_of(start, width, tiles, strips, y);
    int block_x = place.first_x + place.column / STEP_IN;
    bool in_tile = place.used && block_x < min(place.first_x + width, x.blocks);
    for (int first_row = 0; first_row < ROWS; first_row += STEP_IN) {
        int row = first_row + item * STEP_IN / GROUP, block_y = place.first_y + row, block = -1;
        if (in_tile && row < ROWS && block_y < y.blocks) {
            real quads[LAYERS][4], subbands[SUBBANDS][2];
            analyse_block(lines[row] + start, quads, subbands);
            UNROLLED for (int i = 0; i < 2 * LAYERS; i++) {
                real2 pair = (real2)(canonical(quads[i / 2][i % 2 * 2]), canonical(quads[i / 2][i % 2 * 2 + 1]));
                ((global real2 *)(low + lowpass_row(place.plane, block_y, i, y, x)))[block_x] = pair;
            }
            block = (place.plane * y.blocks + block_y) * x.blocks + block_x;
#if STAGED
            UNROLLED for (int word = 0; word < WORDS; word++) staged[item * WORDS + word] = word_of(subbands, word);
#else
            UNROLLED for (int word = 0; word < WORDS; word++) high[(size_t)block * WORDS + word] = word_of(subbands, word);
#endif
        }
#if STAGED
        staged_blocks[item] = block;
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED for (int turn = 0; turn < WORDS; turn++) {
            int i = turn * GROUP + item, owner = staged_blocks[i / WORDS];
            if (owner >= 0) high[(size_t)owner * WORDS + i % WORDS] = staged[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
}
