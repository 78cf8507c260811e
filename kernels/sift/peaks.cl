// Finds the refined extrema of the differences of Gaussians.
//
// `marks` has a bit for each element of the pyramid, so there is room for every peak, and
// candidates that end at one sample count once. `counts` says how many bits are set in each BLOCK
// of elements. In mark_peaks, rows are numbered through all planes, and TEAM neighbouring
// work-items of a one-dimensional launch share a row. In list_peaks a work-item takes a block.
#include "fit.h"
#include "lanes.h"

#define MAX_FITS 5

typedef struct {
    real intensity, min_difference, min_score, max_curvature;
} limits;

INLINE int lowest_bit(uint bits) { return 31 - clz(bits & -bits); }

INLINE realv differences(global const real *p, long stride) { return LOAD(p + stride) - LOAD(p); }

// Whether each centre lies further from zero than its neighbour does, on the centre's side.
INLINE intv leads(realv centre, realv neighbour) {
    realv other = centre < 0 ? -neighbour : neighbour;
    return TO_INTS(ARRAYFIRE ? fabs(centre) > other : fabs(centre) >= other);
}

// Compares with the eight neighbours around p.
INLINE intv leads_ring(realv centre, global const real *p, long width, long stride) {
    intv all = -1;
#pragma unroll
    for (int i = 0; i < 9; i++)
        if (i != 4) all &= leads(centre, differences(p + (i / 3 - 1) * width + i % 3 - 1, stride));
    return all;
}

// Follows the fits from a candidate, and gives the index of the peak that they lead to, or 0.
INLINE uint refine(global const real *pyramid, octave o, uint plane_start, int x, int y, int layer, int layers, limits limit) {
    for (int i = 0; i < MAX_FITS; i++) {
        uint index = plane_start + layer * o.stride + y * o.width + x;
        fit f = fit_at(pyramid + index, o, limit.intensity);
        if (fabs(f.x) < 0.5f && fabs(f.y) < 0.5f && fabs(f.layer) < 0.5f)
            return f.score >= limit.min_score && f.trace * f.trace < limit.max_curvature * f.determinant ? index : 0;
        if (!(fabs(f.x) < o.width && fabs(f.y) < o.height && fabs(f.layer) < layers)) return 0;
        x += (int)round(f.x), y += (int)round(f.y), layer += (int)round(f.layer);
        if (x < MARGIN || x >= o.width - MARGIN || y < MARGIN || y >= o.height - MARGIN || layer < 1 || layer > layers) return 0;
    }
    return 0;
}

INLINE void mark(uint index, global uint *marks, global int *counts) {
    uint bit = 1u << index % 32;
    if (index && !(atomic_or(marks + index / 32, bit) & bit)) atomic_inc(counts + index / BLOCK);
}

kernel void mark_peaks(global const real *restrict pyramid, global const octave *octaves, int number, int rows, int layers,
                       real intensity, real min_difference, real min_score, real max_curvature,
                       global uint *marks, global int *counts) {
    if (get_global_id(0) / TEAM >= rows) return;
    octave o = octaves[number];
    limits limit = {intensity, min_difference, min_score, max_curvature};
    int row = get_global_id(0) / TEAM, y = row % o.height, end = o.width - MARGIN;
    if (y < MARGIN || y >= o.height - MARGIN) return;
    long stride = o.stride;
    for (int x = get_global_id(0) % TEAM * LANES; x < end; x += TEAM * LANES) {
        global const real *p = pyramid + o.start + row * o.width + x;
        intv inside = (x + LANE_NUMBERS >= MARGIN) & (x + LANE_NUMBERS < end);
        realv below, centre = differences(p, stride), above = differences(p + stride, stride);
        for (int layer = 1; layer <= layers; layer++) {
            p += stride;
            below = centre, centre = above, above = differences(p + stride, stride);
            intv found = inside & TO_INTS(fabs(centre) > min_difference) & leads(centre, below) & leads(centre, above);
            if (!TRUE_LANES(found)) continue;
            found &= leads_ring(centre, p, o.width, stride);
            if (!TRUE_LANES(found)) continue;
            found &= leads_ring(centre, p - stride, o.width, stride) & leads_ring(centre, p + stride, o.width, stride);
            for (uint lanes = TRUE_LANES(found); lanes; lanes &= lanes - 1)
                mark(refine(pyramid, o, o.start + (row - y) * o.width, x + lowest_bit(lanes), y, layer, layers, limit), marks, counts);
        }
    }
}

// `starts` is the exclusive prefix sum of `counts`.
kernel void list_peaks(global const uint *marks, global const int *counts, global const int *starts, int blocks,
                       global uint *peaks) {
    uint block = get_global_id(0);
    if (block >= blocks || counts[block] == 0) return;
    peaks += starts[block];
    for (uint word = block * (BLOCK / 32); word < (block + 1) * (BLOCK / 32); word++)
        for (uint bits = marks[word]; bits; bits &= bits - 1) *peaks++ = word * 32 + lowest_bit(bits);
}
