// Derivatives along several axes in one pass: central inside, and one-sided at the ends.
//
// The data is one flat run of `count` numbers, so short rows cost no more than long ones. A work-group
// takes the next SPAN × GROUP vectors of LANES numbers, and a work-item every GROUP-th of those.
// STREAMING writes past a CPU's caches, and needs 16 to divide the count. Tunables: SPAN and GROUP.

#include "vectors.h"

typedef INDEX index;
typedef LANES_OF(INDEX) indices;

#define APART (GROUP * LANES)

// A number's phase is its index modulo the period. Those below `stride` are the first of their lines,
// and those from period − stride on are the last.
typedef struct {
    index stride, period;
    index advance; // APART modulo the period
} Axis;

// For a phase below twice the period.
#define WRAPPED(phase, axis) ((phase) >= axis.period ? (phase) - axis.period : (phase))

INLINE real slope_at(global const real *in, index i, index phase, Axis axis) {
    bool first = phase < axis.stride, last = phase >= axis.period - axis.stride;
    real slope = (in[last ? i : i + axis.stride] - in[first ? i : i - axis.stride]) * (first || last ? 1 : (real)0.5f);
    return CANONICAL(slope);
}

#if LANES == 1

INLINE void differences(global const real *in, global real *out, index start, index count, Axis axis) {
    real slopes[SPAN];
    index phase = start % axis.period;
    UNROLL for (int k = 0; k < SPAN; k++, phase = WRAPPED(phase + axis.advance, axis))
        if (start + k * APART < count) slopes[k] = slope_at(in, start + k * APART, phase, axis);
    UNROLL for (int k = 0; k < SPAN; k++)
        if (start + k * APART < count) out[start + k * APART] = slopes[k];
}

#else

INLINE void store_slopes(global real *out, lanes slopes) {
    if (STREAMING) STREAM(out, CANONICAL(slopes));
    else STORE(global, out, CANONICAL(slopes));
}

INLINE void differences(global const real *in, global real *out, index start, index count, Axis axis) {
    const indices offsets = CONVERT_LANES(INDEX, LANE_NUMBERS) % axis.period;
    const index end = min(start + SPAN * LANES, count), last_central = axis.period - axis.stride - LANES;
    for (index i = start, phase = start % axis.period; i < end; i += LANES, phase = WRAPPED(phase + axis.advance, axis)) {
        if (phase >= axis.stride && phase <= last_central) {
            store_slopes(out + i, (LOAD(global, in + i + axis.stride) - LOAD(global, in + i - axis.stride)) * (real)0.5f);
            continue;
        }
        // The lanes that have a neighbour within the data, on each side. A vector needs all or none.
        const index before = i + LANES - axis.stride, after = count - axis.stride - i;
        if (i + LANES > count || (before > 0 && before < LANES) || (after > 0 && after < LANES)) {
            NO_UNROLL for (index j = i; j < min(i + LANES, count); j++) out[j] = slope_at(in, j, j % axis.period, axis);
            continue;
        }
        indices phases = WRAPPED(phase + offsets, axis);
        LANES_OF(MASK) first = CONVERT_LANES(MASK, phases < axis.stride), last = CONVERT_LANES(MASK, phases >= axis.period - axis.stride);
        lanes here = LOAD(global, in + i), low = LOAD(global, in + (before > 0 ? i - axis.stride : i));
        lanes high = LOAD(global, in + (after > 0 ? i + axis.stride : i));
        store_slopes(out + i, ((last ? here : high) - (first ? here : low)) * (first | last ? (lanes)1 : (lanes)0.5f));
    }
}

#endif

kernel void gradient(global const real *restrict in, global real *restrict out, long count, constant Axis *axes, int axis_count) {
    const index start = (index)get_group_id(0) * (SPAN * APART) + get_local_id(0);
    for (int a = 0; a < axis_count; a++, out += count) differences(in, out, start, count, axes[a]);
}
