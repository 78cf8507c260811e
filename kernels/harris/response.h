// The arithmetic of every variant, on LANES pixels at a time. The input is of type PIXEL.
// The window has TAPS weights and reaches from BEFORE samples before its pixel to AFTER samples after it.
// The weights are halved, which stands in for halving the central differences.
#include "tiles.h"
#include "vectors.h"

#define BEFORE ((TAPS - 1) / 2)
#define AFTER (TAPS / 2)
#define MARGIN (AFTER + 2)

typedef struct {
    int plane, left, top, right, bottom;
} tile;

// A tile beyond the last stands in the first plane, and has no columns.
INLINE tile own_tile(tiling t) {
    int number = tile_number(), index = number % t.per_plane;
    int left = MARGIN + index % t.across * t.tile_width, top = MARGIN + index / t.across * t.tile_height;
    tile result = {number / t.per_plane, left, top, min(left + t.tile_width, t.width - MARGIN),
                   min(top + t.tile_height, t.height - MARGIN)};
    if (PACK > 1 && number >= t.all) result.plane = 0, result.right = left;
    return result;
}

// An odd window adds mirrored samples first, so that rounding keeps the responses of mirrored pixels equal.
INLINE lanes weighted_sum(const lanes *samples, constant real *taps) {
    lanes sum = taps[BEFORE] * samples[BEFORE];
    UNROLL for (int i = 1; i <= AFTER; i++) {
        if (TAPS % 2) {
            sum = fma((lanes)taps[BEFORE + i], samples[BEFORE - i] + samples[BEFORE + i], sum);
        } else {
            sum = fma((lanes)taps[BEFORE + i], samples[BEFORE + i], sum);
            if (i <= BEFORE) sum = fma((lanes)taps[BEFORE - i], samples[BEFORE - i], sum);
        }
    }
    return sum;
}

// NaN becomes infinity, which is no corner and lets no neighbour be one.
INLINE lanes response_of(lanes xx, lanes xy, lanes yy, real k) {
    lanes trace = xx + yy, response = fma(-k * trace, trace, fma(xx, yy, -(xy * xy)));
    return LANES == 1 ? fmin(response, (lanes)INFINITY) : response < (lanes)INFINITY ? response : (lanes)INFINITY;
}

// `neighbours` is the greatest response of the eight neighbours.
#define IS_CORNER(response, neighbours, threshold) ((response) > (neighbours) && (response) >= (threshold) && (response) < INFINITY)

INLINE void list_corner(tiling t, int slot, real response, int x, int y, global real *scores, global int *positions) {
    long i = segment_of(t, tile_number()) + slot;
    scores[i] = fabs(response); // −0 would sort apart from 0
    positions[i] = y * t.width + x;
}
