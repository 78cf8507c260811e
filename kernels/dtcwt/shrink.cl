// Shrinks the subbands of one level by the signal found within REACH_X blocks of each coefficient,
// along each of RANK axes. The level is batch × layers × rows × columns × SUBBANDS.
//
// The launch is flat. A work-item takes VECTORS × LANES consecutive coefficients of a row, of which
// there are across runs, and walks down a strip of height rows, keeping the window's row sums.
// Tunables: the height.

#include "border.h"
#include "lanes.h"

#define REACH_Y (RANK > 1 ? REACH_X : 0)
#define REACH_Z (RANK > 2 ? REACH_X : 0)
#define SIDE(reach) (2 * (reach) + 1)
#define HALO (REACH_X * SUBBANDS)

typedef struct {
    lanes re, im;
} Complexes;

INLINE lanes squared(Complexes z) { return fma(z.re, z.re, z.im * z.im); }

INLINE Complexes gather_complexes(global const real2 *restrict row, const int *offsets) {
    real re[LANES], im[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        real2 number = row[offsets[lane]];
        re[lane] = number.x, im[lane] = number.y;
    }
    Complexes z = {LOAD_LANES(re), LOAD_LANES(im)};
    return z;
}

// Loads from first on, which may lie up to HALO before the row or anywhere after it.
INLINE Complexes load_complexes(global const real2 *restrict row, int first, int columns) {
    if (LANES > 1 && first >= 0 && first + LANES < columns * SUBBANDS) {
        global const real *parts = (global const real *)(row + first);
        Complexes z = {LOAD_EVERY_2(parts), LOAD_EVERY_2(parts + 1)};
        return z;
    }
    int offsets[LANES];
    ROLLED for (int lane = 0; lane < LANES; lane++) {
        uint i = first + lane + HALO;
        offsets[lane] = border_index(i / SUBBANDS - REACH_X, columns, BORDER_REFLECT) * SUBBANDS + i % SUBBANDS;
    }
    return gather_complexes(row, offsets);
}

INLINE Complexes load_parents(global const real2 *restrict row, int first, int columns) {
    int offsets[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        uint i = min(first + lane, columns * SUBBANDS - 1);
        offsets[lane] = i / (2 * SUBBANDS) * SUBBANDS + i % SUBBANDS;
    }
    return gather_complexes(row, offsets);
}

// Sums the squared magnitudes through the window's layers, whose rows begin at starts.
INLINE lanes depth_sum(global const real2 *restrict high, const size_t *starts, int first, int columns) {
    lanes sum = 0;
    UNROLLED_ON_GPU for (int k = 0; k < SIDE(REACH_Z); k++) sum += squared(load_complexes(high + starts[k], first, columns));
    return sum;
}

// noise is the variance of a part, energy the window's sum of squared magnitudes.
INLINE lanes shrinkage(lanes squared_magnitude, lanes energy, lanes noise, real strength) {
    lanes signal = energy * (1 / (real)(2 * SIDE(REACH_X) * SIDE(REACH_Y) * SIDE(REACH_Z))) - noise;
    lanes product = sqrt(signal < 0 ? (lanes)0 : signal) * sqrt(squared_magnitude), threshold = strength * noise;
    return threshold == 0 ? (lanes)1 : product <= threshold ? (lanes)0 : 1 - threshold / product;
}

// parents is null where a coefficient stands alone. The noise of a subband is the variance of its
// plane times its gain; the gains repeat, so that a vector can begin at any subband.
kernel void shrink(global const real2 *restrict high, global const real2 *restrict parents, global real *restrict shrunk,
                   global const real *restrict variances, global const real *restrict gains, real strength,
                   int layers, int rows, int columns, int height, int across, int items) {
    if (get_global_id(0) >= items) return;
    int item = get_global_id(0), length = columns * SUBBANDS, first = item % across * VECTORS * LANES;
    int strip = item / across, layer_strips = (rows + height - 1) / height, first_y = strip % layer_strips * height;
    int z = strip / layer_strips % layers, count = LANES == 1 ? 1 : min(VECTORS * LANES, length - first);
    size_t plane = strip / layer_strips / layers;

    lanes sums[VECTORS][SIDE(REACH_Y)];
    for (int lowest = first_y - REACH_Y; lowest < min(first_y + height, rows) + REACH_Y; lowest++) {
        size_t starts[SIDE(REACH_Z)];
        UNROLLED_ON_GPU for (int k = 0; k < SIDE(REACH_Z); k++) {
            size_t layer = plane * layers + border_index(z + k - REACH_Z, layers, BORDER_REFLECT);
            starts[k] = (layer * rows + border_index(lowest, rows, BORDER_REFLECT)) * length;
        }
#if LANES == 1
#define DEPTH_SUM(i) depth_sum(high, starts, first + (i) - HALO, columns)
#else
#define DEPTH_SUM(i) LOAD_LANES(line + (i))
        real line[(VECTORS + 1) * LANES + 2 * HALO];
        for (int i = 0; i < WHOLE_VECTORS(count) + 2 * HALO; i += LANES) {
            lanes sum = depth_sum(high, starts, first + i - HALO, columns);
            STORE_LANES(sum, line + i);
        }
#endif
        int y = lowest - REACH_Y;
        for (int v = 0; v * LANES < count; v++) {
            lanes sum = 0, energy = 0;
            UNROLLED for (int k = 0; k < SIDE(REACH_X); k++) sum += DEPTH_SUM(v * LANES + k * SUBBANDS);
            UNROLLED for (int k = 0; k < SIDE(REACH_Y); k++) sums[v][k] = k + 1 < SIDE(REACH_Y) ? sums[v][k + 1] : sum;
            if (y < first_y) continue;
            UNROLLED for (int k = 0; k < SIDE(REACH_Y); k++) energy += sums[v][k];

            int i = first + v * LANES;
            size_t row = (plane * layers + z) * rows + y, parent_row = (plane * ((layers + 1) / 2) + z / 2) * ((rows + 1) / 2) + y / 2;
            Complexes own = load_complexes(high + row * length, i, columns);
            lanes joint = squared(own), noise = LOAD_LANES(gains + i % SUBBANDS) * variances[plane];
            if (parents) joint += squared(load_parents(parents + parent_row * ((columns + 1) / 2) * SUBBANDS, i, columns));
            lanes factor = shrinkage(joint, energy, noise, strength), parts[2] = {own.re * factor, own.im * factor};
            store_blocks(parts, 2, shrunk + 2 * row * length, 2 * i, 2 * length);
        }
    }
}
