// From two spectra to the place where their correlation peaks. A shift is three reals: z, y and x.
//
// A work-item of cross_power takes RUN coefficients, and one of highest SCAN samples: neighbours on a
// CPU, and with STRIDED as far apart as a frame has work-items. climb has GROUP work-items a frame.
// There are no tunables.

#include "portable_math.h"

INLINE real2 whitened(real fx, real fy, real gx, real gy, real weight) {
    const real root = sqrt(sqrt(fma(fx, fx, fy * fy)) * sqrt(fma(gx, gx, gy * gy)));
    const real gain = weight / (root == 0 ? 1 : root);
    return (real2)(fma(fx, gx, fy * gy) * gain, fma(fy, gx, -(fx * gy)) * gain);
}

// Replaces each moving spectrum by the weighted cross spectrum over the root of its modulus.
// The fixed spectra are fixed_stride apart, which is 0 if one serves all.
kernel void cross_power(global real2 *restrict moving, global const real2 *restrict fixed, global const real *restrict weights, int size,
                        int count, int fixed_stride) {
    const uint runs = (size + RUN - 1) / RUN, frame = get_global_id(0) / runs, item = get_global_id(0) % runs;
    if (frame >= count) return;
    moving += (long)frame * size, fixed += (long)frame * fixed_stride;
#if STRIDED
    real2 f[RUN], g[RUN];
    real weight[RUN];
    UNROLL for (uint k = 0, i = item; k < RUN; k++, i += runs) if (i < size) f[k] = fixed[i], g[k] = moving[i], weight[k] = weights[i];
    UNROLL for (uint k = 0, i = item; k < RUN; k++, i += runs) if (i < size) moving[i] = whitened(f[k].x, f[k].y, g[k].x, g[k].y, weight[k]);
#else // a CPU's compiler vectorises only scalars
    global real *g = (global real *)moving;
    global const real *f = (global const real *)fixed;
    const long end = min((int)(item + 1) * RUN, size);
    for (long i = item * RUN; i < end; i++) {
        const real2 z = whitened(f[2 * i], f[2 * i + 1], g[2 * i], g[2 * i + 1], weights[i]);
        g[2 * i] = z.x, g[2 * i + 1] = z.y;
    }
#endif
}

#define AT_ONCE 16 // loads that need not wait for each other

// Each of a frame's `items` work-items finds the first of its highest samples.
kernel void highest(global const real *restrict surfaces, global real *restrict heights, global int *restrict places, int size, int count,
                    int items) {
    const uint id = get_global_id(0), frame = id / items, item = id % items;
    if (frame >= count) return;
    surfaces += (long)frame * size;
    const uint first = STRIDED ? item : item * SCAN, step = STRIDED ? items : 1, end = min(first + SCAN * step, (uint)size);
    real height = -INFINITY;
    uint place = first;
    NO_UNROLL for (uint i = first; i < end; i += AT_ONCE * step) {
        real values[AT_ONCE];
        UNROLL for (uint k = 0; k < AT_ONCE; k++) values[k] = i + k * step < end ? surfaces[i + k * step] : -INFINITY;
        UNROLL for (uint k = 0; k < AT_ONCE; k++) if (values[k] > height) height = values[k], place = i + k * step;
    }
    heights[id] = height, places[id] = place;
}

#define REACH 7
#define TAPS (2 * REACH + 1)

// The weight of sample k at an offset from -1 to 1: a sinc under a smooth window.
INLINE real interpolator(real offset, int k) {
    real cosine, sine = pm_sincospi(offset, &cosine) / (2 * CONCAT(PM_HALF_PI_, REAL));
    const real d = offset - k, taper = fma(-d * d, (real)1 / (REACH * REACH), 1), square = taper > 0 ? taper * taper : 0;
    return d == 0 ? 1 : (k & 1 ? -sine : sine) / d * (square * square);
}

INLINE real weighted(local const real *weights, local const real *samples) {
    real sum = 0;
    UNROLL for (int k = 0; k < TAPS; k++) sum = fma(weights[k], samples[k], sum);
    return sum;
}

