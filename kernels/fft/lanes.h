// Moves a tile between arrays and vectors. A tile is 16 lines, one in each lane of one or two vectors.

// Vectors wider than the registers would keep a butterfly's points on the stack.
#ifdef __AVX512F__
#define LANES 16
#define LAST_EIGHT(vector) vector.hi
#define EIGHT_POINTS(rows, l) rows[l]
#else
#define LANES 8
#define LAST_EIGHT(vector) vector
#define EIGHT_POINTS(rows, l) (real16)(rows[l], rows[l + 8])
#endif
#include "pass.h"

#define LINES 16
#define VECTORS (LINES / LANES)
#define EACH_VECTOR(h) NO_UNROLL for (uint h = 0; h < VECTORS; h++)

// One point of every line.
typedef cx Point[VECTORS];

// Every inlined call and unrolled loop adds to the time that the program takes to build.
#define NOINLINE static __attribute__((noinline))
// The hardware does not prefetch across long strides, so columns prefetch this many rows ahead.
#define ROWS_AHEAD 24

// Where the lines of a tile lie in one array.
typedef struct __attribute__((aligned(sizeof(uint16)))) {
    uint offset[LINES]; // of point 0
    uint count[LINES];  // the points that exist
    uint step;          // from one point to the next
    uint fewest, most;  // of the counts
    bool same, adjacent; // whether all offsets are equal, or consecutive
} Layout;

INLINE uint16 offsets(const Layout *layout) { return *(const uint16 *)layout->offset; }

NOINLINE void classify(Layout *layout, uint step) {
    uint16 apart = offsets(layout) - layout->offset[0];
    layout->step = step;
    layout->same = all(apart == 0);
    layout->adjacent = all(apart == as_uint16(LANE_NUMBERS));
}

NOINLINE void set_counts(Layout *layout, uint lines, uint16 counts) {
    *(uint16 *)layout->count = as_uint16(LANE_NUMBERS) < lines ? counts : 0;
    uint fewest = UINT_MAX, most = 0;
    for (int l = 0; l < LINES; l++) {
        fewest = min(fewest, layout->count[l]);
        most = max(most, layout->count[l]);
    }
    layout->fewest = fewest;
    layout->most = most;
}

INLINE cx read_adjacent(global const real *first) {
    lanes low = LOAD_LANES(global, first), high = LOAD_LANES(global, first + LANES);
    return make((lanes)(low.even, high.even), (lanes)(low.odd, high.odd));
}

INLINE real16 interleaved(real8 a, real8 b) {
    return (real16)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3, a.s4, b.s4, a.s5, b.s5, a.s6, b.s6, a.s7, b.s7);
}

INLINE void transpose(lanes *rows) {
    UNROLL for (int round = 1; round < LANES; round *= 2) {
        lanes next[LANES];
        UNROLL for (int i = 0; i < LANES / 2; i++) {
            const lanes a = rows[2 * i], b = rows[2 * i + 1];
#if LANES == 8 && defined(__clang__) // only the last round crosses the halves of a register, which is slow
            next[i] = round < 4 ? __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) : __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
            next[i + 4] = round < 4 ? __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15) : __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
#else
            next[i] = (lanes)(a.even, b.even);
            next[i + LANES / 2] = (lanes)(a.odd, b.odd);
#endif
        }
        UNROLL for (int i = 0; i < LANES; i++) rows[i] = next[i];
    }
}

// Point p of a table in which the lanes differ. Oclgrind cannot run a call that returns a struct.
NOINLINE void look_up(Point z, global const real2 *table, const Layout *layout, uint p) {
    table += p * layout->step;
    EACH_VECTOR(h) {
        const uint *offset = layout->offset + h * LANES;
        if (layout->adjacent) {
            z[h] = read_adjacent((global const real *)(table + offset[0]));
            continue;
        }
        real re[LANES], im[LANES];
        for (int l = 0; l < LANES; l++) {
            re[l] = table[offset[l]].x;
            im[l] = table[offset[l]].y;
        }
        z[h] = make(LOAD_LANES(private, re), LOAD_LANES(private, im));
    }
}

INLINE void read_entry(Point z, global const real2 *table, const Layout *layout, uint p) {
    if (layout->same) UNROLL for (uint h = 0; h < VECTORS; h++) z[h] = broadcast(table[layout->offset[0] + p * layout->step]);
    else look_up(z, table, layout, p);
}

