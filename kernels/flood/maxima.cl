// Finds the pixels from which no higher one is in reach. Each value spreads, but no pixel passes on more than
// its cap, which is its own value plus h. A maximum is a pixel that nothing higher arrives at. The cells
// hold complemented keys, so that the flood, which lowers them, raises the values.
#include "flood.h"

// A work-item finds the least number in one of the `parts` of an image of `size` pixels, or infinity if it has
// none. A part is consecutive pixels on a CPU, and pixels `parts` apart on a GPU.
kernel void least(global const real *restrict in, int size, int parts, int images, global real *restrict out) {
    uint item = get_global_id(0), image = item / parts, part = item % parts, length = (size - 1) / parts + 1;
    if (image >= images) return;
    in += image * size;
    long i = GROUP == 1 ? part * length : part, end = GROUP == 1 ? min(i + length, (long)size) : size;
    real found = INFINITY;
    if (GROUP == 1) {
        union { real16 all; real each[16]; } lanes = {(real16)INFINITY};
        for (; i + 16 <= end; i += 16) lanes.all = LOAD(global, in + i) < lanes.all ? LOAD(global, in + i) : lanes.all;
        UNROLL for (int l = 0; l < 16; l++) found = lanes.each[l] < found ? lanes.each[l] : found;
    }
    for (; i < end; i += GROUP == 1 ? 1 : parts) found = in[i] < found ? in[i] : found;
    out[item] = found;
}

// The cap is above the value even if h is 0, or too small to change it.
INLINE key cap_of(real value, real h) {
    key next = key_of(value) + 1, sum = key_of(value + h);
    return sum > next ? sum : next;
}

// The steps to a pixel's neighbours along each axis, which are 0 at the image's border.
typedef struct { int left, right, up, down, front, back; } steps;

// The steps of a pixel that is at neither end of its row.
INLINE steps inner_steps(geometry g, run r) {
    int plane = g.height * g.width;
    return (steps){-1, 1, r.y > 0 ? -g.width : 0, r.y < g.height - 1 ? g.width : 0, r.z > 0 ? -plane : 0, r.z < g.depth - 1 ? plane : 0};
}

INLINE steps steps_at(geometry g, run r, int x) {
    steps s = inner_steps(g, r);
    s.left = -(x > 0), s.right = x < g.width - 1;
    return s;
}

// The greatest of `highest` and a pixel's neighbours, less those that are NaN. At the border a pixel is its own neighbour.
INLINE real highest_near(global const real *in, steps s, real highest) {
    UNROLL for (int dz = -VOLUME; dz <= VOLUME; dz++) UNROLL for (int dy = -1; dy <= 1; dy++) UNROLL for (int dx = -1; dx <= 1; dx++) {
        real other = in[(long)(dz < 0 ? s.front : dz * s.back) + (dy < 0 ? s.up : dy * s.down) + (dx < 0 ? s.left : dx * s.right)];
        highest = (dx || dy || dz) && other > highest ? other : highest;
    }
    return highest;
}

// Takes the flood's first step too.
INLINE void start_pixel(global const real *in, steps s, key lowest, real h, global key *ground, global cell *cells) {
    real value = *in;
    key cap = value == value ? cap_of(value, h) : 0, arrived = key_of(highest_near(in, s, value));
    arrived = arrived > lowest ? arrived : lowest;
    *ground = ~cap;
    *cells = ~(arrived < cap ? arrived : cap);
}

// The cap of an image's least value arrives everywhere, so that a maximum also stands h above that value.
INLINE void start_run(global const real *in, global const real *least_values, real h, geometry g, run r, global key *ground, global cell *cells) {
    key lowest = cap_of(least_values[r.image], h);
    in += r.first, ground += r.padded, cells += r.padded;
#define START(x, s) start_pixel(in + (x), s, lowest, h, ground + (x), cells + (x))
    START(r.start, steps_at(g, r, r.start));
#if GROUP == 1
    // With several vectors at a time, a short run would be left to scalar code.
#pragma clang loop interleave_count(1)
    for (long x = r.start + 1; x < r.end - 1; x++) START(x, inner_steps(g, r));
    START(r.end - 1, steps_at(g, r, r.end - 1));
#endif
}

#if GROUP == 1
// A pixel that stands h above all its neighbours is a maximum, whatever the flood does. Any other that starts below its cap
// is a seed, and few more are.
INLINE void classify(global const real *in, steps s, real least, real h, global uchar *seed, global uchar *mask) {
    const real value = *in, around = highest_near(in, s, least);
    const bool is_peak = (around < value) & (around + h <= value);
    *mask = is_peak;
    *seed = !is_peak & (value > least) & ((around <= value) | (around < value + h));
}

kernel void find_seeds(global const real *restrict in, global const real *restrict least_values, real h, geometry g,
                       global uchar *restrict seeds, global uchar *restrict mask) {
    const run r = own_run(g);
    if (r.start >= r.end) return;
    const real least = least_values[r.image];
    in += r.first, seeds += r.padded, mask += r.first;
#define CLASSIFY(x, s) classify(in + (x), s, least, h, seeds + (x), mask + (x))
    CLASSIFY(r.start, steps_at(g, r, r.start));
    for (long x = r.start + 1; x < r.end - 1; x++) CLASSIFY(x, inner_steps(g, r));
    CLASSIFY(r.end - 1, steps_at(g, r, r.end - 1));
}

// Whether a row or one beside it has a seed among `count` pixels, a multiple of eight.
INLINE bool has_seed_near(global const uchar *seeds, int count, geometry g) {
    ulong found = 0;
    UNROLL for (long dz = -VOLUME; dz <= VOLUME; dz++) UNROLL for (long dy = -1; dy <= 1; dy++)
        UNROLL for (int x = 0; x < count; x += 8) found |= EIGHT_SEEDS(seeds + (dz * g.lines + dy) * g.pitch + x);
    return found;
}
#endif

// A CPU's flood reads only the seeds and their neighbours, so most other cells are left unset.
kernel void start(global const real *restrict in, global const real *restrict least_values, real h, geometry g,
                  global const uchar *restrict seeds, global key *restrict ground, global cell *restrict cells) {
    const run r = own_run(g);
    if (r.start >= r.end) return;
#if GROUP == 1
    for (long x = r.start - 1; x <= r.end; x += 8) {
        while (x + 64 <= r.end && !has_seed_near(seeds + r.padded + x, 64, g)) x += 64;
        while (x <= r.end && !has_seed_near(seeds + r.padded + x, 8, g)) x += 8;
        if (x > r.end) return;
        run near = r;
        near.start = max((int)x - 1, r.start);
        do x += 8;
        while (x <= r.end && has_seed_near(seeds + r.padded + x, 8, g));
        near.end = min((int)x + 1, r.end);
        start_run(in, least_values, h, g, near, ground, cells);
    }
#else
    start_run(in, least_values, h, g, r, ground, cells);
#endif
}

// A CPU has already marked all but the seeds.
kernel void mark(global const real *restrict in, global const cell *restrict cells, global const uchar *restrict seeds, geometry g,
                 global uchar *restrict mask) {
    run r = own_run(g);
#if GROUP == 1
    for (int x = r.start; (x = next_seed(seeds + r.padded, x, r.end)) < r.end; x++) {
#else
    for (int x = r.start; x < r.end; x++) {
#endif
        real value = in[r.first + x];
        mask[r.first + x] = (value == value) & (cells[r.padded + x] == ~key_of(value));
    }
}
