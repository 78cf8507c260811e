// Writes the row, the plane and the descriptor of each keypoint, a work-group a keypoint (see
// patch.h). GLOH selects that descriptor.
//
// Both descriptors share each gradient among 2×2×2 bins: of row, column and direction, or of ring,
// sector and direction. The histogram has spare bins around each axis, so that adding needs no
// test; fold() drops them, or wraps them round.
#include "patch.h"

#if GLOH
#define LENGTH 272
#define COLUMNS 9
#define DIRECTIONS 16
#else
#define LENGTH 128
#define COLUMNS 6
#define DIRECTIONS 8
#endif
#define ROWS 6
#define COLUMN_STEP (DIRECTIONS + 1)
#define ROW_STEP (COLUMNS * COLUMN_STEP)
#define BINS (ROWS * ROW_STEP)

// A keypoint's axes, scaled so that its descriptor reaches from -REACH to REACH along both.
typedef struct {
    float cosine, sine, turns;
    int radius;
} frame;
#define REACH (GLOH ? 1.0f : 2.5f)

// A place between a bin and the next one.
typedef struct {
    intv bin;
    floatv share;
} place;

// The coordinate is not negative.
INLINE place place_of(floatv coordinate) {
    intv bin = TO_INTS(coordinate);
    return (place){bin, coordinate - TO_FLOATS(bin)};
}

// The angle lies from -2 turns up, and bins is a power of two.
INLINE place circular_place(floatv turns, int bins) {
    place p = place_of((turns + 2) * bins);
    return (place){p.bin & (bins - 1), p.share};
}

// Places pixels among the cells, and gives their weights, which are 0 outside the descriptor.
INLINE floatv locate(frame f, floatv right, float down, place *row, place *column) {
    floatv u = right * f.cosine - down * f.sine, v = right * f.sine + down * f.cosine, zero = 0;
#if GLOH
    floatv rho = 15 * sqrt(right * right + down * down) / f.radius;
    intv inside = rho < 15;
    floatv rings = rho < 6 ? rho / 6 : rho < 11 ? (rho - 1) / 5 : (rho - 3) / 4;
    place ring = place_of(inside ? rings : zero);
    // Not ordinary interpolation: the fraction goes to whichever other ring is nearer.
    intv outward = ring.share > 0.5f;
    *row = (place){outward ? ring.bin + 1 : ring.bin, outward ? ring.share : 1 - ring.share};
    *column = circular_place(turns_of(v, u), 8);
    return inside ? pm_exp_lanes(rho * (-1 / 7.5f)) : zero;
#else
    floatv x = u + REACH, y = v + REACH;
    intv inside = (x > 0) & (x < 2 * REACH) & (y > 0) & (y < 2 * REACH);
    *row = place_of(inside ? y : zero);
    *column = place_of(inside ? x : zero);
    return inside ? pm_exp_lanes(fma(u, u, v * v) * -0.125f) : zero;
#endif
}

// Narrows a row of the window to about where |slope·right + offset| is within REACH.
INLINE window narrowed(window w, float slope, float offset) {
    if (fabs(slope) < 1e-4f) return w;
    float middle = -offset / slope, half_width = REACH / fabs(slope);
    w.left = max(w.left, (int)(middle - half_width));
    w.right = min(w.right, (int)(middle + half_width));
    return w;
}

INLINE void add_shares(local uint *histogram, floatv weight, place row, place column, place direction, int lanes) {
    intv bins = row.bin * ROW_STEP + column.bin * COLUMN_STEP + direction.bin, weights[8];
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        floatv part = weight * (corner & 4 ? row.share : 1 - row.share) * (corner & 2 ? column.share : 1 - column.share);
        weights[corner] = rounded(part * (corner & 1 ? direction.share : 1 - direction.share));
    }
    for (int lane = 0; lane < min(lanes, LANES); lane++) {
        local uint *first = histogram + LANE(bins, lane);
#pragma unroll
        for (int corner = 0; corner < 8; corner++)
            ADD(first + corner / 4 * ROW_STEP + corner / 2 % 2 * COLUMN_STEP + corner % 2, LANE(weights[corner], lane));
    }
}

