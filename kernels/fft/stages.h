// The stages of a pass, in place on a tile.
//
// Point p enters at slots[p], in order but for gaps that keep the cache's sets apart. A stage leaves
// output q of a butterfly where input q was, so the coefficients end with their digits reversed, at
// the second list of `slots`. Stages in the reverse order lead from there back to the first. Both
// lists end with a spare slot, for the last coefficient of a half spectrum.
//
// After the first stage the tile falls into independent blocks, each of which is finished while it
// is in the cache.

#include "lanes.h"

// For k = first, first + apart, … below span, `count` butterflies that share the twiddles of k.
typedef struct {
    uint first, apart, span;
    global const uint *slots;  // of the first butterfly of each k
    uint count, step;          // of the butterflies
    uint stride;               // of their points
    bool twiddled;
} Sweep;

// The part of the next tile's source that has yet to be prefetched. The butterflies do that as they go,
// so that memory works while they compute.
typedef struct {
    global const real *next, *end;
} Ahead;

// Multiplies the butterflies of k by twiddles that differ between lanes.
NOINLINE void twiddle_lanes(global Point *first, const Sweep *s, uint radix, uint k, global const real2 *twiddles, const Layout *layout) {
    for (uint q = 1; q < radix; q++) {
        Point factor;
        look_up(factor, twiddles, layout, q * s->span + k);
        global Point *at = first + q * s->stride;
        NO_UNROLL for (uint j = s->count, step = s->step; j > 0; j--, at += step) {
            UNROLL for (uint h = 0; h < VECTORS; h++) (*at)[h] = mul((*at)[h], factor[h]);
        }
    }
}

#define BUTTERFLIES(r, twiddled)                                                                     \
    NO_UNROLL for (uint j = 0; j < s.count; j++, first += s.step) {                                  \
        if (next < end) UNROLL for (int q = 0; q < r; q++, next += LINES) PREFETCH(next);            \
        EACH_VECTOR(h) {                                                                             \
            global cx *at = *first + h;                                                              \
            cx v[r];                                                                                 \
            UNROLL for (int q = 0; q < r; q++) {                                                     \
                v[q] = at[q * stride];                                                               \
                if (twiddled && q > 0) v[q] = mul(v[q], make(shared[q * row], shared[q * row + 1])); \
            }                                                                                        \
            dft##r(v);                                                                               \
            UNROLL for (int q = 0; q < r; q++) at[q * stride] = v[q];                                \
        }                                                                                            \
    }

// A branch within a butterfly would put all its points on the stack, so there are two loops.
#define DEFINE_SWEEP(r)                                                                                                                \
    NOINLINE void sweep##r(global Point *tile, const Sweep *sweep, global const real2 *twiddles, const Layout *layout, Ahead *ahead) { \
        const Sweep s = *sweep;                                                                                                        \
        const size_t stride = s.stride * VECTORS, row = (size_t)s.span * layout->step * 2;                                             \
        global const real *next = ahead->next, *end = ahead->end;                                                                      \
        for (uint k = s.first; k < s.span; k += s.apart) {                                                                             \
            global const real *shared = (global const real *)(twiddles + layout->offset[0] + k * layout->step);                        \
            global Point *first = tile + s.slots[k];                                                                                   \
            if (!layout->same) twiddle_lanes(first, sweep, r, k, twiddles, layout);                                                    \
            if (layout->same && s.twiddled) BUTTERFLIES(r, true) else BUTTERFLIES(r, false)                                            \
        }                                                                                                                              \
        ahead->next = next;                                                                                                            \
    }
EACH_RADIX(DEFINE_SWEEP)

NOINLINE void sweep(uint radix, global Point *tile, const Sweep *s, global const real2 *twiddles, const Layout *layout, Ahead *ahead) {
#define SWEEP(r) if (IS_RADIX(radix, r)) sweep##r(tile, s, twiddles, layout, ahead);
    EACH_RADIX(SWEEP)
}

// A table with an entry for each point of each lane.
typedef struct {
    global const real2 *values;
    Layout layout;
} Table;

NOINLINE void transform(global Point *tile, global const uint *slots, const Pass *pass, const Table *twiddles,
                       const Table *filter, global const real2 *return_twiddles, Ahead *ahead) {
    const uint blocks = RADIX_AT(pass->radices, 0), block = pass->points / blocks, pitch = block | 1;
    global const uint *reversed = slots + pass->points + 1;
    const Layout uniform = {.step = 1, .same = true};
    Sweep s = {0, 1, 1, reversed, block, 1, pitch, pass->done > 1};
    sweep(blocks, tile, &s, twiddles->values, &twiddles->layout, ahead);
    for (uint b = 0; b < blocks; b++) {
        for (uint stage = 1, span = blocks, left = block; stage < pass->stages; stage++) {
            uint radix = RADIX_AT(pass->radices, stage);
            left /= radix;
            s = (Sweep){b, blocks, span, reversed, left, 1, left, true};
            sweep(radix, tile, &s, twiddles->values, &twiddles->layout, ahead);
            span *= radix;
        }
        if (!pass->fused) continue;
        for (uint k = b; k < pass->points; k += blocks) {
            Point factor;
            read_entry(factor, filter->values, &filter->layout, k);
            EACH_VECTOR(h) tile[reversed[k]][h] = conjugate(mul(tile[reversed[k]][h], factor[h]));
        }
        for (uint stage = pass->stages - 1, span = 1; stage > 0; stage--) {
            uint radix = RADIX_AT(pass->radices, stage);
            s = (Sweep){0, 1, span, slots, block / (span * radix), span * radix, span, span > 1};
            sweep(radix, tile + b * pitch, &s, return_twiddles, &uniform, ahead);
            span *= radix;
        }
    }
    s = (Sweep){0, 1, block, slots, 1, 1, pitch, block > 1};
    if (pass->fused) sweep(blocks, tile, &s, return_twiddles, &uniform, ahead);
}
