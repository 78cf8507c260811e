// One fused level of the inverse transform over the last two axes. A volume leaves as two arrays,
// lowpass and highpass in depth, that are still to be merged; each layer of each is a plane here.
//
// A tile is width × height blocks; a row of tiles is a strip, and strips are numbered through all
// planes. A work-group walks down its tile and the halo. For each row of blocks it unpacks the
// subbands into lines, filters along them, and adds the result to a window of rows, which it
// filters down the columns.
//
// On a GPU each of GROUP items has one column of blocks, and a group takes the same tile of as many
// strips as fit side by side. On a CPU a group is one item with up to WIDTH columns, in vectors.
// Tunables: GROUP or WIDTH, and the height.

#include "bank.h"
#include "subbands.h"

#define HALO (REACH / 2) // in blocks

#if LANES == 1
#define LINE_SPACE local
#define PITCH GROUP
#define VECTORS 1
#define SHARE_LINES() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define LINE_SPACE private
#define PITCH (WIDTH + 2 * HALO)
#define VECTORS (WIDTH / LANES)
#define SHARE_LINES()
#endif

// The four bands have a line for each sample of a quad.
INLINE int line_start(int band, int row, int column) { return ((band * 2 + row) * 2 + column) * PITCH; }

typedef struct {
    global const real2 *low;
    global const real4 *high;
    int high_z, layer;
} Plane;

INLINE real4 load_quad(Plane plane, constant real *gains, int band, int block_y, int block_x, int columns) {
    if (band == 0 && !plane.high_z) {
        global const real2 *top = plane.low + (size_t)2 * block_y * columns + block_x;
        return (real4)(top[0], top[columns]);
    }
    global const real4 *words = plane.high + ((size_t)block_y * columns + block_x) * (SUBBANDS / 2);
    real2 subbands[BAND_SUBBANDS];
    UNROLLED for (int j = 0; j < BAND_SUBBANDS; j++) {
        int s = subband_index(plane.high_z, band / 2, band % 2, j);
        real4 word = words[s >> 1];
        subbands[j] = (s & 1 ? word.hi : word.lo) * gains[s];
    }
    return subbands_to_quad(subbands, plane.layer);
}

// Puts a block at any position into the lines. Beyond an edge its quads come mirrored.
INLINE void unpack(Plane plane, constant real *gains, int coarse_y, int coarse_x, int columns, LINE_SPACE real *lines) {
    real4 quads[4];
    UNROLLED for (int band = 0; band < 4; band++) quads[band] = load_quad(plane, gains, band, coarse_y >> 1, coarse_x >> 1, columns);
    int top = coarse_y & 1, left = coarse_x & 1;
    UNROLLED for (int band = 0; band < 4; band++) {
        lines[line_start(band, top, left)] = quads[band].s0;
        lines[line_start(band, top, 1 - left)] = quads[band].s1;
        lines[line_start(band, 1 - top, left)] = quads[band].s2;
        lines[line_start(band, 1 - top, 1 - left)] = quads[band].s3;
    }
}

// Moves the windows down by a block, and fills their last two rows from the lines.
INLINE void filter_lines(const LINE_SPACE real *lines, lanes windows[BANDS][STEP_OUT][WINDOW]) {
    UNROLLED for (int i = 0; i < BANDS * STEP_OUT; i++)
        UNROLLED for (int k = 0; k < WINDOW; k++)
            windows[i / STEP_OUT][i % STEP_OUT][k] = k + 2 < WINDOW ? windows[i / STEP_OUT][i % STEP_OUT][k + 2] : (lanes)(-0.0f);
    UNROLLED for (int band = 0; band < 4; band++) {
        // A third band, where there is one, takes the place of the highpass on the diagonal.
        int band_y = band == 3 ? BANDS - 1 : band / 2, band_x = band == 3 ? BANDS - 1 : band % 2;
        UNROLLED for (int row = 0; row < 2; row++) {
            lanes window[WINDOW];
            UNROLLED for (int k = 0; k < WINDOW; k++) window[k] = LOAD_LANES(lines + line_start(band, row, k % 2) + k / 2);
            UNROLLED for (int phase = 0; phase < STEP_OUT; phase++) {
                lanes *sum = &windows[band_y][phase][WINDOW - 2 + row];
                *sum = accumulate(*sum, window, band_x, phase);
            }
        }
    }
}

INLINE void filter_columns(lanes windows[BANDS][STEP_OUT][WINDOW], global real *out, int block_y, int block_x, Axis y, Axis x) {
    UNROLLED for (int phase = 0; phase < STEP_OUT; phase++) {
        lanes block[STEP_OUT];
        UNROLLED for (int column = 0; column < STEP_OUT; column++) {
            block[column] = filtered(windows[0][column], 0, phase);
            UNROLLED for (int band = 1; band < BANDS; band++) block[column] = accumulate(block[column], windows[band][column], band, phase);
        }
        int row = STEP_OUT * block_y + phase - y.lead;
        if ((uint)row < (uint)y.samples) store_blocks(block, STEP_OUT, out + (size_t)row * x.samples, STEP_OUT * block_x - x.lead, x.samples);
    }
}

kernel void synthesise(global const real2 *restrict low, global const real4 *restrict high, constant real *gains,
                       global real *restrict low_z, global real *restrict high_z,
                       int4 packed_y, int4 packed_x, int width, int tiles, int strips, int height) {
    LINE_SPACE real lines[16 * PITCH];
    Axis y = AXIS(packed_y), x = AXIS(packed_x);
    int item = LANES == 1 ? get_local_id(0) : 0, group = get_group_id(0);
    int span = width + 2 * HALO, slots = LANES == 1 ? PITCH / span : 1, slot = item / span, column = item % span;
    int strip = group / tiles * slots + slot, plane_strips = (y.blocks + height - 1) / height;
    int first_y = strip % plane_strips * height, first_x = group % tiles * width + column;
    bool used = slot < slots && strip < strips;
    int count = min(LANES == 1 ? min(1, width - column) : width, x.blocks - first_x);

    size_t layer = strip / plane_strips / LAYERS, blocks = (size_t)y.blocks * x.blocks;
    Plane plane = {low + layer * 2 * blocks, high + layer / LAYERS * blocks * (SUBBANDS / 2), strip / plane_strips % LAYERS, layer % LAYERS};
    global real *out = (plane.high_z ? high_z : low_z) + layer * y.samples * x.samples;

    lanes windows[VECTORS][BANDS][STEP_OUT][WINDOW];
#if LANES > 1
    // Spare lanes would otherwise read leftovers, and denormal ones are slow.
    for (int line = 0; line < 16; line++) STORE_LANES((lanes)0, lines + line * PITCH + min(count + 2 * HALO, PITCH - LANES));
#endif
    for (int row = -HALO; row < height + HALO; row++) {
        int coarse_y = coarse_index(y, 2 * (first_y + row)), block_y = first_y + row - HALO;
        bool busy = used && block_y < y.blocks;
        if (busy)
            UNROLLED_ON_GPU for (int i = 0; i < (LANES == 1 ? 1 : count + 2 * HALO); i++)
                unpack(plane, gains, coarse_y, coarse_index(x, 2 * (first_x + i - HALO)), x.blocks, lines + item + i);
        SHARE_LINES();
        if (busy)
            UNROLLED_ON_GPU for (int v = 0; v < VECTORS && v * LANES < count; v++) {
                filter_lines(lines + item + v * LANES, windows[v]);
                if (row >= HALO) filter_columns(windows[v], out, block_y, first_x + v * LANES, y, x);
            }
        SHARE_LINES();
    }
}
