// A tile of keys in local memory, with its halo.
//
// The array is volumes of sides.z × sides.y × sides.x, extended by the border mode sides.w. A
// work-group of GROUP work-items gives HIGH × WIDE results of one slice. Its tile has DEEP slices of
// ROWS rows of PITCH keys. On a GPU a work-item has one column, and on a CPU the only one has them all.

// OpenCL's longest vector of bytes fills only half of an x86 register.
#if BYTES && !GPU && WIDE >= 32 && defined(__clang__) && defined(__x86_64__)
#undef LANES
#define LANES 32
typedef uchar uchar32 __attribute__((ext_vector_type(32)));
#endif

#include "keys.h"

#define TILE_KEYS (DEEP * ROWS * PITCH)

typedef keys __attribute__((aligned(sizeof(KEY)))) loose_keys;
#define KEYS_AT(pointer) (*(local loose_keys *)(pointer))

// Where a group's results begin, and how many of them lie within the slice.
typedef struct { INDEX volume, first; int x, y, z, high, wide; } Place;

INLINE Place own_place(int4 sides) {
    const uint along = (sides.x - 1) / WIDE + 1, down = (sides.y - 1) / HIGH + 1, group = get_group_id(0), slice = group / along / down;
    Place p = {.x = group % along * WIDE, .y = group / along % down * HIGH, .z = slice % sides.z};
    p.volume = (INDEX)(slice - p.z) * sides.y * sides.x;
    p.first = ((INDEX)slice * sides.y + p.y) * sides.x + p.x;
    p.high = min(HIGH, sides.y - p.y), p.wide = min(WIDE, sides.x - p.x);
    return p;
}

// The index of the row that stands for (z, y), or -1 for the constant border.
INLINE INDEX row_start(Place p, int z, int y, int4 sides) {
    const int slice = border_index(z, sides.z, sides.w), row = border_index(y, sides.y, sides.w);
    return (slice | row) < 0 ? -1 : p.volume + ((INDEX)slice * sides.y + row) * sides.x;
}

INLINE KEY bits_at(global const KEY *in, INDEX start, int column) { return (start | column) < 0 ? 0 : in[start + column]; }

#if GPU
// The tile is filled in two parts: its first WIDE columns, and the rest. Across a part, `team`
// work-items stand side by side. Each has a column, and every `step`-th row from `top` on.
#define HALO (PITCH - WIDE)
#define HALO_TEAM (HALO <= 2 ? 2 : HALO <= 4 ? 4 : HALO <= 8 ? 8 : 32)
#define LOADS(team) (DEEP * ((ROWS - 1) / (GROUP / (team)) + 1))

typedef struct { int left, top, step, column; } Share;

INLINE Share own_share(int first, int team, int x, int4 sides) {
    const int left = first + (uint)get_local_id(0) % team;
    return (Share){left, (uint)get_local_id(0) / team, GROUP / team, border_index(x + left, sides.x, sides.w)};
}

#define EACH_ROW(s, slice, row, n)                               \
    UNROLL for (int slice = 0, n = 0; slice < DEEP; slice++)     \
        UNROLL for (int row = 0; row < ROWS; row += s.step, n++) \
            if (row + s.step <= ROWS || row + s.top < ROWS)

INLINE void load_plain(KEY *bits, Share s, global const KEY *in, Place p, int3 corner, int4 sides) {
    EACH_ROW(s, slice, row, n) {
        const INDEX top = p.volume + ((INDEX)border_index(corner.z + slice, sides.z, sides.w) * sides.y + corner.y + s.top) * sides.x;
        bits[n] = (in + (top + s.column))[(long)row * sides.x];
    }
}

INLINE void load_anywhere(KEY *bits, Share s, global const KEY *in, local const INDEX *starts) {
    EACH_ROW(s, slice, row, n) bits[n] = bits_at(in, starts[slice * ROWS + row + s.top], s.column);
}

INLINE void keep(local KEY *tile, const KEY *bits, Share s, KEY flip) {
    EACH_ROW(s, slice, row, n) tile[(slice * ROWS + row + s.top) * PITCH + s.left] = KEY_OF(bits[n], flip);
}

