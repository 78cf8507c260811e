// A filter down columns, then one along rows, on a CPU. Either may be left out, with a count of 0
// taps. The vertical taps come first. strip.h has the launch geometry.
//
// Tunables: ROWS, STRIP (a multiple of 16), band and streams; and CHAINS, the number of independent sums
// along a row, which hides the latency of an fma.

#include "strip.h"

typedef struct {
    global const real *taps;
    int count;
} filter;

INLINE void down_vector(local real *lines, global const source *in, stencil s, global const index *rows, real16 fill, filter down) {
    real16 sums[ROWS] = {0};
#define SAMPLE(row) READ(in + rows[row])
#define SAMPLE_OR_FILL(row) (rows[row] < 0 ? fill : SAMPLE(row))
#if ROWS < 8
    if (s.mode != BORDER_CONSTANT) ADD_COLUMN(sums, SAMPLE, down.taps, down.count);
    else
#endif
        ADD_COLUMN(sums, SAMPLE_OR_FILL, down.taps, down.count);
    if (s.x.taps == 1) UNROLL for (int r = 0; r < ROWS; r++) sums[r] = CANONICAL(sums[r]);
    UNROLL for (int r = 0; r < ROWS; r++) STORE(local, lines + r * PITCH, sums[r]);
}

INLINE void down_column(local real *lines, global const source *in, global const index *rows, real fill, filter down) {
    real sums[ROWS] = {0};
    NO_UNROLL for (int k = 0; k < down.count; k++)
        UNROLL for (int r = 0; r < ROWS; r++) sums[r] = ADD_TAP(down.taps[k], rows[k + r] < 0 ? fill : in[rows[k + r]], sums[r]);
    UNROLL for (int r = 0; r < ROWS; r++) lines[r * PITCH] = CANONICAL(sums[r]);
}

// Fills `count` local rows with what the filter along rows reads for a strip.
INLINE void fill_lines(local real *lines, global const source *in, stencil s, global const index *rows,
                       int x, int y, int columns, int count, real cval, filter down) {
    const inside part = inside_of(s.x, x, columns);
    for (int next = part.begin; next < part.end; next += LANES - ((next + part.shift) & (LANES - 1))) {
        int c = min(next, part.end - LANES), from = c + part.shift;
        if (down.count > 0) {
            // Without a filter along rows, nothing else prefetches these.
            if (s.x.taps == 1)
                UNROLL for (int r = 0; r < ROWS; r++) PREFETCH(in + row_ahead(s.y, y + r) + from);
            down_vector(lines + c, in + from, s, rows + y, constants_at(from, cval), down);
        } else
            NO_UNROLL for (int r = 0; r < count; r++) STORE(local, lines + r * PITCH + c, READ(in + (y + r) * s.y.in_stride + from));
    }
    for (int c = part.begin > 0 ? 0 : part.end; c < columns; c = c + 1 == part.begin ? part.end : c + 1) {
        int from = source_column(s.x, x + c, STEP, s.mode), repeated = from - part.shift;
        real fill = constant_at(x + c, cval);
        if (from < 0)
            for (int r = 0; r < ROWS; r++) lines[r * PITCH + c] = fill;
        else if (repeated >= part.begin && repeated < part.end)
            for (int r = 0; r < ROWS; r++) lines[r * PITCH + c] = lines[r * PITCH + repeated];
        else if (down.count > 0)
            down_column(lines + c, in + from, rows + y, fill, down);
        else
            NO_UNROLL for (int r = 0; r < count; r++) lines[r * PITCH + c] = in[(y + r) * s.y.in_stride + from];
    }
}

// The vector that begins STEP lanes into `low`.
INLINE real16 shifted(real16 low, real16 high) {
    const LANES_OF(LANE_INDEX) numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return shuffle2(low, high, numbers + STEP);
}

