// The histogram of a descriptor. GLOH selects that one.
//
// Both descriptors share each gradient among the 2×2×2 corners of a box of bins: of row, column and
// direction, or of ring, sector and direction. There are spare bins around each axis, so that
// adding needs no test; fold() drops them, or wraps them round.
#include "patch.h"

#if GLOH
#define LENGTH 272
#define ROWS 5
#define COLUMNS 9
#define DIRECTIONS 16
#else
#define LENGTH 128
#define ROWS 6
#define COLUMNS 6
#define DIRECTIONS 8
#endif
#define COLUMN_STEP (DIRECTIONS + 1)
#define ROW_STEP (COLUMNS * COLUMN_STEP)
#define BINS (ROWS * ROW_STEP)
#define CORNER_STEP(corner) ((corner) / 4 * ROW_STEP + (corner) / 2 % 2 * COLUMN_STEP + (corner) % 2)

// A place between a bin and the next one.
typedef struct {
    intv bin;
    floatv share;
} place;

// The coordinate is not negative.
INLINE place place_of(floatv coordinate) {
    intv bin = TO_INTS(coordinate);
    return (place){bin, coordinate - TO_FLOATS(bin)};
}

// The angle lies from -2 turns up, and bins is a power of two.
INLINE place circular_place(floatv turns, int bins) {
    place p = place_of((turns + 2) * bins);
    return (place){p.bin & (bins - 1), p.share};
}

#if LANES == 1
// A GPU keeps COPIES of each bin, since neighbouring pixels tend to add to the same one.
typedef uint box;
#define BOXES (BINS * COPIES)

INLINE void add_corners(local box *histogram, int bin, int weights[8]) {
    local box *first = histogram + bin * COPIES + get_local_id(0) % COPIES;
#pragma unroll
    for (int corner = 0; corner < 8; corner++) ADD(first + CORNER_STEP(corner) * COPIES, weights[corner]);
}

INLINE uint total_of(local const box *histogram, int bin) {
    uint sum = 0;
#pragma unroll
    for (int i = 0; i < COPIES; i++) sum += histogram[bin * COPIES + (i + get_local_id(0) / 4) % COPIES];
    return sum;
}
#else
// A CPU keeps the corners of each box together, and adds to all eight at once.
typedef uint8 box;
#define BOXES BINS

INLINE int16 interleaved(int8 a, int8 b) {
    int16 both;
    both.even = a, both.odd = b;
    return both;
}

INLINE void add_corners(local box *histogram, int16 bins, int16 weights[8]) {
    // Three perfect shuffles turn 8 corners of 16 lanes into 16 lanes of 8 corners.
#pragma unroll
    for (int round = 0; round < 3; round++) {
        int16 w[8] = {weights[0], weights[1], weights[2], weights[3], weights[4], weights[5], weights[6], weights[7]};
#pragma unroll
        for (int i = 0; i < 4; i++) weights[2 * i] = interleaved(w[i].lo, w[i + 4].lo), weights[2 * i + 1] = interleaved(w[i].hi, w[i + 4].hi);
    }
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) histogram[(uint)LANE(bins, lane)] += as_uint8(lane % 2 ? weights[lane / 2].hi : weights[lane / 2].lo);
}

INLINE uint total_of(local const box *histogram, int bin) {
    uint sum = 0;
#pragma unroll
    for (int corner = 0; corner < 8; corner++)
        if (bin >= CORNER_STEP(corner)) sum += ((local const uint *)(histogram + bin - CORNER_STEP(corner)))[corner];
    return sum;
}
#endif

INLINE void add_shares(local box *histogram, floatv weight, place row, place column, place direction) {
    intv weights[8];
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        floatv part = weight * (corner & 4 ? row.share : 1 - row.share) * (corner & 2 ? column.share : 1 - column.share);
        weights[corner] = rounded_product(part, corner & 1 ? direction.share : 1 - direction.share);
    }
    add_corners(histogram, row.bin * ROW_STEP + column.bin * COLUMN_STEP + direction.bin, weights);
}

// Element i of the descriptor, before it is scaled.
INLINE uint fold(local const box *histogram, int i) {
    int cell = i / DIRECTIONS, direction = i % DIRECTIONS;
#if GLOH
    // The innermost ring has no sectors, and in the others the spare sector is the first again.
    int row = (cell + 15) / 8, first = cell == 0 ? 0 : (cell - 1) % 8, step = cell == 0 ? 1 : 8;
#else
    int row = cell / 4 + 1, first = cell % 4 + 1, step = COLUMNS;
#endif
    uint sum = 0;
    for (int column = first; column < COLUMNS; column += step) {
        int bin = row * ROW_STEP + column * COLUMN_STEP;
        sum += total_of(histogram, bin + direction) + (direction == 0 ? total_of(histogram, bin + DIRECTIONS) : 0);
    }
    return sum;
}