// Reads as many points as whole vectors can, and returns their number.
INLINE uint read_vectors(global Point *tile, global const uint *slots, global const real *source, const Layout *layout, const uint parts, real sign) {
    uint p = 0;
    if (layout->adjacent) {
        for (; p < layout->fewest; p++) {
            global const real *first = source + (size_t)(layout->offset[0] + p * layout->step) * parts;
            global const real *ahead = first + (size_t)ROWS_AHEAD * layout->step * parts;
            global cx *point = tile[slots[p]];
            UNROLL for (uint i = 0; i <= LINES * parts; i += LINES) PREFETCH(ahead + min(i, LINES * parts - 1));
            UNROLL for (uint h = 0; h < VECTORS; h++, first += LANES * parts) {
                cx z = parts == 1 ? make(LOAD_LANES(global, first), 0) : read_adjacent(first);
                point[h] = parts == 1 ? z : make(z.re, z.im * sign);
            }
        }
    } else if (layout->step == 1) {
        const uint count = LANES / parts, end = layout->fewest / count * count;
        EACH_VECTOR(h) for (p = 0; p < end; p += count) {
            lanes rows[LANES];
            UNROLL for (int l = 0; l < LANES; l++) {
                global const real *first = source + ((size_t)layout->offset[h * LANES + l] + p) * parts;
                PREFETCH(first + 64);
                rows[l] = LOAD_LANES(global, first);
            }
            transpose(rows);
            if (parts == 1) UNROLL for (int i = 0; i < LANES; i++) tile[slots[p + i]][h] = make(rows[i], 0);
            else UNROLL for (int i = 0; i < LANES / 2; i++) tile[slots[p + i]][h] = make(rows[2 * i], rows[2 * i + 1] * sign);
        }
    }
    return p;
}

// The real part of line l at a point. The imaginary part is LANES further on.
INLINE global real *lane_of(global cx *point, uint l) { return (global real *)(point + l / LANES) + l % LANES; }

NOINLINE void read_tile(global Point *tile, global const uint *slots, uint points, global const real *source, const Layout *layout, bool real_source,
                      real sign) {
    uint p = real_source ? read_vectors(tile, slots, source, layout, 1, sign) : read_vectors(tile, slots, source, layout, 2, sign);
    for (; p < points; p++) {
        global cx *point = tile[slots[p]];
        UNROLL for (uint h = 0; h < VECTORS; h++) point[h] = make(0, 0);
        if (p >= layout->most) continue;
        for (int l = 0; l < LINES; l++) {
            if (p >= layout->count[l]) continue;
            real2 z = read_point(source, layout->offset[l] + p * layout->step, real_source, sign);
            lane_of(point, l)[0] = z.x;
            lane_of(point, l)[LANES] = z.y;
        }
    }
}

INLINE void put(global real2 *address, real16 value, bool streams) {
    if (streams) STREAM(address, value);
    else STORE(global, address, value);
}

NOINLINE void write_tile(global real2 *target, const Layout *layout, global Point *tile, global const uint *slots, real2 scale, bool streams) {
    uint p = 0;
    for (int l = 0; l < (layout->adjacent ? 1 : LINES); l++) streams &= (size_t)(target + layout->offset[l]) % sizeof(real16) == 0;
    if (layout->adjacent) streams &= layout->step * sizeof(real2) % sizeof(real16) == 0;
    if (layout->adjacent) {
        for (; p < layout->fewest; p++) {
            global real2 *first = target + layout->offset[0] + p * layout->step;
            global const real *ahead = (global const real *)(first + (size_t)ROWS_AHEAD * layout->step);
            global const cx *point = tile[slots[p]];
            if (!streams) UNROLL for (uint i = 0; i <= LINES * 2; i += LINES) PREFETCH(ahead + min(i, LINES * 2u - 1));
            const cx low = to_store(point[0], scale), high = to_store(point[VECTORS - 1], scale);
            put(first, interleaved(low.re.s01234567, low.im.s01234567), streams);
            put(first + 8, interleaved(LAST_EIGHT(high.re), LAST_EIGHT(high.im)), streams);
        }
    } else if (layout->step == 1) {
        const uint end = layout->fewest / 8 * 8;
        EACH_VECTOR(h) for (p = 0; p < end; p += 8) {
            lanes rows[16];
            UNROLL for (int i = 0; i < 8; i++) {
                cx z = to_store(tile[slots[p + i]][h], scale);
                rows[2 * i] = z.re;
                rows[2 * i + 1] = z.im;
            }
            UNROLL for (int i = 0; i < 16; i += LANES) transpose(rows + i);
            const uint *offset = layout->offset + h * LANES;
            if (streams) UNROLL for (int l = 0; l < LANES; l++) STREAM(target + offset[l] + p, EIGHT_POINTS(rows, l));
            else UNROLL for (int l = 0; l < LANES; l++) STORE(global, target + offset[l] + p, EIGHT_POINTS(rows, l));
        }
    }
    for (; p < layout->most; p++) {
        global cx *point = tile[slots[p]];
        EACH_VECTOR(h) point[h] = to_store(point[h], scale);
        for (int l = 0; l < LINES; l++) {
            if (p < layout->count[l]) target[layout->offset[l] + p * layout->step] = (real2)(lane_of(point, l)[0], lane_of(point, l)[LANES]);
        }
    }
}
