// The stages of a pass, in place on a tile.
//
// Point p enters at places[p], in order but for gaps that keep the cache's sets apart. A stage leaves
// output q of a butterfly where input q was, so the coefficients end with their digits reversed, at
// the second list of `places`. Stages in the reverse order lead from there back to the first. Both
// lists end with a spare place, for the last coefficient of a half spectrum.
//
// After the first stage the tile falls into independent blocks, each of which is finished while it
// is in the cache.

#include "lanes.h"

// For k = first, first + apart, … below span, `count` butterflies that share the twiddles of k.
typedef struct {
    uint first, apart, span;
    global const uint *places; // of the first butterfly of each k
    uint count, step;          // of the butterflies
    uint stride;               // of their points
    bool twiddled;
} Sweep;

#define DEFINE_SWEEP(r)                                                                                    \
    OUTLINE void sweep##r(global cx *tile, const Sweep *sweep, global const real2 *twiddles,               \
                          const Lanes *lanes) {                                                            \
        const Sweep s = *sweep;                                                                            \
        const size_t stride = s.stride, row = (size_t)s.span * lanes->step;                                \
        const bool same = lanes->same;                                                                     \
        for (uint k = s.first; k < s.span; k += s.apart) {                                                 \
            global const real2 *shared = twiddles + lanes->offset[0] + k * lanes->step;                    \
            cx own[r];                                                                                     \
            if (!same) ROLLED (uint q = 1; q < r; q++) look_up(own + q, twiddles, lanes, q * s.span + k);  \
            global cx *at = tile + s.places[k];                                                            \
            ROLLED (uint j = 0; j < s.count; j++, at += s.step) {                                          \
                cx v[r];                                                                                   \
                UNROLLED (int q = 0; q < r; q++) v[q] = at[q * stride];                                    \
                if (!same) UNROLLED (int q = 1; q < r; q++) v[q] = mul(v[q], own[q]);                      \
                else if (s.twiddled) UNROLLED (int q = 1; q < r; q++) v[q] = mul(v[q], spread(shared[q * row])); \
                dft##r(v);                                                                                 \
                UNROLLED (int q = 0; q < r; q++) at[q * stride] = v[q];                                    \
            }                                                                                              \
        }                                                                                                  \
    }
EACH_RADIX(DEFINE_SWEEP)

OUTLINE void sweep(uint radix, global cx *tile, const Sweep *s, global const real2 *twiddles, const Lanes *lanes) {
#define SWEEP(r) if (IS_RADIX(radix, r)) sweep##r(tile, s, twiddles, lanes);
    EACH_RADIX(SWEEP)
}

// A table with an entry for each point of each lane.
typedef struct {
    global const real2 *values;
    Lanes lanes;
} Table;

OUTLINE void transform(global cx *tile, global const uint *places, const Pass *pass, const Table *twiddles,
                       const Table *filter, global const real2 *return_twiddles) {
    const uint blocks = RADIX_AT(pass->radices, 0), block = pass->points / blocks, pitch = block | 1;
    global const uint *reversed = places + pass->points + 1;
    const Lanes uniform = {.step = 1, .same = true};
    Sweep s = {0, 1, 1, reversed, block, 1, pitch, pass->done > 1};
    sweep(blocks, tile, &s, twiddles->values, &twiddles->lanes);
    for (uint b = 0; b < blocks; b++) {
        for (uint stage = 1, span = blocks, left = block; stage < pass->stages; stage++) {
            uint radix = RADIX_AT(pass->radices, stage);
            left /= radix;
            s = (Sweep){b, blocks, span, reversed, left, 1, left, true};
            sweep(radix, tile, &s, twiddles->values, &twiddles->lanes);
            span *= radix;
        }
        if (!pass->turns) continue;
        for (uint k = b; k < pass->points; k += blocks) {
            cx factor;
            read_entry(&factor, filter->values, &filter->lanes, k);
            tile[reversed[k]] = conjugate(mul(tile[reversed[k]], factor));
        }
        for (uint stage = pass->stages - 1, span = 1; stage > 0; stage--) {
            uint radix = RADIX_AT(pass->radices, stage);
            s = (Sweep){0, 1, span, places, block / (span * radix), span * radix, span, span > 1};
            sweep(radix, tile + b * pitch, &s, return_twiddles, &uniform);
            span *= radix;
        }
    }
    s = (Sweep){0, 1, block, places, 1, 1, pitch, block > 1};
    if (pass->turns) sweep(blocks, tile, &s, return_twiddles, &uniform);
}
