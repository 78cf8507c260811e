// Lists the corners of a tile without leaving the cache. One work-item walks down the tile, 16 columns
// an instruction, with ring buffers of the rows that the window and the suppression need. A row of the
// tile and its halo has SPAN columns at most, and column 0 lies 1 + BEFORE to the left of the tile.
#define LANES 16
#include "lane_bits.h"
#include "response.h"

#define VECTORS (SPAN / 16)
#define PADDED (SPAN + 48)

typedef CONCAT(PIXEL, 16) __attribute__((aligned(sizeof(PIXEL)))) pixels;

INLINE lanes load(const real *samples) { return LOAD_LANES(private, samples); }

INLINE lanes load_input(global const PIXEL *in, long i, long length) {
    if (i + 16 <= length) return CONVERT_LANES(REAL, *(global const pixels *)(in + i));
    real tail[16];
    for (int lane = 0; lane < 16; lane++) tail[lane] = in[min(i + lane, length - 1)];
    return load(tail);
}

// The horizontal window.
INLINE lanes across(const real *row, constant real *taps) {
    lanes samples[TAPS];
    UNROLL for (int i = 0; i < TAPS; i++) samples[i] = load(row + i);
    return weighted_sum(samples, taps);
}

// The vertical window. `ring` holds TAPS rows, from index `oldest` on and wrapping round.
INLINE lanes down(const lanes *ring, int oldest, constant real *taps) {
    lanes samples[TAPS];
    UNROLL for (int i = 0; i < TAPS; i++) samples[i] = ring[oldest + i < TAPS ? oldest + i : oldest + i - TAPS];
    return weighted_sum(samples, taps);
}

INLINE lanes greater(lanes a, lanes b) { return a > b ? a : b; }

// The greater of the left and right neighbours.
INLINE lanes sides(const real *row) { return greater(load(row), load(row + 2)); }

// A bit for each corner among 16 pixels. The rows begin one column to the left of them.
INLINE uint corners_among(const real *above, const real *here, const real *below, real threshold) {
    lanes neighbours = greater(greater(sides(above), load(above + 1)), greater(sides(below), load(below + 1)));
    return lane_bits(convert_int16(IS_CORNER(load(here + 1), greater(neighbours, sides(here)), threshold)));
}

kernel void detect(global const PIXEL *restrict in, constant real *taps, real k, real threshold, tiling t,
                   global real *restrict scores, global int *restrict positions, global int *restrict counts) {
    lanes products[VECTORS][3][TAPS], sums[3][PADDED / 16], responses[3][PADDED / 16];
    tile area = own_tile(t);
    int columns = area.right - area.left, vectors = (columns + TAPS + 16) / 16, count = 0;
    long length = (long)t.width * t.height;
    in += area.plane * length;
    // Lanes beyond the halo are never used, but stray denormals in them would be slow.
    for (int i = 0; i < 3; i++)
        for (int v = 0; v < PADDED / 16; v++) sums[i][v] = responses[i][v] = 0;

    // Each step takes in one row of the image, AFTER rows below the row y of responses.
    for (int y = area.top - TAPS, newest = 0; y <= area.bottom; y++) {
        int oldest = newest + 1 < TAPS ? newest + 1 : 0;
        for (int v = 0; v < vectors; v++) {
            long i = (long)(y + AFTER) * t.width + area.left - 1 - BEFORE + 16 * v;
            PREFETCH(in + i + 3L * t.width);
            lanes dx = load_input(in, i + 1, length) - load_input(in, i - 1, length);
            lanes dy = load_input(in, i + t.width, length) - load_input(in, i - t.width, length);
            products[v][0][newest] = dx * dx;
            products[v][1][newest] = dx * dy;
            products[v][2][newest] = dy * dy;
            if (y < area.top - 1) continue;
            UNROLL for (int part = 0; part < 3; part++) sums[part][v] = down(products[v][part], oldest, taps);
        }
        newest = oldest;
        if (y < area.top - 1) continue;

        for (int v = 0; 16 * v < columns + 2; v++)
            responses[y % 3][v] = response_of(across((real *)&sums[0][v], taps), across((real *)&sums[1][v], taps),
                                              across((real *)&sums[2][v], taps), k);
        if (y <= area.top) continue;

        const real *above = (real *)responses[(y + 1) % 3], *here = (real *)responses[(y + 2) % 3];
        const real *below = (real *)responses[y % 3];
        for (int start = 0; start < columns; start += 64) {
            ulong found = 0;
            for (int x = start; x < min(start + 64, columns); x += 16)
                found |= (ulong)corners_among(above + x, here + x, below + x, threshold) << (x - start);
            if (columns - start < 64) found &= (1ul << (columns - start)) - 1;
            for (; found; found &= found - 1) {
                int x = start + 63 - clz(found & -found);
                list_corner(t, count++, here[x + 1], area.left + x, y - 1, scores, positions);
            }
        }
    }
    counts[get_group_id(0)] = count;
}
