// The arithmetic of one fused level over the last two axes, apart from its two schedules.
//
// A row of blocks first has its columns filtered into LINES lines of PITCH samples in LINE_SPACE,
// and then the lines are filtered along their length. A volume comes already split along its
// depth, as two arrays; a plane of its blocks draws on two layers of each, which makes four sources.

#include "level.h"

#define LINES (SOURCES * BANDS * 2)

INLINE int line_index(int source, int band, int phase) { return (source * BANDS + band) * 2 + phase; }

// Filters one column in each lane, and stores it where lines points into the first line.
INLINE void filter_columns(const lanes *window, int source, LINE_SPACE real *lines) {
    UNROLL for (int band = 0; band < BANDS; band++)
        UNROLL for (int phase = 0; phase < 2; phase++)
            STORE_LANES(LINE_SPACE, lines + line_index(source, band, phase) * PITCH, filtered(window, band, phase));
}

// Only NARROW lines have `places`, the offset of each sample of the window.
INLINE void read_window(const LINE_SPACE real *line, const int *places, lanes *window) {
#if NARROW
    UNROLL for (int k = 0; k < WINDOW; k++) window[k] = line[places[k]];
#elif LANES == 1
    typedef CONCAT(real, STEP_IN) Step;
    UNROLL for (int k = 0; k < WINDOW; k += STEP_IN) {
        Step step = *(const LINE_SPACE Step *)(line + k);
        window[k] = step.x, window[k + 1] = step.y;
#if STEP_IN == 4
        window[k + 2] = step.z, window[k + 3] = step.w;
#endif
    }
#else
    // A CPU has deinterleaved each line into STEP_IN parts, one for each sample of a block. Blocks are BLOCK_STRIDE apart.
    UNROLL for (int k = 0; k < WINDOW; k++) window[k] = LOAD_LANES(LINE_SPACE, line + k % STEP_IN * (PITCH / STEP_IN) + k / STEP_IN * BLOCK_STRIDE);
#endif
}

// Gives the quads of the two bands that share their filters in depth and height.
INLINE void filter_lines(const LINE_SPACE real *lines, const int *places, int high_z, int high_y, lanes quads[2][LAYERS][4]) {
    UNROLL_BANDS for (int row = 0; row < 2 * LAYERS; row++)
        UNROLL for (int high_x = 0; high_x < 2; high_x++) {
            // A third band, where there is one, takes the place of the highpass on the diagonal.
            bool third = BANDS == 3 && high_y && high_x;
            lanes window[WINDOW];
            read_window(lines + line_index(high_z * LAYERS + row / 2, high_y + third, row % 2) * PITCH, places, window);
            UNROLL for (int phase = 0; phase < 2; phase++)
                quads[high_x][row / 2][row % 2 * 2 + phase] = filtered(window, high_x + third, phase);
        }
}

// Gives the lowpass quads and the subbands of the block whose window begins at lines.
INLINE void analyse_block(const LINE_SPACE real *lines, const int *places, lanes low[LAYERS][4], lanes high[SUBBANDS][2]) {
    UNROLL_BANDS for (int pair = 0; pair < 2 * LAYERS; pair++) {
        int high_z = pair / 2, high_y = pair % 2;
        lanes quads[2][LAYERS][4], parts[BAND_SUBBANDS][2];
        filter_lines(lines, places, high_z, high_y, quads);
        if (pair == 0) UNROLL for (int i = 0; i < 4 * LAYERS; i++) low[i / 4][i % 4] = quads[0][i / 4][i % 4];
        UNROLL_BANDS for (int high_x = 0; high_x < 2; high_x++) {
            if (pair + high_x == 0) continue;
            quads_to_subbands(quads[high_x], parts);
            UNROLL for (int j = 0; j < BAND_SUBBANDS; j++) {
                int subband = subband_index(high_z, high_y, high_x, j);
                high[subband][0] = parts[j][0], high[subband][1] = parts[j][1];
            }
        }
    }
}

#if LANES > 1
INLINE real4 quarter(lanes v, int i) { return i == 0 ? v.lo.lo : i == 1 ? v.lo.hi : i == 2 ? v.hi.lo : v.hi.hi; }

// Lays the subbands of LANES blocks out as they lie in memory.
INLINE void write_subbands(lanes subbands[SUBBANDS][2], real4 *words) {
    UNROLL_BANDS for (int word = 0; word < WORDS; word++) {
        lanes parts[4] = {subbands[2 * word][0], subbands[2 * word][1], subbands[2 * word + 1][0], subbands[2 * word + 1][1]};
        transpose_quarters(parts);
        UNROLL for (int lane = 0; lane < LANES; lane++) words[lane * WORDS + word] = quarter(parts[lane % 4], lane / 4);
    }
}
#endif
