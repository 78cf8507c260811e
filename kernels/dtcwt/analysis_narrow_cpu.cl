// One fused level of the forward transform of many narrow images, scheduled for CPUs. Their rows would not
// fill a vector, so each lane takes an image of its own. A work-item takes `band` rows of blocks of
// LANES images. Items run through bands, and then images.
//
// A row has at most WIDTH blocks, and a band reads at most SAMPLES samples of an image. There are no tunables.

#include "runs.h"

#define LINE_SPACE private
#define BLOCK_STRIDE LANES
#define PITCH (STEP_IN * (WIDTH + (2 * REACH + STEP_IN - 1) / STEP_IN) * LANES)
#include "analysis.h"

// Where a deinterleaved line holds the sample at a position, which counts from the first window's start.
INLINE int place_of(int position) { return position % STEP_IN * (PITCH / STEP_IN) + position / STEP_IN * LANES; }

kernel void analyse(global const real *restrict in, global const real *no_high_z, global real *restrict low, global real4 *restrict high,
                    int4 packed_y, int4 packed_x, int planes, int band) {
    const Axis y = AXIS(packed_y), x = AXIS(packed_x);
    const int bands = (y.blocks + band - 1) / band, begin = get_global_id(0) % bands * band, end = min(begin + band, y.blocks);
    const int top = max(STEP_IN * begin - REACH - y.lead, 0), bottom = min(STEP_IN * end + REACH - y.lead, y.samples);
    const size_t first = get_global_id(0) / bands * LANES;
    const int count = min(LANES, planes - (int)first), size = (bottom - top) * x.samples;
    lanes samples[SAMPLES];
    real lines[LINES * PITCH] VECTOR_ALIGNED;
    size_t starts[LANES]; // spare lanes repeat the last image
    UNROLL for (int lane = 0; lane < LANES; lane++) starts[lane] = ((first + min(lane, count - 1)) * y.samples + top) * x.samples;
    NO_UNROLL for (int i = 0; i < size; i += 4) {
        // A quarter of a vector takes four samples of one image, and a transposition sorts them.
        lanes four[4];
        if (i + 4 <= size) {
#define FOUR(lane) vload4(0, in + starts[lane] + i)
            UNROLL for (int k = 0; k < 4; k++) four[k] = (lanes)(FOUR(k), FOUR(4 + k), FOUR(8 + k), FOUR(12 + k));
            transpose_quarters(four);
            UNROLL for (int k = 0; k < 4; k++) samples[i + k] = four[k];
        } else {
            NO_UNROLL for (int n = i * LANES; n < size * LANES; n++) ((real *)samples)[n] = in[starts[n % LANES] + n / LANES];
        }
    }

    for (int block_y = begin; block_y < end; block_y++) {
        int rows[WINDOW];
        NO_UNROLL for (int k = 0; k < WINDOW; k++) rows[k] = (fine_index(y, STEP_IN * block_y - REACH + k) - top) * x.samples;
        NO_UNROLL for (int column = 0; column < x.samples; column++) {
            lanes window[WINDOW];
            UNROLL for (int k = 0; k < WINDOW; k++) window[k] = samples[rows[k] + column];
            filter_columns(window, 0, lines + place_of(REACH + x.lead + column));
        }
        NO_UNROLL for (int position = 0; position < STEP_IN * x.blocks + 2 * REACH; position++) {
            int repeated = REACH + x.lead + fine_index(x, position - REACH);
            if (repeated == position) continue;
            UNROLL for (int line = 0; line < LINES; line++)
                STORE(private, lines + line * PITCH + place_of(position), LOAD(private, lines + line * PITCH + place_of(repeated)));
        }
        lanes lows[WIDTH][4];
        real4 words[WIDTH][LANES * WORDS] VECTOR_ALIGNED;
        NO_UNROLL for (int block_x = 0; block_x < x.blocks; block_x++) {
            lanes quads[LAYERS][4], subbands[SUBBANDS][2];
            analyse_block(lines + block_x * LANES, 0, quads, subbands);
            UNROLL for (int row = 0; row < 2; row++) write_blocks(quads[0] + 2 * row, 2, (real *)(lows[block_x] + 2 * row));
            write_subbands(subbands, words[block_x]);
        }
        NO_UNROLL for (int lane = 0; lane < count; lane++) {
            global real4 *to = high + ((first + lane) * y.blocks + block_y) * x.blocks * WORDS;
            NO_UNROLL for (int block_x = 0; block_x < x.blocks; block_x++) {
                UNROLL for (int word = 0; word < WORDS; word++) to[block_x * WORDS + word] = words[block_x][lane * WORDS + word];
                UNROLL for (int row = 0; row < 2; row++)
                    ((global real2 *)(low + lowpass_row(first + lane, block_y, row, y, x)))[block_x] = ((real2 *)(lows[block_x] + 2 * row))[lane];
            }
        }
    }
}
