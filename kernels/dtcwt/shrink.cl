// Shrinks the subbands of one level by the signal within REACH_X blocks of each coefficient, along each
// of RANK axes. The level is batch × layers × rows × columns × SUBBANDS.
//
// The launch is flat. A work-item takes LANES consecutive coefficients of a row, of which there are
// across groups, and walks down a strip of height rows with the window's row sums in registers.
// Tunables: the height.

#include "border.h"
#include "lanes.h"

#define REACH_Y (RANK > 1 ? REACH_X : 0)
#define REACH_Z (RANK > 2 ? REACH_X : 0)
#define SIDE(reach) (2 * (reach) + 1)

typedef struct {
    lanes re, im;
} Complexes;

INLINE lanes squared(Complexes z) { return fma(z.re, z.re, z.im * z.im); }

// Loads the coefficients at offsets; consecutive says that they and one more follow each other.
INLINE Complexes load_complexes(global const real2 *restrict row, const int *offsets, bool consecutive) {
    if (LANES > 1 && consecutive) {
        global const real *parts = (global const real *)(row + offsets[0]);
        Complexes z = {LOAD_EVERY_2(parts), LOAD_EVERY_2(parts + 1)};
        return z;
    }
    real re[LANES], im[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        real2 number = row[offsets[lane]];
        re[lane] = number.x, im[lane] = number.y;
    }
    Complexes z = {LOAD_LANES(re), LOAD_LANES(im)};
    return z;
}

// noise is the variance of a part, energy the window's sum of squared magnitudes.
INLINE lanes shrinkage(lanes squared_magnitude, lanes energy, lanes noise, real strength) {
    lanes signal = energy / (real)(2 * SIDE(REACH_X) * SIDE(REACH_Y) * SIDE(REACH_Z)) - noise;
    lanes product = sqrt(signal < 0 ? (lanes)0 : signal) * sqrt(squared_magnitude), threshold = strength * noise;
    return threshold == 0 ? (lanes)1 : product <= threshold ? (lanes)0 : 1 - threshold / product;
}

// parents is null where a coefficient stands alone. The noise of a subband is the variance of its
// plane times its gain.
kernel void shrink(global const real2 *restrict high, global const real2 *restrict parents, global real *restrict shrunk,
                   global const real *restrict variances, global const real *restrict gains, real strength,
                   int layers, int rows, int columns, int height, int across, int items) {
    if (get_global_id(0) >= items) return;
    int item = get_global_id(0), length = columns * SUBBANDS, first = item % across * LANES;
    int strip = item / across, layer_strips = (rows + height - 1) / height, first_y = strip % layer_strips * height;
    int z = strip / layer_strips % layers;
    size_t plane = strip / layer_strips / layers;

    bool inside = LANES > 1 && first >= REACH_X * SUBBANDS && first + LANES + REACH_X * SUBBANDS < length;
    int offsets[SIDE(REACH_X)][LANES], parent_offsets[LANES], subbands[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        int i = min(first + lane, length - 1);
        subbands[lane] = i % SUBBANDS, parent_offsets[lane] = i / SUBBANDS / 2 * SUBBANDS + i % SUBBANDS;
    }
    for (int lane = 0; lane < (inside ? 1 : LANES); lane++)
        UNROLLED for (int k = 0; k < SIDE(REACH_X); k++)
            offsets[k][lane] = border_index(min(first + lane, length - 1) / SUBBANDS + k - REACH_X, columns, BORDER_REFLECT) * SUBBANDS + subbands[lane];
    lanes noise = gather(gains, subbands) * variances[plane];

    lanes sums[SIDE(REACH_Y)];
    for (int lowest = first_y - REACH_Y; lowest < min(first_y + height, rows) + REACH_Y; lowest++) {
        lanes sum = 0;
        for (int dz = -REACH_Z; dz <= REACH_Z; dz++) {
            size_t row = (plane * layers + border_index(z + dz, layers, BORDER_REFLECT)) * rows + border_index(lowest, rows, BORDER_REFLECT);
            UNROLLED for (int k = 0; k < SIDE(REACH_X); k++) sum += squared(load_complexes(high + row * length, offsets[k], inside));
        }
        UNROLLED for (int k = 0; k < SIDE(REACH_Y); k++) sums[k] = k + 1 < SIDE(REACH_Y) ? sums[k + 1] : sum;
        int y = lowest - REACH_Y;
        if (y < first_y) continue;

        lanes energy = 0;
        UNROLLED for (int k = 0; k < SIDE(REACH_Y); k++) energy += sums[k];
        size_t row = (plane * layers + z) * rows + y, parent_row = (plane * ((layers + 1) / 2) + z / 2) * ((rows + 1) / 2) + y / 2;
        Complexes own = load_complexes(high + row * length, offsets[REACH_X], inside);
        lanes joint = squared(own);
        if (parents) joint += squared(load_complexes(parents + parent_row * ((columns + 1) / 2) * SUBBANDS, parent_offsets, false));
        lanes factor = shrinkage(joint, energy, noise, strength), parts[2] = {own.re * factor, own.im * factor};
        store_blocks(parts, 2, shrunk + 2 * row * length, 2 * first, 2 * length);
    }
}
