// One work-item transposes a tile, in squares of LANES × LANES elements that stay in registers.
// PREFETCHES is for a large output whose rows begin within cache lines, and so cannot be streamed.

#include "elements.h"
#include "tiles.h"

// Parting the even lanes from the odd ones, once for each bit of LANES, transposes.
INLINE void transpose_square(global const ELEMENT *in, global ELEMENT *out, long in_pitch, long out_pitch) {
    VECTOR(ELEMENT) rows[LANES];
    UNROLL for (int i = 0; i < LANES; i++) LOAD_LOOSE(ELEMENT, rows[i], in + i * in_pitch);
#if LANES > 1
    UNROLL for (int bit = 1; bit < LANES; bit *= 2) {
        VECTOR(ELEMENT) parted[LANES];
        UNROLL for (int i = 0; i < LANES / 2; i++) {
            parted[i] = (VECTOR(ELEMENT))(rows[2 * i].even, rows[2 * i + 1].even);
            parted[i + LANES / 2] = (VECTOR(ELEMENT))(rows[2 * i].odd, rows[2 * i + 1].odd);
        }
        UNROLL for (int i = 0; i < LANES; i++) rows[i] = parted[i];
    }
#endif
    UNROLL for (int i = 0; i < LANES; i++) {
        if (STREAMING) STORE_ALIGNED(ELEMENT, out + i * out_pitch, rows[i]);
        else STORE_LOOSE(ELEMENT, out + i * out_pitch, rows[i]);
    }
}

INLINE void transpose_singly(global const ELEMENT *in, global ELEMENT *out, long in_pitch, long out_pitch, int rows, int columns) {
    if (rows > columns) {
        for (int x = 0; x < columns; x++)
            for (int y = 0; y < rows; y++) out[x * out_pitch + y] = in[y * in_pitch + x];
    } else {
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < columns; x++) out[x * out_pitch + y] = in[y * in_pitch + x];
    }
}

kernel void transpose(global const ELEMENT *restrict in, global ELEMENT *restrict out, constant axis *restrict table, int rank,
                      long height, long width, long in_pitch, long out_pitch) {
    tile t;
    find_tile(&t, table, rank, height, width);
    const int rows = t.rows / LANES * LANES, columns = t.columns / LANES * LANES;
    in += t.in, out += t.out;
#if PREFETCHES && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    // Going down the columns finishes the cache lines that one square shares with the next.
    for (int x = 0; x < columns; x += LANES) {
        for (int y = 0; y < rows; y += LANES) {
            UNROLL for (int i = 0; i < LANES; i++) {
                __builtin_prefetch((const void *)(size_t)(out + (x + LANES + i) * out_pitch + y + LANES - 1), 0, 2);
                __builtin_prefetch((const void *)(size_t)(in + (y + 2 * LANES + i) * in_pitch + x + LANES - 1), 0, 2);
            }
            transpose_square(in + y * in_pitch + x, out + x * out_pitch + y, in_pitch, out_pitch);
        }
    }
#else
    for (int y = 0; y < rows; y += LANES)
        for (int x = 0; x < columns; x += LANES) transpose_square(in + y * in_pitch + x, out + x * out_pitch + y, in_pitch, out_pitch);
#endif
    transpose_singly(in + columns, out + columns * out_pitch, in_pitch, out_pitch, rows, t.columns - columns);
    transpose_singly(in + rows * in_pitch, out + rows, in_pitch, out_pitch, t.rows - rows, t.columns);
}