// Fills the tile from `offset` (x, y, z) beyond the place on. Every work-item must call it, and
// issues all its loads before it waits for one.
INLINE void fill(local KEY *tile, local INDEX *starts, global const KEY *in, Place p, int3 offset, int4 sides, KEY flip) {
    const int3 corner = (int3)(p.x, p.y, p.z) + offset;
    // A plain tile has consecutive rows of the array, and no constant.
    const bool within = corner.x >= 0 && corner.x + PITCH <= sides.x && corner.z >= 0 && corner.z + DEEP <= sides.z;
    const bool plain = corner.y >= 0 && corner.y + ROWS <= sides.y && (within || sides.w != BORDER_CONSTANT);
    NO_UNROLL for (int row = get_local_id(0); row < DEEP * ROWS && !plain; row += GROUP)
        starts[row] = row_start(p, corner.z + row / ROWS, corner.y + row % ROWS, sides);
    barrier(CLK_LOCAL_MEM_FENCE);
    const Share body = own_share(0, WIDE, corner.x, sides), halo = own_share(WIDE, HALO_TEAM, corner.x, sides);
    KEY body_bits[LOADS(WIDE)], halo_bits[LOADS(HALO_TEAM)];
    if (plain) {
        load_plain(body_bits, body, in, p, corner, sides);
        if (halo.left < PITCH) load_plain(halo_bits, halo, in, p, corner, sides);
    } else {
        load_anywhere(body_bits, body, in, starts);
        if (halo.left < PITCH) load_anywhere(halo_bits, halo, in, starts);
    }
    keep(tile, body_bits, body, flip);
    if (halo.left < PITCH) keep(tile, halo_bits, halo, flip);
    barrier(CLK_LOCAL_MEM_FENCE);
}
#else
// A tile's rows are too short for a CPU to foresee the next.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(pointer, width) __builtin_prefetch((const void *)((size_t)(pointer) + 4 * sizeof(KEY) * (width)), 0, 2)
#else
#define PREFETCH(pointer, width) (void)0
#endif

INLINE void copy_keys(local KEY *to, global const KEY *from, int width, KEY flip) {
    keys bits;
    LOAD_LOOSE(KEY, bits, from);
    PREFETCH(from, width);
    KEYS_AT(to) = KEY_OF(bits, flip);
}

// Fills only what the results within the slice depend on.
INLINE void fill(local KEY *tile, local INDEX *starts, global const KEY *in, Place p, int3 offset, int4 sides, KEY flip) {
    const int x = p.x + offset.x, count = p.wide + PITCH - WIDE, from = clamp(-x, 0, count), to = clamp(sides.x - x, from, count);
    // The keys from `from` to `end` come as vectors, and the others one by one.
    const int end = to - from < LANES ? from : to, others = count - (end - from);
    int places[PITCH], columns[PITCH];
    NO_UNROLL for (int n = 0; n < others; n++) places[n] = n < from ? n : n + end - from, columns[n] = border_index(x + places[n], sides.x, sides.w);
    NO_UNROLL for (int slice = 0; slice < DEEP; slice++) {
        NO_UNROLL for (int row = 0; row < p.high + ROWS - HIGH; row++) {
            const INDEX start = row_start(p, p.z + offset.z + slice, p.y + offset.y + row, sides);
            local KEY *line = tile + (slice * ROWS + row) * PITCH;
            if (start < 0) {
                NO_UNROLL for (int i = 0; i < count; i++) line[i] = KEY_OF((KEY)0, flip);
                continue;
            }
            _Pragma("unroll 4") for (long i = from; i < end - LANES; i += LANES) copy_keys(line + i, in + (start + x + i), sides.x, flip);
            if (end > from) copy_keys(line + end - LANES, in + (start + x + end - LANES), sides.x, flip);
            NO_UNROLL for (int n = 0; n < others; n++) {
                const KEY bits = bits_at(in, start, columns[n]);
                line[places[n]] = KEY_OF(bits, flip);
            }
        }
    }
}
#endif
