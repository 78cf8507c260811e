// A work-group is one work-item, which goes through its strip row by row, so that it reads memory in order. It converts
// each sample once, and its sums stay in the L1 cache. There are no tunables.
#include "ssim_separable.h"

#define VECTORS (STRIP / LANES)
#define PAIRS (SIDE - 2)

INLINE double sum_of_tile(global const GOT *got, global const WANT *want, tile t, int height, int width, double c1, double c2) {
    // The last strip, and a strip's last vector, may repeat columns, and leave them out below.
    const int own = min(STRIP, width - SIDE + 1 - t.left), columns = max(own, LANES), vectors = (columns + LANES - 1) / LANES;
    const long first = t.first_row + t.left + own - columns, plane_size = (long)height * width;
    got += first, want += first;

    // `last` is the row before, and pairs[k % PAIRS] the sum of row k and the one before it.
    lanes xs[DEPTH][VECTORS + 2], ys[DEPTH][VECTORS + 2], last[VECTORS][SUMS], pairs[PAIRS][VECTORS][SUMS], totals[VECTORS];
    fraction indices[VECTORS];
    NO_UNROLL for (int v = 0; v < vectors; v++) {
        UNROLL for (int s = 0; s < SUMS; s++) {
            last[v][s] = 0;
            NO_UNROLL for (int k = 0; k < PAIRS; k++) pairs[k][v][s] = 0;
        }
        totals[v] = 0;
    }
    NO_UNROLL for (int row = 0; row < t.rows; row++, got += width, want += width) {
        NO_UNROLL for (int z = 0; z < DEPTH; z++)
            NO_UNROLL for (int next = 0; next < columns + SIDE - 1; next += LANES) {
                const int c = min(next, columns + SIDE - 1 - LANES);
                const long at = z * plane_size + c;
                STORE_LANES(private, (double *)xs[z] + c, load_got(got + at));
                STORE_LANES(private, (double *)ys[z] + c, load_want(want + at));
                PREFETCH(got + at + 2L * width), PREFETCH(want + at + 2L * width);
            }
        const int near = (row + 4) % PAIRS, middle = (row + 2) % PAIRS, far = row % PAIRS;
        NO_UNROLL for (int v = 0; v < vectors; v++) {
            const int c = min(v * LANES, columns - LANES);
            lanes sum[SUMS] = NO_SUMS, window[SUMS];
            NO_UNROLL for (int z = 0; z < DEPTH; z++)
                UNROLL for (int k = 0; k < SIDE; k++) add_across(sum, LOAD_LANES(private, (double *)xs[z] + c + k), LOAD_LANES(private, (double *)ys[z] + c + k));
            UNROLL for (int s = 0; s < SUMS; s++) {
                window[s] = add_down(sum[s], pairs[near][v][s], pairs[middle][v][s], pairs[far][v][s]);
                pairs[far][v][s] = sum[s] + last[v][s], last[v][s] = sum[s];
            }
            indices[v] = index_of(window, c1, c2);
        }
        // In a loop of their own, the divisions overlap.
        if (row >= SIDE - 1) NO_UNROLL for (int v = 0; v < vectors; v++) totals[v] += rounded_quotient(indices[v]);
    }
    double sum = 0;
    NO_UNROLL for (int v = 0; v < vectors; v++) sum += sum_of_lanes(totals[v], max((v + 1) * LANES - own, 0));
    return sum;
}
