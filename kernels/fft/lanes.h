// Moves a tile between arrays and vectors. A tile is 16 lines, one in each lane.

#define LANES 16
#include "pass.h"

// Where the lines of a tile lie in one array.
typedef struct {
    uint offset[LANES]; // of point 0
    uint count[LANES];  // the points that exist
    uint step;          // from one point to the next
    uint fewest, most;  // of the counts
    bool same, adjacent;
} Lanes;

static void classify(Lanes *lanes, uint step) {
    uint16 apart = vload16(0, lanes->offset) - lanes->offset[0];
    lanes->step = step;
    lanes->same = all(apart == 0);
    lanes->adjacent = all(apart == (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

static void count_extremes(Lanes *lanes) {
    lanes->fewest = lanes->most = lanes->count[0];
    for (int l = 1; l < LANES; l++) {
        lanes->fewest = min(lanes->fewest, lanes->count[l]);
        lanes->most = max(lanes->most, lanes->count[l]);
    }
}

INLINE cx read_adjacent(global const real *first) {
    part low = vload16(0, first), high = vload16(1, first);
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

// Point p of a table, for every lane.
INLINE cx look_up(global const real2 *table, const Lanes *lanes, uint p) {
    table += p * lanes->step;
    if (lanes->same) return spread(table[lanes->offset[0]]);
    if (lanes->adjacent) return read_adjacent((global const real *)(table + lanes->offset[0]));
    real re[LANES], im[LANES];
    for (int l = 0; l < LANES; l++) {
        re[l] = table[lanes->offset[l]].x;
        im[l] = table[lanes->offset[l]].y;
    }
    return make(vload16(0, re), vload16(0, im));
}

// Reads as many points as whole vectors can, and returns their number.
INLINE uint read_vectors(global cx *tile, global const real *source, const Lanes *lanes, const uint parts, real sign) {
    uint p = 0;
    if (lanes->adjacent) {
        for (; p < lanes->fewest; p++) {
            global const real *first = source + (size_t)(lanes->offset[0] + p * lanes->step) * parts;
            if (parts == 1) {
                tile[p] = make(vload16(0, first), 0);
            } else {
                cx z = read_adjacent(first);
                tile[p] = make(z.re, z.im * sign);
            }
        }
    } else if (lanes->step == 1) {
        for (; p + LANES / parts <= lanes->fewest; p += LANES / parts) {
            part rows[LANES];
            UNROLLED (int l = 0; l < LANES; l++) rows[l] = vload16(0, source + (size_t)(lanes->offset[l] + p) * parts);
            transpose(rows);
            UNROLLED (uint i = 0; i < LANES / parts; i++) {
                tile[p + i] = parts == 1 ? make(rows[i], 0) : make(rows[2 * i], rows[2 * i + 1] * sign);
            }
        }
    }
    return p;
}

static void read_tile(global cx *tile, uint points, global const real *source, const Lanes *lanes, bool real_source,
                      real sign) {
    uint p = real_source ? read_vectors(tile, source, lanes, 1, sign) : read_vectors(tile, source, lanes, 2, sign);
    for (; p < points; p++) {
        tile[p] = make(0, 0);
        if (p >= lanes->most) continue;
        global real *parts = (global real *)(tile + p);
        for (int l = 0; l < LANES; l++) {
            if (p >= lanes->count[l]) continue;
            real2 z = read_point(source, lanes->offset[l] + p * lanes->step, real_source, sign);
            parts[l] = z.x;
            parts[LANES + l] = z.y;
        }
    }
}

static void write_tile(global real2 *target, const Lanes *lanes, global cx *tile, real2 scale) {
    uint p = 0;
    if (lanes->adjacent) {
        for (; p < lanes->fewest; p++) {
            global real *first = (global real *)(target + lanes->offset[0] + p * lanes->step);
            cx z = finished(tile[p], scale);
            vstore16(interleaved(z.re.lo, z.im.lo), 0, first);
            vstore16(interleaved(z.re.hi, z.im.hi), 1, first);
        }
    } else if (lanes->step == 1) {
        for (; p + LANES / 2 <= lanes->fewest; p += LANES / 2) {
            part rows[LANES];
            UNROLLED (int i = 0; i < LANES / 2; i++) {
                cx z = finished(tile[p + i], scale);
                rows[2 * i] = z.re;
                rows[2 * i + 1] = z.im;
            }
            transpose(rows);
            UNROLLED (int l = 0; l < LANES; l++) vstore16(rows[l], 0, (global real *)(target + lanes->offset[l] + p));
        }
    }
    for (; p < lanes->most; p++) {
        tile[p] = finished(tile[p], scale);
        global const real *parts = (global const real *)(tile + p);
        for (int l = 0; l < LANES; l++) {
            if (p < lanes->count[l]) target[lanes->offset[l] + p * lanes->step] = (real2)(parts[l], parts[LANES + l]);
        }
    }
}
