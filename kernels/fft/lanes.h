// Moves a tile between arrays and vectors. A tile is 16 lines, one in each lane.

#define LANES 16
#include "pass.h"
#include "vector_memory.h"

// Every copy of a function or of a loop's body adds to the time that the program takes to build.
#define OUTLINE static __attribute__((noinline))
#define ROLLED _Pragma("nounroll") for
// The hardware foresees no long stride, so columns ask for the row so far ahead.
#define ROWS_AHEAD 24

// Where the lines of a tile lie in one array.
typedef struct __attribute__((aligned(sizeof(uint16)))) {
    uint offset[LANES]; // of point 0
    uint count[LANES];  // the points that exist
    uint step;          // from one point to the next
    uint fewest, most;  // of the counts
    bool same, adjacent;
} Lanes;

#define LANE_NUMBERS (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

INLINE uint16 offsets(const Lanes *lanes) { return *(const uint16 *)lanes->offset; }

OUTLINE void classify(Lanes *lanes, uint step) {
    uint16 apart = offsets(lanes) - lanes->offset[0];
    lanes->step = step;
    lanes->same = all(apart == 0);
    lanes->adjacent = all(apart == LANE_NUMBERS);
}

OUTLINE void set_counts(Lanes *lanes, uint lines, uint16 counts) {
    *(uint16 *)lanes->count = LANE_NUMBERS < lines ? counts : 0;
    uint fewest = UINT_MAX, most = 0;
    for (int l = 0; l < LANES; l++) {
        fewest = min(fewest, lanes->count[l]);
        most = max(most, lanes->count[l]);
    }
    lanes->fewest = fewest;
    lanes->most = most;
}

INLINE cx read_adjacent(global const real *first) {
    part low = LOAD(global, first), high = LOAD(global, first + LANES);
    return make((part)(low.even, high.even), (part)(low.odd, high.odd));
}

INLINE part interleaved(real8 a, real8 b) {
    return (part)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3, a.s4, b.s4, a.s5, b.s5, a.s6, b.s6, a.s7, b.s7);
}

INLINE void transpose(part *rows) {
    UNROLLED (int round = 0; round < 4; round++) {
        part next[LANES];
        UNROLLED (int i = 0; i < LANES / 2; i++) {
            next[i] = (part)(rows[2 * i].even, rows[2 * i + 1].even);
            next[i + LANES / 2] = (part)(rows[2 * i].odd, rows[2 * i + 1].odd);
        }
        UNROLLED (int i = 0; i < LANES; i++) rows[i] = next[i];
    }
}

// Point p of a table in which the lanes differ. Oclgrind cannot run a call that returns a struct.
OUTLINE void look_up(cx *z, global const real2 *table, const Lanes *lanes, uint p) {
    table += p * lanes->step;
    if (lanes->adjacent) {
        *z = read_adjacent((global const real *)(table + lanes->offset[0]));
        return;
    }
    real re[LANES], im[LANES];
    for (int l = 0; l < LANES; l++) {
        re[l] = table[lanes->offset[l]].x;
        im[l] = table[lanes->offset[l]].y;
    }
    *z = make(LOAD(private, re), LOAD(private, im));
}

INLINE void read_entry(cx *z, global const real2 *table, const Lanes *lanes, uint p) {
    if (lanes->same) *z = spread(table[lanes->offset[0] + p * lanes->step]);
    else look_up(z, table, lanes, p);
}

