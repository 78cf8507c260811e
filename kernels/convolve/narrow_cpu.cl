// A 2-D filter on a CPU, for rows that fit in a vector: IN_WIDTH numbers in the data, and OUT_WIDTH in the
// result. A vector holds VECTOR_ROWS whole rows, so a tap along them is a shuffle. COLUMNS has its lanes for
// each of the TAPS_X taps, with the borders resolved; those from 16 on stand for the constant.
//
// A work-item copies a band with its vertical borders to local memory. strip.h has the launch geometry.
// With SEPARABLE, the vertical taps come first. The tunable is band.

#include "strip.h"

#define CHAINS 2

INLINE void copy_band(local real *lines, global const source *in, stencil s, int top, int height, real cval) {
    const int begin = clamp(-top, 0, height), end = clamp((int)s.y.in - top, begin, height);
    const index shift = (index)top * IN_WIDTH;
    int c = begin * IN_WIDTH;
    for (; c + LANES <= end * IN_WIDTH; c += LANES) STORE(local, lines + c, READ(in + (shift + c)));
    NO_UNROLL for (; c < end * IN_WIDTH; c++) lines[c] = in[shift + c];
    for (int r = begin > 0 ? 0 : end; r < height; r = r + 1 == begin ? end : r + 1) {
        index from = border_index(top + r, s.y.in, s.mode);
        if (from < 0)
            UNROLL for (int x = 0; x < IN_WIDTH; x++) lines[r * IN_WIDTH + x] = constant_at(x, cval);
        else
            UNROLL for (int x = 0; x < IN_WIDTH; x++) lines[r * IN_WIDTH + x] = in[from * IN_WIDTH + x];
    }
    // The last vectors overhang, and stray denormals there would be slow.
    UNROLL for (int i = 0; i < CHAINS; i++) STORE(local, lines + height * IN_WIDTH + i * LANES, (real16)0);
}

INLINE void filter_vectors(real16 sums[CHAINS], local const real *lines, global const real *taps, real16 beyond) {
#define ROWS_AT(i, ky) LOAD(local, lines + ((i) * VECTOR_ROWS + (ky)) * IN_WIDTH)
    const LANES_OF(LANE_INDEX) columns[TAPS_X] = COLUMNS;
#if SEPARABLE
    real16 down[CHAINS] = {0};
    UNROLL for (int ky = 0; ky < TAPS_Y; ky++)
        UNROLL for (int i = 0; i < CHAINS; i++) down[i] = ADD_TAP((real16)taps[ky], ROWS_AT(i, ky), down[i]);
    UNROLL for (int kx = 0; kx < TAPS_X; kx++)
        UNROLL for (int i = 0; i < CHAINS; i++) sums[i] = ADD_TAP((real16)taps[TAPS_Y + kx], shuffle2(down[i], beyond, columns[kx]), sums[i]);
#else
    UNROLL for (int kx = 0; kx < TAPS_X; kx++)
        NO_UNROLL for (int ky = 0; ky < TAPS_Y; ky++)
            UNROLL for (int i = 0; i < CHAINS; i++)
                sums[i] = ADD_TAP((real16)taps[kx * TAPS_Y + ky], shuffle2(ROWS_AT(i, ky), beyond, columns[kx]), sums[i]);
#endif
}

NOINLINE_ON_CPU void filter_region(REGION_ARGUMENTS) {
    const int count = own.y_end - own.y;
    local real *lines = results + (count * OUT_WIDTH / LANES + CHAINS + 1) * LANES;
    copy_band(lines, in, s, own.y + s.y.first, count + TAPS_Y - 1, cval);
    for (int y = 0; y < count; y += CHAINS * VECTOR_ROWS) {
        real16 sums[CHAINS] = {0};
        UNROLL for (int i = 0; i < CHAINS; i++) PREFETCH(in + (index)(own.y_end + y) * IN_WIDTH + i * LANES);
        filter_vectors(sums, lines + y * IN_WIDTH, taps, constants_at(0, cval));
        UNROLL for (int i = 0; i < CHAINS; i++) STORE(local, results + (y + i * VECTOR_ROWS) * OUT_WIDTH, CANONICAL(sums[i]));
    }
    store_run(out, own.at.out + (index)own.y * OUT_WIDTH, results, count * OUT_WIDTH, streams);
}

kernel void narrow_cpu(STRIP_ARGUMENTS) {
    const region own = own_region(s, inner, panel, band);
    filter_region(out, in + own.at.in, (local real *)vectors, s, own, rows, TAPS_OF(own.at), cval, streams);
}