// A move takes 0, 1 or -1 steps along each axis, by its digits in base 3. Move 0 stays.
INLINE real stepped(real from, int digit, real step, int side) {
    const real moved = from + step * ((digit + 1) % 3 - 1);
    return side > 2 && fabs(moved) <= 1 ? moved : from;
}

#define SHARED(i, count) for (int i = own; i < (count); i += GROUP)

// From the highest sample, climbs the interpolated surface in steps that halve every second round. It writes the
// last `columns` of the shift, rounded to 1/upsample, to the rows from `first` on.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void climb(
    global const real *restrict surfaces, global const real *restrict heights, global const int *restrict places, int items, int4 box,
    int rounds, int upsample, global real *restrict out, int first, int columns) {
    local real patch[TAPS * TAPS * TAPS], best_heights[GROUP], values[27];
    local real weights[3][3][TAPS], plane_sums[9 * TAPS];
    local int best_places[GROUP];
    const int own = get_local_id(0), frame = get_group_id(0), sides[3] = {box.s0, box.s1, box.s2};
    surfaces += (long)frame * box.s0 * box.s1 * box.s2, heights += (long)frame * items, places += (long)frame * items;
    real height = -INFINITY;
    int place = 0;
#define KEEP_BEST(h, p) if (h > height || (h == height && p < place)) height = h, place = p
    SHARED(i, items) KEEP_BEST(heights[i], places[i]);
    best_heights[own] = height, best_places[own] = place;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < GROUP; i++) KEEP_BEST(best_heights[i], best_places[i]);

    const int peak[3] = {place / box.s2 / box.s1, place / box.s2 % box.s1, place % box.s2}, planes = box.s0 > 1 ? TAPS : 1;
    const real top = surfaces[place];
#define WRAPPED(axis, k) ((peak[axis] + (k) - REACH + REACH * sides[axis]) % sides[axis])
    SHARED(i, planes * TAPS * TAPS) {
        patch[i] = surfaces[(WRAPPED(0, i / TAPS / TAPS) * box.s1 + WRAPPED(1, i / TAPS % TAPS)) * box.s2 + WRAPPED(2, i % TAPS)] - top;
    }
    const int moves = planes > 1 ? 27 : 9;
    real offset[3] = {0, 0, 0}, step = 0.5f;
    for (int turn = 0; turn < rounds; turn++) {
        SHARED(i, 9 * TAPS) {
            const int axis = i / TAPS / 3, digit = i / TAPS % 3, k = i % TAPS;
            weights[axis][digit][k] = interpolator(stepped(offset[axis], digit, step, sides[axis]), k - REACH);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        SHARED(i, 9 * planes) {
            const int m = i / planes, z = i % planes;
            real sum = 0;
            for (int y = 0; y < TAPS; y++) sum = fma(weights[1][m / 3][y], weighted(weights[2][m % 3], patch + (z * TAPS + y) * TAPS), sum);
            plane_sums[i] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        SHARED(m, moves) values[m] = planes > 1 ? weighted(weights[0][m / 9], plane_sums + m % 9 * TAPS) : plane_sums[m];
        barrier(CLK_LOCAL_MEM_FENCE);
        int best = 0;
        for (int m = 1; m < moves; m++) best = values[m] > values[best] ? m : best;
        for (int axis = 2; axis >= 0; axis--, best /= 3) offset[axis] = stepped(offset[axis], best % 3, step, sides[axis]);
        if (turn % 2) step /= 2;
    }
    if (own > 0) return;
    for (int axis = 3 - columns; axis < 3; axis++) {
        const real whole = peak[axis] > sides[axis] / 2 ? peak[axis] - sides[axis] : peak[axis];
        const real shift = fma(whole, upsample, rint(offset[axis] * upsample)) / upsample + (top - top); // NaN if the surface is
        out[(long)(first + frame) * columns + axis - (3 - columns)] = CANONICAL(shift);
    }
}