INLINE void add_gradients(patch p, frame f, float unit, local uint *histogram) {
    window whole = window_of(p, f.radius);
    EACH_ROW(down, whole) {
        window w = narrowed(narrowed(whole, f.cosine, -down * f.sine), f.sine, down * f.cosine);
        EACH_COLUMN(right, w) {
            place row, column;
            gradient g = gradient_at(p, w, right, down);
            floatv weight = locate(f, TO_FLOATS(right + LANE_NUMBERS), down, &row, &column) * (sqrt(g.square) * unit);
            place direction = circular_place(turns_of(g.y, g.x) - f.turns, DIRECTIONS);
            if (TRUE_LANES(weight > 0)) add_shares(histogram, weight, row, column, direction, w.right - right + 1);
        }
    }
}

// Element i of the descriptor, before it is scaled.
INLINE uint fold(local const uint *histogram, int i) {
    int cell = i / DIRECTIONS, direction = i % DIRECTIONS;
#if GLOH
    // The innermost ring has no sectors, and in the others the spare sector is the first again.
    int row = (cell + 15) / 8, first = cell == 0 ? 0 : (cell - 1) % 8, step = cell == 0 ? 1 : 8;
#else
    int row = cell / 4 + 1, first = cell % 4 + 1, step = COLUMNS;
#endif
    uint sum = 0;
    for (int column = first; column < COLUMNS; column += step) {
        local const uint *bins = histogram + row * ROW_STEP + column * COLUMN_STEP;
        sum += bins[direction] + (direction == 0 ? bins[DIRECTIONS] : 0);
    }
    return sum;
}

INLINE float capped(float value, float cap) { return value < cap ? value : cap; }

INLINE float capped_length(local const float *values, float cap) {
    float sum = 0;
    for (int i = 0; i < LENGTH; i++) sum = fma(capped(values[i], cap), capped(values[i], cap), sum);
    return sqrt(sum);
}

// `slots` lists the slots of `angles` that are in use. Sample i of the first octave stands at
// origin + i·first_step in the input.
kernel void describe(global const real *restrict pyramid, global const octave *octaves, global const uint *peaks,
                     int layers, real sigma, real intensity, global const int *slots, global const float *angles,
                     real first_step, real origin, global real *keypoints, int columns, global uchar *descriptors,
                     global uint *planes) {
    local uint histogram[BINS], steepest;
    local float values[LENGTH];
    size_t keypoint = get_group_id(0);
    patch p = patch_at(pyramid, octaves, peaks[slots[keypoint] / ANGLE_SLOTS], layers, sigma, intensity);
    float angle = angles[slots[keypoint]];
    if (get_local_id(0) == 0) {
        real step = first_step * (1 << p.octave);
        real row[] = {(p.x + p.fit.x) * step + origin, (p.y + p.fit.y) * step + origin, p.fit.score, angle, 2 * p.scale * step, p.plane};
        for (int i = 0; i < columns; i++) keypoints[keypoint * columns + i] = row[i];
        planes[keypoint] = p.plane;
    }

    float cell = 3 * (float)p.scale, turns = 1 - angle / 360, cosine, sine = pm_sincospi_float(2 * turns, &cosine);
    int radius = 2.5f * M_SQRT2_F * cell + 0.5f;
    float pixels = GLOH ? radius : cell;
    frame f = {cosine / pixels, sine / pixels, turns, radius};
    add_gradients(p, f, begin_histogram(p, radius, histogram, BINS, &steepest), histogram);
    SYNCHRONIZE();
    EACH_OF_GROUP(i, LENGTH) values[i] = fold(histogram, i);
    SYNCHRONIZE();
    float cap = 0.2f * capped_length(values, INFINITY), gain = cap > 0 ? 512 / capped_length(values, cap) : 0;
    EACH_OF_GROUP(i, LENGTH) descriptors[keypoint * LENGTH + i] = capped(capped(values[i], cap) * gain, 255) + 0.5f;
}
