// Derivatives along several axes in one pass: central inside, and one-sided at the ends.
//
// The data is rows of `width` numbers. A row holds the innermost axis to differentiate, whose samples
// are `step` apart. It is cut into pieces of SPAN numbers for each of `team` work-items, which take
// turns, and the pieces go in C order. With ALONE a team is one work-item.
// Tunables: SPAN and the work-group's size.

typedef struct {
    long rows_apart; // 0 for the axis within a row
    long length;
} Axis;

INLINE real slope(real before, real after, real weight) {
    real result = (after - before) * weight;
    return CANONICAL(result);
}

// Differentiates those of the work-item's numbers, at 0, team, 2 team and so on, that lie from `first` to `end`.
INLINE void differences(global const real *in, global real *out, int team, long first, long end, long back, long forth) {
    const real weight = back && forth ? 0.5f : 1;
    const int from = clamp(first, 0L, (long)SPAN * team), to = clamp(end, 0L, (long)SPAN * team);
    if (from >= to) return;
#if ALONE
    int i = from;
    for (; i + 16 <= to; i += 16) {
        real16 result = (vload16(0, in + i + forth) - vload16(0, in + i - back)) * weight;
        vstore16(CANONICAL(result), 0, out + i);
    }
    for (; i < to; i++) out[i] = slope(in[i - back], in[i + forth], weight);
#else
#pragma unroll
    for (int k = 0; k < SPAN; k++) {
        int i = k * team, inside = clamp(i, from, to - 1); // loads without a condition overlap
        real result = slope(in[inside - back], in[inside + forth], weight);
        if (i == inside) out[i] = result;
    }
#endif
}

kernel void gradient(global const real *restrict in, global real *restrict out, long rows, long width, long step,
                     int team, long pieces, constant Axis *axes, int axis_count) {
    long item = get_global_id(0), piece = item / team, row = piece / pieces;
    if (row >= rows) return;
    long x = (piece - row * pieces) * team * SPAN + (item - piece * team), end = width - x;
    in += row * width + x, out += row * width + x;
    for (int a = 0; a < axis_count; a++, out += rows * width) {
        Axis axis = axes[a];
        if (axis.rows_apart > 0) {
            long i = row / axis.rows_apart % axis.length, apart = axis.rows_apart * width;
            differences(in, out, team, 0, end, i > 0 ? apart : 0, i < axis.length - 1 ? apart : 0);
        } else if (axis.length == 1) {
            differences(in, out, team, 0, end, 0, 0);
        } else {
            differences(in, out, team, 0, step - x, 0, step);
            differences(in, out, team, step - x, end - step, step, step);
            differences(in, out, team, end - step, end, step, 0);
        }
    }
}
