// SSIM over windows of DEPTH × 7 × 7 on the last axes, where DEPTH is 1 or 7. It takes plain sums of
// squares, so it suits only data whose values are not far beyond its range.
//
// A work-item has LANES neighbouring columns of windows, and walks down a band of BAND rows. It sums
// each row across, and keeps what the next six windows need of it. Work-groups are numbered across, then down,
// then through the planes. There are no tunables.
//
// Before these come `chunks` work-groups that take the arrays' difference, which saves a launch and a download.
#include "difference.h"
#include "ssim.h"

enum { X, Y, POWER, PRODUCTS, SUMS };

// An image has `planes` planes, and a window begins in each but the last DEPTH − 1.
kernel void ssim(global const GOT *restrict got, global const WANT *restrict want, int planes, int height, int width,
                 double c1, double c2, long count, int chunks, global double *restrict sums) {
    local double scratch[FIELDS][COLUMNS];
    if (get_group_id(0) < chunks) {
        add_up_chunk(got, want, count, 1, 1, scratch, sums);
        return;
    }
    const int columns = width - SIDE + 1, rows = height - SIDE + 1;
    const uint strips = (columns + GROUP * LANES - 1) / (GROUP * LANES), bands = (rows + BAND - 1) / BAND, group = get_group_id(0) - chunks;
    const int wanted = (group % strips * GROUP + get_local_id(0)) * LANES, top = group / strips % bands * BAND;
    const int left = min(wanted, columns - LANES); // the last work-items repeat columns, and leave them out below
    const uint start = group / strips / bands;
    const long plane = start / (planes - DEPTH + 1) * (long)planes + start % (planes - DEPTH + 1);
    const long first = (plane * height + top) * width + left, plane_size = (long)height * width;
    got += first, want += first;

    const double n = DEPTH * SIDE * SIDE;
    c1 *= n * n, c2 *= n * (n - 1); // so that sums can stand for means
    // `last` is the row before, and pairs[k] the sum of the rows k + 1 and k + 2 before.
    lanes last[SUMS], pairs[SIDE - 2][SUMS], total = 0;
    UNROLL for (int s = 0; s < SUMS; s++) {
        last[s] = 0;
        UNROLL for (int k = 0; k < SIDE - 2; k++) pairs[k][s] = 0;
    }
    const int end = min(BAND, rows - top) + SIDE - 1;
#if LANES < 8 && DEPTH == 1
#pragma unroll 5
#endif
    for (int row = 0; row < end; row++, got += width, want += width) {
        lanes across[SUMS] = {(lanes)-0.0, (lanes)-0.0, (lanes)-0.0, (lanes)-0.0}, window[SUMS]; // adding to −0 costs nothing
        NO_UNROLL for (int z = 0; z < DEPTH; z++)
            UNROLL for (int k = 0; k < SIDE; k++) {
                const lanes x = load_got(got + z * plane_size + k), y = load_want(want + z * plane_size + k);
                across[X] += x, across[Y] += y;
                across[POWER] = fma(x, x, fma(y, y, across[POWER]));
                across[PRODUCTS] = fma(x, y, across[PRODUCTS]);
            }
        UNROLL for (int s = 0; s < SUMS; s++) {
            window[s] = (across[s] + pairs[0][s]) + (pairs[2][s] + pairs[4][s]);
            UNROLL for (int k = SIDE - 3; k > 0; k--) pairs[k][s] = pairs[k - 1][s];
            pairs[0][s] = across[s] + last[s], last[s] = across[s];
        }
        const lanes cross = window[X] * window[Y], power = fma(window[X], window[X], window[Y] * window[Y]);
        const lanes index = similarity(cross, power, c1, fma((lanes)n, window[PRODUCTS], -cross), fma((lanes)n, window[POWER], -power), c2);
        if (row >= SIDE - 1) total += index;
    }
    double each[LANES], sum = 0;
    STORE_LANES(private, each, total);
    for (int lane = wanted - left; lane < LANES; lane++) sum += each[lane];
    store_sum(sum, scratch[0], sums + chunks * (FIELDS - 1));
}
