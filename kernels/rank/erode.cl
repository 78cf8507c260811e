// The least key under a footprint of any size. With the order of the keys reversed, it dilates.
//
// The host cuts the footprint into pieces that fit in a tile's halo, and lists in `steps`, for each:
//
//   its offset (x, y, z), and a number of rounds; then for each round
//   a shift, a count, and that many offsets into the tile.
//
// In a round, each key of the tile first becomes the lesser of itself and the one `shift` further on,
// unless that is 0. This doubles the run that a key stands for. Each result then takes in the keys at
// the offsets. So one program serves every footprint. tile.h describes the launch.

#include "tile.h"

#define INPUT_LESS_RESULT 1
#define RESULT_LESS_INPUT 2

// Unsigned differences stop at 0.
INLINE keys difference(keys a, keys b, bool is_unsigned) {
#if FLOATS
    const VECTOR(REAL) d = CONCAT(as_, VECTOR(REAL))(a) - CONCAT(as_, VECTOR(REAL))(b);
    return d == d ? CONCAT(as_, VECTOR(KEY))(d) : (keys)QUIET_NAN;
#else
    return (is_unsigned ? GREATER(a, b) : a) - b;
#endif
}

INLINE void finish(global KEY *out, global const KEY *input, INDEX at, int room, keys least, KEY flip, int2 subtract) {
    keys bits = bits_of(least, flip);
    if (subtract.x != 0) {
        const keys original = get(input + at, room);
        bits = subtract.x == INPUT_LESS_RESULT ? difference(original, bits, subtract.y) : difference(bits, original, subtract.y);
    }
    put(out + at, bits, room);
}

// `subtract` says which difference from `input` is stored, if any, and whether the type is unsigned.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void erode(global const KEY *restrict in, global KEY *restrict out, global const KEY *restrict input, global const int *restrict steps,
           int pieces, int4 sides, KEY flip, int2 subtract) {
    local KEY tile[TILE_KEYS + LANES];
    local INDEX starts[ROWS];
    const Place p = own_place(sides);
#if GPU
    // A work-item has results in one column, STEP rows apart, and looks after every GROUP-th key of the tile.
    enum { STEP = GROUP / WIDE, RESULTS = HIGH / STEP, SHARE = (TILE_KEYS - 1) / GROUP + 1, LONGEST_SHIFT = (ROWS - HIGH) / 2 * PITCH };
    const int item = get_local_id(0), left = (uint)item % WIDE, top = (uint)item / WIDE;
    KEY least[RESULTS], own[SHARE];
    UNROLL for (int k = 0; k < RESULTS; k++) least[k] = LAST_KEY;
    NO_UNROLL for (int piece = 0; piece < pieces; piece++) {
        fill(tile, starts, in, p, vload3(0, steps), sides, flip);
        const int rounds = steps[3];
        steps += 4;
        UNROLL for (int k = 0; k < SHARE; k++) own[k] = tile[(k + 1) * GROUP <= TILE_KEYS ? item + k * GROUP : min(item + k * GROUP, TILE_KEYS - 1)];
        NO_UNROLL for (int round = 0; round < rounds; round++) {
            const int shift = steps[0], count = steps[1];
            if (shift != 0) {
                UNROLL for (int k = 0; k < SHARE; k++) {
                    const int i = item + shift + k * GROUP;
                    const KEY other = tile[(k + 1) * GROUP + LONGEST_SHIFT <= TILE_KEYS ? i : min(i, TILE_KEYS - 1)];
                    own[k] = LESSER(own[k], other);
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (shift != 0) {
                UNROLL for (int k = 0; k < SHARE; k++)
                    if ((k + 1) * GROUP <= TILE_KEYS || item + k * GROUP < TILE_KEYS) tile[item + k * GROUP] = own[k];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            local const KEY *column = tile + top * PITCH + left;
            NO_UNROLL for (int i = 0; i < count; i += 2) {
                local const KEY *a = column + steps[2 + i], *b = column + steps[2 + min(i + 1, count - 1)];
                UNROLL for (int k = 0; k < RESULTS; k++) least[k] = min(least[k], min(a[k * STEP * PITCH], b[k * STEP * PITCH]));
            }
            steps += 2 + count;
        }
    }
    UNROLL for (int k = 0; k < RESULTS; k++)
        if (left < p.wide && top + k * STEP < p.high) finish(out, input, p.first + (INDEX)(top + k * STEP) * sides.x + left, 1, least[k], flip, subtract);
#else
    enum { TOGETHER = LESSER(4, WIDE / LANES) };
    local KEY least[HIGH * WIDE];
    for (int i = 0; i < p.high * WIDE; i += LANES) KEYS_AT(least + i) = LAST_KEY;
    NO_UNROLL for (int piece = 0; piece < pieces; piece++) {
        fill(tile, starts, in, p, vload3(0, steps), sides, flip);
        const int rounds = steps[3];
        steps += 4;
        NO_UNROLL for (int round = 0; round < rounds; round++) {
            const int shift = steps[0], count = steps[1], end = shift == 0 ? 0 : (p.high + ROWS - HIGH) * PITCH - shift;
            _Pragma("unroll 4") for (int i = 0; i < end; i += LANES) {
                const keys a = KEYS_AT(tile + i), b = KEYS_AT(tile + shift + i);
                KEYS_AT(tile + i) = LESSER(a, b);
            }
            NO_UNROLL for (int y = 0; y < p.high && count > 0; y++) {
                NO_UNROLL for (int x = 0; x < p.wide; x += TOGETHER * LANES) {
                    keys own[TOGETHER];
                    UNROLL for (int k = 0; k < TOGETHER; k++) own[k] = KEYS_AT(least + y * WIDE + x + k * LANES);
                    NO_UNROLL for (int i = 0; i < count; i++) {
                        local KEY *row = tile + y * PITCH + x + steps[2 + i];
                        UNROLL for (int k = 0; k < TOGETHER; k++) own[k] = LESSER(own[k], (keys)KEYS_AT(row + k * LANES));
                    }
                    UNROLL for (int k = 0; k < TOGETHER; k++) KEYS_AT(least + y * WIDE + x + k * LANES) = own[k];
                }
            }
            steps += 2 + count;
        }
    }
    NO_UNROLL for (int y = 0; y < p.high; y++)
        NO_UNROLL for (int x = 0; x < p.wide; x += LANES)
            finish(out, input, p.first + (INDEX)y * sides.x + x, p.wide - x, KEYS_AT(least + y * WIDE + x), flip, subtract);
#endif
}