// Reads as many points as whole vectors can, and returns their number.
INLINE uint read_vectors(global cx *tile, global const uint *places, global const real *source, const Lanes *lanes, const uint parts, real sign) {
    uint p = 0;
    if (lanes->adjacent) {
        for (; p < lanes->fewest; p++) {
            global const real *first = source + (size_t)(lanes->offset[0] + p * lanes->step) * parts;
            global const real *ahead = first + (size_t)ROWS_AHEAD * lanes->step * parts;
            UNROLLED (uint i = 0; i <= LANES * parts; i += LANES) PREFETCH(ahead + min(i, LANES * parts - 1));
            if (parts == 1) {
                tile[places[p]] = make(LOAD(global, first), 0);
            } else {
                cx z = read_adjacent(first);
                tile[places[p]] = make(z.re, z.im * sign);
            }
        }
    } else if (lanes->step == 1) {
        for (; p + LANES / parts <= lanes->fewest; p += LANES / parts) {
            part rows[LANES];
            UNROLLED (int l = 0; l < LANES; l++) {
                global const real *first = source + (size_t)(lanes->offset[l] + p) * parts;
                PREFETCH(first + 4 * LANES);
                rows[l] = LOAD(global, first);
            }
            transpose(rows);
            UNROLLED (uint i = 0; i < LANES / parts; i++) {
                tile[places[p + i]] = parts == 1 ? make(rows[i], 0) : make(rows[2 * i], rows[2 * i + 1] * sign);
            }
        }
    }
    return p;
}

OUTLINE void read_tile(global cx *tile, global const uint *places, uint points, global const real *source, const Lanes *lanes, bool real_source,
                      real sign) {
    uint p = real_source ? read_vectors(tile, places, source, lanes, 1, sign) : read_vectors(tile, places, source, lanes, 2, sign);
    for (; p < points; p++) {
        tile[places[p]] = make(0, 0);
        if (p >= lanes->most) continue;
        global real *parts = (global real *)(tile + places[p]);
        for (int l = 0; l < LANES; l++) {
            if (p >= lanes->count[l]) continue;
            real2 z = read_point(source, lanes->offset[l] + p * lanes->step, real_source, sign);
            parts[l] = z.x;
            parts[LANES + l] = z.y;
        }
    }
}

INLINE void put(global real *place, part value, bool streams) {
    if (streams) STREAM(place, value);
    else STORE(global, place, value);
}

OUTLINE void write_tile(global real2 *target, const Lanes *lanes, global cx *tile, global const uint *places, real2 scale, bool streams) {
    uint p = 0;
    for (int l = 0; l < (lanes->adjacent ? 1 : LANES); l++) streams &= (size_t)(target + lanes->offset[l]) % sizeof(part) == 0;
    if (lanes->adjacent) streams &= lanes->step * sizeof(real2) % sizeof(part) == 0;
    if (lanes->adjacent) {
        for (; p < lanes->fewest; p++) {
            global real *first = (global real *)(target + lanes->offset[0] + p * lanes->step);
            cx z = finished(tile[places[p]], scale);
            global const real *ahead = first + (size_t)ROWS_AHEAD * lanes->step * 2;
            if (!streams) UNROLLED (uint i = 0; i <= LANES * 2; i += LANES) PREFETCH(ahead + min(i, LANES * 2u - 1));
            put(first, interleaved(z.re.lo, z.im.lo), streams);
            put(first + LANES, interleaved(z.re.hi, z.im.hi), streams);
        }
    } else if (lanes->step == 1) {
        for (; p + LANES / 2 <= lanes->fewest; p += LANES / 2) {
            part rows[LANES];
            UNROLLED (int i = 0; i < LANES / 2; i++) {
                cx z = finished(tile[places[p + i]], scale);
                rows[2 * i] = z.re;
                rows[2 * i + 1] = z.im;
            }
            transpose(rows);
            UNROLLED (int l = 0; l < LANES; l++) put((global real *)(target + lanes->offset[l] + p), rows[l], streams);
        }
    }
    for (; p < lanes->most; p++) {
        tile[places[p]] = finished(tile[places[p]], scale);
        global const real *parts = (global const real *)(tile + places[p]);
        for (int l = 0; l < LANES; l++) {
            if (p < lanes->count[l]) target[lanes->offset[l] + p * lanes->step] = (real2)(parts[l], parts[LANES + l]);
        }
    }
}
