// Resamples pictures under an affine map, bilinearly, with zeros outside.
//
// Rows are numbered through all planes. TEAM neighbouring work-items of a one-dimensional launch
// share a row of the output. `map` holds the two rows of the matrix in fixed point, with `shift`
// bits after the point: float32 would misplace the samples of a large picture.

// Splits a position into a sample and the share of the next one. It is false outside the axis,
// but a position that only rounding put outside counts as on the edge.
INLINE bool locate(long position, int n, int shift, int *sample, real *share) {
    long slack = 1L << (shift - 30);
    long inside = clamp(position, 0L, (long)(n - 1) << shift);
    *sample = inside >> shift;
    *share = (real)((inside & ((1L << shift) - 1)) << (62 - shift)) * 0x1p-62f;
    return position >= inside - slack && position <= inside + slack;
}

// A neighbour without a share has no effect, even if it is not finite.
INLINE real blend(real a, real b, real share) { return share == 0 ? a : fma(share, b, (1 - share) * a); }

kernel void warp(global const real *restrict in, global real *restrict out, int rows, int height, int width,
                 long8 map, int shift) {
    if (get_global_id(0) / TEAM >= rows) return;
    int row = get_global_id(0) / TEAM, y = row % height;
    in += (long)(row - y) * width;
    out += (long)row * width;
    for (int x = get_global_id(0) % TEAM; x < width; x += TEAM) {
        int top, left;
        real down, right, value = 0;
        if (locate(map.s0 * y + map.s1 * x + map.s2, height, shift, &top, &down) &&
            locate(map.s3 * y + map.s4 * x + map.s5, width, shift, &left, &right)) {
            global const real *upper = in + (long)top * width + left, *lower = upper + (down > 0 ? width : 0);
            value = blend(blend(upper[0], upper[right > 0], right), blend(lower[0], lower[right > 0], right), down);
        }
        out[x] = CANONICAL(value);
    }
}
