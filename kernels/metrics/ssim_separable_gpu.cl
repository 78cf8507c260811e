// A work-item has LANES neighbouring columns of the strip, and keeps their sums in registers. There are no tunables.
#include "ssim_separable.h"

INLINE double sum_of_tile(global const GOT *got, global const WANT *want, tile t, int height, int width, double c1, double c2) {
    const int wanted = t.left + get_local_id(0) * LANES;
    const int left = min(wanted, width - SIDE + 1 - LANES); // the last work-items repeat columns, and leave them out below
    const long plane_size = (long)height * width;
    got += t.first_row + left, want += t.first_row + left;

    // `last` is the row before, and pairs[k] the sum of the rows k + 1 and k + 2 before.
    lanes last[SUMS], pairs[SIDE - 2][SUMS], total = 0;
    UNROLL for (int s = 0; s < SUMS; s++) {
        last[s] = 0;
        UNROLL for (int k = 0; k < SIDE - 2; k++) pairs[k][s] = 0;
    }
#if DEPTH == 1
#pragma unroll 5
#endif
    for (int row = 0; row < t.rows; row++, got += width, want += width) {
        lanes across[SUMS] = NO_SUMS, window[SUMS];
        NO_UNROLL for (int z = 0; z < DEPTH; z++)
            UNROLL for (int k = 0; k < SIDE; k++) add_across(across, load_got(got + z * plane_size + k), load_want(want + z * plane_size + k));
        UNROLL for (int s = 0; s < SUMS; s++) {
            window[s] = add_down(across[s], pairs[0][s], pairs[2][s], pairs[4][s]);
            UNROLL for (int k = SIDE - 3; k > 0; k--) pairs[k][s] = pairs[k - 1][s];
            pairs[0][s] = across[s] + last[s], last[s] = across[s];
        }
        const lanes index = rounded_quotient(index_of(window, c1, c2));
        if (row >= SIDE - 1) total += index;
    }
    return sum_of_lanes(total, wanted - left);
}
