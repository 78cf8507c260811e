// The arithmetic of anisotropic diffusion, on vectors of LANES pixels. CURVATURE and QUADRATIC
// choose the equation and the flux.

#include "portable_math.h"

PORTABLE_MATH(_lanes, REAL, LANES)
typedef PM_VECTOR(REAL, LANES) lanes;

#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < count; k++)

// Every kernel of an iteration takes these. `totals` is each plane's sum of squared gradients.
#define PLANES global const real *restrict in, global real *restrict out, long items, int height, int width
#define STEP global const real *restrict totals, real pixels_over_2k2, real dt

// A plane is cut into tiles, which the work-items take in C order.
typedef struct {
    long plane_number, plane_start;
    int x, y;
} Tile;

INLINE Tile find_tile(long item, int height, int width, int rows, int columns) {
    uint across = (width - 1) / columns + 1, down = (height - 1) / rows + 1;
    long band = item / across, plane = band / down;
    return (Tile){plane, plane * height * width, (item - band * across) * columns, (band - plane * down) * rows};
}

INLINE long row_start(int y, int height, int width) { return (long)clamp(y, 0, height - 1) * width; }

// With the edge repeated, this times the difference of its two neighbours is a sample's derivative.
INLINE real derivative_weight(int i, int length) { return i > 0 && i < length - 1 ? 0.5f : 1; }

INLINE lanes add_squares(lanes sum, lanes gx, lanes gy) { return fma(gx, gx, fma(gy, gy, sum)); }

// 1/q. It is kept finite, so that no flux crosses between equal pixels even where q is 0.
INLINE real sharpness(real total, real pixels_over_2k2) {
    real inverse = pixels_over_2k2 / total;
    return total == 0 ? 0 : inverse > LARGEST ? LARGEST : inverse;
}

// The flux through the face between two pixels. d is their difference, and `sideways` the sum of their
// central differences along the face. Negating d negates the flux, so both pixels can share it.
INLINE lanes flux(lanes d, lanes sideways, real sharp) {
    lanes t = sideways * (real)0.25f, m = fma(t, t, d * d);
#if QUADRATIC
    lanes resistance = fma(m, (lanes)sharp, (lanes)1);
    return d * (1 / (CURVATURE ? resistance * sqrt(m + SOFTENING) : resistance));
#else
    // Conductances below the cut change no result, and would be slow denormals on a CPU.
    lanes x = m * -sharp, c = x < -64 ? (lanes)0 : pm_exp_normal_lanes(x);
    return d * (CURVATURE ? c * (1 / sqrt(m + SOFTENING)) : c);
#endif
}

// A value for each side of a pixel. Differences and fluxes count from west to east and north to south.
typedef struct {
    lanes west, east, north, south;
} Sides;

INLINE lanes add_positive_square(lanes sum, lanes d) {
    d = d > 0 ? d : (lanes)0;
    return fma(d, d, sum);
}

INLINE lanes updated(lanes u, Sides neighbours, Sides fluxes, real dt) {
    lanes speed = (fluxes.east - fluxes.west) + (fluxes.south - fluxes.north);
#if CURVATURE
    lanes upwind = speed > 0 ? (lanes)1 : (lanes)-1;
    lanes slope = add_positive_square(0, upwind * (neighbours.west - u));
    slope = add_positive_square(slope, upwind * (neighbours.east - u));
    slope = add_positive_square(slope, upwind * (neighbours.north - u));
    speed *= sqrt(add_positive_square(slope, upwind * (neighbours.south - u)));
#endif
    u = fma(speed, (lanes)dt, u);
    return CANONICAL(u);
}
