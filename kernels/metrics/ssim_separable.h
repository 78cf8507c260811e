// SSIM over windows of DEPTH × 7 × 7 on the last axes, where DEPTH is 1 or 7. It takes plain sums of
// squares, so it suits only data whose values are not far beyond its range.
//
// A work-group has a strip of STRIP columns of windows, and walks down a band of BAND rows. It sums each row across, and keeps
// what the next six windows need of it. These tiles are numbered across, then down, then through the planes.
//
// Another `chunks` work-groups take the arrays' difference, which saves a launch and a download. They wait for memory
// while the tiles compute, so each `wave` of work-groups ends with its share of them.
#include "difference.h"
#include "ssim.h"

enum { X, Y, POWER, PRODUCTS, SUMS };

// A work-group's first column, the offset of its first row, and the number of rows that it reads.
typedef struct {
    int left, rows;
    long first_row;
} tile;

INLINE tile tile_of(uint number, int planes, int height, int width) {
    const int columns = width - SIDE + 1, rows = height - SIDE + 1;
    const uint strips = (columns + STRIP - 1) / STRIP, bands = (rows + BAND - 1) / BAND, start = number / strips / bands;
    const long plane = start / (planes - DEPTH + 1) * (long)planes + start % (planes - DEPTH + 1);
    const int top = number / strips % bands * BAND;
    const tile t = {number % strips * STRIP, min(BAND, rows - top) + SIDE - 1, (plane * height + top) * width};
    return t;
}

// Adding to −0 costs nothing.
#define NO_SUMS {(lanes)-0.0, (lanes)-0.0, (lanes)-0.0, (lanes)-0.0}

INLINE void add_across(lanes across[SUMS], lanes x, lanes y) {
    across[X] += x, across[Y] += y;
    across[POWER] = fma(x, x, fma(y, y, across[POWER]));
    across[PRODUCTS] = fma(x, y, across[PRODUCTS]);
}

// A window's sum, from its last row's and those of the three pairs of rows above, the nearest first.
INLINE lanes add_down(lanes across, lanes near, lanes middle, lanes far) { return (across + near) + (middle + far); }

// The constants are scaled so that sums can stand for means.
INLINE fraction index_of(const lanes window[SUMS], double c1, double c2) {
    const double n = DEPTH * SIDE * SIDE;
    const lanes cross = window[X] * window[Y], power = fma(window[X], window[X], window[Y] * window[Y]);
    return similarity(cross, power, c1 * (n * n), fma((lanes)n, window[PRODUCTS], -cross), fma((lanes)n, window[POWER], -power), c2 * (n * (n - 1)));
}

// A GPU's division has a branch, which keeps the next row's loads from starting early. This reciprocal has none, and its
// error of 3 parts in 10¹² is less than the rounding. The denominator is positive, and far from overflow.
INLINE lanes rounded_quotient(fraction index) {
    const LANES_OF(long) bits = CONCAT(as_, LANES_OF(long))(index.denominator);
    lanes reciprocal = CONCAT(as_, LANES_OF(double))(0x7fde623800000000L - bits); // negates the exponent, and is right to about 5%
    UNROLL for (int step = 0; step < 2; step++) { // each cubes the error
        const lanes error = fma(-index.denominator, reciprocal, (lanes)1);
        reciprocal = fma(reciprocal, fma(error, error, error), reciprocal);
    }
    return fma(index.numerator, reciprocal, (lanes)ROUNDER) - ROUNDER;
}

// The sum of the lanes from `first` on.
INLINE double sum_of_lanes(lanes total, int first) {
    double each[LANES], sum = 0;
    STORE_LANES(private, each, total);
    for (int lane = first; lane < LANES; lane++) sum += each[lane];
    return sum;
}

// Each schedule defines this: the sum of the indices of a work-item's windows in a tile.
INLINE double sum_of_tile(global const GOT *got, global const WANT *want, tile t, int height, int width, double c1, double c2);

// An image has `planes` planes, and a window begins in each but the last DEPTH − 1.
kernel void ssim(global const GOT *restrict got, global const WANT *restrict want, int planes, int height, int width,
                 double c1, double c2, long count, int chunks, int wave, global double *restrict sums) {
    local double scratch[FIELDS][COLUMNS];
    // A CPU goes backwards through one wave. Its first thread takes many work-groups at once, which had better be the light ones.
    const uint groups = get_num_groups(0), group = GROUP > 1 ? get_group_id(0) : groups - 1 - get_group_id(0);
    const uint begin = group / wave * wave, end = min(begin + wave, groups);
    const uint first_chunk = (ulong)begin * chunks / groups, end_chunk = (ulong)end * chunks / groups;
    if (end - group <= end_chunk - first_chunk) {
        add_up_chunk(got, want, count, end_chunk - (end - group), 1, 1, scratch, sums);
        return;
    }
    const uint number = group - first_chunk;
    const double total = sum_of_tile(got, want, tile_of(number, planes, height, width), height, width, c1, c2);
    store_sum(total, scratch[0], sums + chunks * FIELDS + number);
}
