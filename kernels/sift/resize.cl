// Resizes pictures by linear interpolation: sample i of an axis is read at i·step + shift, or at
// the edge where that lies outside. Rows are numbered through all planes, and TEAM neighbouring
// work-items of a one-dimensional launch share a row of the output.

typedef struct {
    int low, high;
    real share;
} neighbours;

INLINE neighbours neighbours_of(int i, real step, real shift, int n) {
    real position = fma((real)i, step, shift);
    position = position > 0 ? position : 0;
    int low = (int)position < n ? (int)position : n - 1;
    real share = position - low;
    return (neighbours){low, share > 0 && low + 1 < n ? low + 1 : low, share};
}

INLINE real blend(real a, real b, real share) { return fma(share, b - a, a); }

kernel void resize(global const real *restrict in, int in_height, int in_width, global real *restrict out,
                   int rows, int height, int width, real step_y, real step_x, real shift) {
    if (get_global_id(0) / TEAM >= rows) return;
    int row = get_global_id(0) / TEAM;
    neighbours y = neighbours_of(row % height, step_y, shift, in_height);
    in += (long)(row / height) * in_height * in_width;
    out += (long)row * width;
    global const real *upper = in + (long)y.low * in_width, *lower = in + (long)y.high * in_width;
    for (int column = get_global_id(0) % TEAM; column < width; column += TEAM) {
        neighbours x = neighbours_of(column, step_x, shift, in_width);
        out[column] = blend(blend(upper[x.low], upper[x.high], x.share), blend(lower[x.low], lower[x.high], x.share), y.share);
    }
}