// Filters CHAINS vectors, in rows of `wide`, and prefetches the same block at `later`. From tap to tap
// most samples shift between registers, which costs less than loads that straddle cache lines. Four chains
// are for a CPU that has no registers to spare for that.
INLINE void along_block(real16 sums[CHAINS], local const real *lines, int wide, filter along, global const source *later, index stride) {
#define OFFSET(i) ((i) / wide * PITCH + (i) % wide * LANES)
    real16 window[CHAINS + 1];
    UNROLL for (int i = 0; i < CHAINS; i++) sums[i] = 0, window[i] = LOAD(local, lines + OFFSET(i)), PREFETCH(later + i / wide * stride + i % wide * LANES);
    NO_UNROLL for (int k = 0; k < along.count; k++) {
        lines += STEP;
        UNROLL for (int i = 0; i < CHAINS; i++) {
            sums[i] = ADD_TAP((real16)along.taps[k], CHAINS > 4 ? window[i] : LOAD(local, lines - STEP + OFFSET(i)), sums[i]);
            window[i] = (i + 1) % min(wide, 4) > 0 && STEP < LANES ? shifted(window[i], window[i + 1]) : LOAD(local, lines + OFFSET(i));
        }
    }
    UNROLL for (int i = 0; i < CHAINS; i++) sums[i] = CANONICAL(sums[i]);
}

INLINE void keep_block(local real *results, const real16 sums[CHAINS], int wide) {
    UNROLL for (int i = 0; i < CHAINS; i++) STORE(local, results + OFFSET(i), sums[i]);
}

INLINE void store_block(global real *out, const real16 sums[CHAINS], int streams) {
    if (streams) UNROLL for (int i = 0; i < CHAINS; i++) STREAM(out + i * LANES, sums[i]);
    else UNROLL for (int i = 0; i < CHAINS; i++) STORE(global, out + i * LANES, sums[i]);
}

NOINLINE_ON_CPU void filter_region(REGION_ARGUMENTS, int taps_y, int taps_x) {
    const filter down = {taps, taps_y}, along = {taps + taps_y, taps_x};
    const index stride = s.y.in_stride;
    // Offset the local rows so that vectors are aligned in both local and global memory.
    local real *lines = results + (s.x.first * STEP & (LANES - 1));
    for (int y = own.y; y < own.y_end; y += ROWS) {
        int count = min(ROWS, own.y_end - y);
        for (int x = own.x; x < own.x_end; x += STRIP) {
            int columns = min(STRIP, own.x_end - x);
            fill_lines(lines, in, s, rows, x, y, columns + halo_of(s), count, cval, down);
            global const source *later = in + row_ahead(s.y, y) + x;
            index at = own.at.out + y * s.y.out_stride + x;
            bool together = stores_together(columns, s.y.out_stride);
            // Rows go four at a time, so that what is left of them after the wide blocks fills the chains too.
            const int wide = (columns + LANES - 1) / (CHAINS * LANES) * (CHAINS * LANES);
            // Whole blocks are stored as they are made, so that memory works beside the arithmetic. A streamed one must be aligned.
            const bool at_once = taps_x > 0 && !together && (!streams || (at | s.y.out_stride) % LANES == 0);
            const int stored = at_once ? columns / (CHAINS * LANES) * (CHAINS * LANES) : 0;
            for (int top = 0; top < count; top += 4) {
                int end = min(top + 4, count);
                if (taps_x > 0) {
                    real16 sums[CHAINS];
                    for (int r = top; r < end; r++)
                        for (int c = 0; c < wide; c += CHAINS * LANES) {
                            along_block(sums, lines + r * PITCH + c, CHAINS, along, later + r * stride + c, 0);
                            if (c >= stored) keep_block(results + r * PITCH + c, sums, CHAINS);
                            else store_block(out + at + r * s.y.out_stride + c, sums, streams);
                        }
                    for (int c = wide; c < columns; c += CHAINS / 4 * LANES) {
                        along_block(sums, lines + top * PITCH + c, CHAINS / 4, along, later + top * stride + c, stride);
                        keep_block(results + top * PITCH + c, sums, CHAINS / 4);
                    }
                }
                for (int r = top; r < end && !together && stored < columns; r++)
                    store_run(out, at + r * s.y.out_stride + stored, results + r * PITCH + stored, columns - stored, streams);
            }
            if (together) store_together(out, at, results, columns, count, streams);
        }
    }
}

kernel void separable_cpu(STRIP_ARGUMENTS, int taps_y, int taps_x) {
    const region own = own_region(s, inner, panel, band);
    filter_region(out, in + own.at.in, (local real *)vectors, s, own, rows, TAPS_OF(own.at), cval, streams, taps_y, taps_x);
}
