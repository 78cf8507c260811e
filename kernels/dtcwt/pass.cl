// Runs a bank along the middle axis of data shaped outer × axis × inner. An analysis splits the
// fine array into the coarse ones that are not null; a SYNTHESIS sums coarse0 and, unless it is
// null, gain times coarse1 into the fine array.
//
// The launch is flat. A work-item does one block of LANES neighbouring inner positions or, on the
// LAST_AXIS, LANES consecutive blocks; there are across of them in each row. Tunables: none.

#include "bank.h"

typedef struct {
    size_t outer;
    int block, column;
} Place;

INLINE Place place_of(uint item, uint across, Axis axis) {
    uint row = item / across;
    int first = item % across * LANES;
#if LAST_AXIS
    Place place = {row, first, 0};
#else
    Place place = {row / axis.blocks, row % axis.blocks, first};
#endif
    return place;
}

INLINE int source_index(Axis axis, int position) { return SYNTHESIS ? coarse_index(axis, position) : fine_index(axis, position); }

INLINE void load_window(global const real *restrict from, Place place, Axis axis, int inner, lanes *window) {
    int n = SYNTHESIS ? 2 * axis.blocks : axis.samples, position = STEP_IN * place.block - REACH;
    from += place.outer * n * inner;
#if LAST_AXIS
    enum { SPAN = STEP_IN * LANES + WINDOW };
    int first = position - (SYNTHESIS ? 0 : axis.lead);
    if (first >= 0 && first <= n - SPAN) {
        UNROLLED for (int k = 0; k < WINDOW; k++) window[k] = CONCAT(LOAD_EVERY_, STEP_IN)(from + first + k);
    } else if (LANES == 1) {
        UNROLLED for (int k = 0; k < WINDOW; k++) window[k] = from[source_index(axis, position + k)];
    } else {
        real extended[SPAN];
        ROLLED for (int k = 0; k < SPAN; k++) extended[k] = from[source_index(axis, position + k)];
        UNROLLED for (int k = 0; k < WINDOW; k++) window[k] = CONCAT(LOAD_EVERY_, STEP_IN)(extended + k);
    }
#else
    if (LANES == 1 || place.column <= inner - LANES) {
        UNROLLED for (int k = 0; k < WINDOW; k++)
            window[k] = LOAD_LANES(from + (size_t)source_index(axis, position + k) * inner + place.column);
    } else {
        int columns[LANES];
        ROLLED for (int lane = 0; lane < LANES; lane++) columns[lane] = min(place.column + lane, inner - 1);
        ROLLED for (int k = 0; k < WINDOW; k++) window[k] = gather(from + (size_t)source_index(axis, position + k) * inner, columns);
    }
#endif
}

INLINE void store_block(const lanes *block, global real *to, Place place, Axis axis, int inner) {
    int n = SYNTHESIS ? axis.samples : 2 * axis.blocks, first = STEP_OUT * place.block - (SYNTHESIS ? axis.lead : 0);
    to += place.outer * n * inner;
#if LAST_AXIS
    store_blocks(block, STEP_OUT, to, first, n);
#else
    UNROLLED for (int phase = 0; phase < STEP_OUT; phase++)
        if ((uint)(first + phase) < (uint)n)
            store_clipped(canonical(block[phase]), to + (size_t)(first + phase) * inner, place.column, inner);
#endif
}

#if SYNTHESIS

kernel void merge(global const real *restrict coarse0, global const real *restrict coarse1, real gain,
                  global real *restrict fine, int4 packed, int inner, int across, int items) {
    if (get_global_id(0) >= items) return;
    Axis axis = AXIS(packed);
    Place place = place_of(get_global_id(0), across, axis);
    lanes window[WINDOW], block[STEP_OUT];
    load_window(coarse0, place, axis, inner, window);
    UNROLLED for (int phase = 0; phase < STEP_OUT; phase++) block[phase] = filtered(window, 0, phase);
    if (coarse1) {
        load_window(coarse1, place, axis, inner, window);
        UNROLLED for (int phase = 0; phase < STEP_OUT; phase++)
            block[phase] = fma((lanes)gain, filtered(window, 1, phase), block[phase]);
    }
    store_block(block, fine, place, axis, inner);
}

#else

kernel void split(global const real *restrict fine, global real *coarse0, global real *coarse1, global real *coarse2,
                  int4 packed, int inner, int across, int items) {
    if (get_global_id(0) >= items) return;
    Axis axis = AXIS(packed);
    Place place = place_of(get_global_id(0), across, axis);
    lanes window[WINDOW];
    load_window(fine, place, axis, inner, window);
    UNROLLED for (int band = 0; band < BANDS; band++) {
        global real *coarse = band == 0 ? coarse0 : band == 1 ? coarse1 : coarse2;
        if (!coarse) continue;
        lanes block[2] = {filtered(window, band, 0), filtered(window, band, 1)};
        store_block(block, coarse, place, axis, inner);
    }
}

#endif
