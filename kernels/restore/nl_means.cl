// Non-local means. For each offset a work-item sums the squared differences along each row of its
// patches once, and adds those sums up for each of its ROWS pixels. Nothing is ever subtracted from a
// sum, so a bright pixel leaves no trace beyond the patches that hold it.
//
// The input's box has margins for every patch, and room for whole tiles. A patch has PATCH_Z by PATCH_Y by
// PATCH_X samples, each 1 or even. `reach` is the greatest offset along z, y and x.
//
// Launch: stack.h's tiles over the image. Tunables: ROWS, and the number of OFFSETS along x
// that are compared at once, and share loads; LAST_OFFSETS are left over in each row. A PITCH other than 0
// is the width of the box, which as a constant spares a GPU the registers for the address of each line.

#include "portable_math.h"
#include "stack.h"

PORTABLE_MATH(_lanes, REAL, LANES)

#if PATCH_X <= 8
#define OVER_LINES UNROLL
#else
#define OVER_LINES NO_UNROLL
#endif

#define LINES (ROWS + PATCH_Y - 1)
#define BEFORE(side) ((side - 1) / 2)
#define AT(pointer) LOAD_LANES(global, pointer)
#define CUTOFF 5
#define EACH_OFFSET(o) UNROLL for (int o = 0; o < OFFSETS; o++) if (o < count)

// The sums of squared differences along each line of the patches at `own` and at `count` places from `other` on.
INLINE void compare(lanes lines[OFFSETS][LINES], global const real *own, global const real *other, const int count, int row, long plane) {
    OVER_LINES for (int r = 0; r < LINES; r++) EACH_OFFSET(o) lines[o][r] = 0;
    NO_UNROLL for (int z = 0; z < PATCH_Z; z++) {
        OVER_LINES for (int r = 0; r < LINES; r++) {
            const long start = (z - BEFORE(PATCH_Z)) * plane + (long)(r - BEFORE(PATCH_Y)) * row - BEFORE(PATCH_X);
            UNROLL for (int k = 0; k < PATCH_X; k++) {
                EACH_OFFSET(o) {
                    lanes difference = AT(other + start + k + o) - AT(own + start + k);
                    lines[o][r] = fma(difference, difference, lines[o][r]);
                }
            }
        }
    }
}

// The weight of a patch, from the sums of its lines taken in pairs.
INLINE lanes weight_of(const lanes *pairs, real scale, real allowance) {
    const lanes zero = 0;
    lanes squares = pairs[0];
    UNROLL for (int k = 2; k < PATCH_Y; k += 2) squares += pairs[k];
    const lanes exponent = fma(squares, (lanes)-scale, (lanes)allowance);
#if LANES == 1
    const lanes weight = pm_exp_normal_lanes(fmin(exponent, zero));
#else // a discarded weight is computed from 0 too, since a CPU is slow on denormals
    const lanes weight = pm_exp_normal_lanes(exponent < 0 && exponent >= -CUTOFF ? exponent : zero);
#endif
    return exponent >= -CUTOFF ? weight : zero;
}

// Adds the samples at `count` places from `other` on to the sums of each pixel.
INLINE void add_offsets(lanes *changes, lanes *weights, global const real *own, global const real *other, const int count, int row,
                        long plane, real scale, real allowance) {
    lanes lines[OFFSETS][LINES];
    compare(lines, own, other, count, row, plane);
    EACH_OFFSET(o) {
        if (PATCH_Y > 1) OVER_LINES for (int r = 0; r < LINES - 1; r++) lines[o][r] += lines[o][r + 1];
        EACH_ROW(r) {
            const lanes weight = weight_of(lines[o] + r, scale, allowance);
            changes[r] = fma(weight, AT(other + (long)r * row + o) - AT(own + (long)r * row), changes[r]);
            weights[r] += weight;
        }
    }
}

kernel void nl_means(Tiles tiles, global const real *restrict in, global real *restrict out, Box box, Box image, int4 reach,
                     real scale, real allowance) {
    Tile tile;
    if (!find_tile(tiles, &tile)) return;
    if (PITCH > 0) box.width = PITCH;
    const long plane = (long)box.height * box.width;
    EACH_COLUMN(x, tile) {
        global const real *own = in + row_offset(box, tile.image, tile.z, tile.y) + x;
        lanes changes[ROWS], weights[ROWS];
        EACH_ROW(r) changes[r] = weights[r] = 0;
        NO_UNROLL for (int dz = -reach.s0; dz <= reach.s0; dz++) {
            NO_UNROLL for (int dy = -reach.s1; dy <= reach.s1; dy++) {
                global const real *other = own + dz * plane + (long)dy * box.width - reach.s2;
                NO_UNROLL for (int left = 2 * reach.s2 + 1; left >= OFFSETS; left -= OFFSETS, other += OFFSETS) {
                    add_offsets(changes, weights, own, other, OFFSETS, box.width, plane, scale, allowance);
                }
                if (LAST_OFFSETS > 0) add_offsets(changes, weights, own, other, LAST_OFFSETS, box.width, plane, scale, allowance);
            }
        }
        EACH_ROW(r) {
            lanes mean = AT(own + (long)r * box.width) + changes[r] / weights[r];
            if (tile.y + r < image.height) store_column(out + row_offset(image, tile.image, tile.z, tile.y + r), x, image.width, mean);
        }
    }
}
