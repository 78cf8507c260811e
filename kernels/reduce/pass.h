// One pass of a reduction. Its input is `blocks` of `length` elements, each read as rows of `width`.
// Down each column, every `terms` rows are added in turn to one state; an incomplete last row is merged
// into the last. With FOLD, each 16 neighbouring states are then merged by halves. So the order of
// the arithmetic depends on the shape alone.
//
// A state has PLANES values of type ACC. A pass reads values of type IN if FROM_VALUES, and else the
// planes of the states of the pass before it. The last pass writes results in place of states.

#include "divide.h"
#include "strided.h"

#define SUM 0
#define SPLIT_SUM 1 // the high and low 32 bits apart, so that no sum overflows
#define MIN 2
#define MAX 3
#define SPREAD 4

// The planes of SPREAD. The mean is pivot + offset, where the pivot is one of the values, so a
// large mean costs no precision. Squares is the sum of the squared distances from the mean.
#define PIVOT 0
#define OFFSET 1
#define SQUARES 2
#define COUNT 3

#define FOLDED 16

typedef VECTOR(ACC) lanes;

typedef struct {
    lanes plane[PLANES];
} state;

typedef struct {
    INDEX strips[DIVISOR_ENTRIES], chunks[DIVISOR_ENTRIES], blocks, length, width, rows, terms, inputs, outputs;
} geometry;

#define EACH_PLANE(p) UNROLL for (int p = 0; p < PLANES; p++)

// The state of single values.
INLINE state state_of(VECTOR(IN) values) {
    const lanes v = CONVERT(ACC, values);
#if METHOD == SPLIT_SUM
    const state s = {{v >> 32, v & (ACC)0xffffffff}};
#elif METHOD == SPREAD
    const state s = {{v, (lanes)0, v - v, (lanes)1}};
#else
    const state s = {{v}};
#endif
    return s;
}

// On a GPU, `at` is a multiple of LANES.
INLINE state load(global const IN *in, constant geometry *g, INDEX at) {
    VECTOR(IN) values[PLANES];
    EACH_PLANE(p) {
        if (FROM_VALUES && p > 0) continue;
        if (GPU) values[p] = LOAD_ALIGNED(IN, in + (long)p * g->inputs + at);
        else values[p] = load_lanes(in + (long)p * g->inputs + at, g->length);
    }
    if (FROM_VALUES) return state_of(values[0]);
    state s;
    EACH_PLANE(p) s.plane[p] = CONVERT(ACC, values[p]);
    return s;
}

#if METHOD == SPREAD
// The part of all values that are b's, after `count` others.
INLINE lanes share_of(lanes count, state b) { return b.plane[COUNT] / (count + b.plane[COUNT]); }

// T. F. Chan, G. H. Golub and R. J. LeVeque, The American Statistician 37(3), 1983.
INLINE state merge_spreads(state a, state b, lanes share) {
    const lanes apart = (b.plane[PIVOT] - a.plane[PIVOT]) + (b.plane[OFFSET] - a.plane[OFFSET]), moved = apart * share;
    a.plane[SQUARES] = fma(apart * a.plane[COUNT], moved, a.plane[SQUARES] + b.plane[SQUARES]);
    a.plane[OFFSET] += moved;
    a.plane[COUNT] += b.plane[COUNT];
    return a;
}
#endif

INLINE state merge(state a, state b) {
#if METHOD == MIN
    a.plane[0] = (b.plane[0] < a.plane[0]) | (b.plane[0] != b.plane[0]) ? b.plane[0] : a.plane[0];
#elif METHOD == MAX
    a.plane[0] = (b.plane[0] > a.plane[0]) | (b.plane[0] != b.plane[0]) ? b.plane[0] : a.plane[0];
#elif METHOD == SPREAD
    a = merge_spreads(a, b, share_of(a.plane[COUNT], b));
#else
    EACH_PLANE(p) a.plane[p] += b.plane[p];
#endif
    return a;
}

// A column is begun with its first row, then gets every row by add, and is ended.
INLINE state begin(state first) {
    EACH_PLANE(p) if (METHOD != MIN && METHOD != MAX && (METHOD != SPREAD || p != PIVOT)) first.plane[p] = 0;
    return first;
}

#if METHOD == SPREAD && FROM_VALUES
// Until the end, these are the sums of the distances from the pivot and of their squares.
INLINE state add(state s, state row) {
    const lanes distance = row.plane[PIVOT] - s.plane[PIVOT];
    s.plane[OFFSET] += distance;
    s.plane[SQUARES] = fma(distance, distance, s.plane[SQUARES]);
    return s;
}

INLINE state end(state s, int rows) {
    const lanes sum = s.plane[OFFSET], squares = fma(-sum, sum / (ACC)rows, s.plane[SQUARES]);
    s.plane[OFFSET] = sum / (ACC)rows, s.plane[SQUARES] = squares < 0 ? (lanes)0 : squares, s.plane[COUNT] = (ACC)rows;
    return s;
}
#else
INLINE state add(state s, state row) { return merge(s, row); }
INLINE state end(state s, int rows) { return s; }
#endif

// Merges the vector of the incomplete row that is at `at`, and of which `left` elements exist.
INLINE state merge_incomplete(state s, global const IN *in, constant geometry *g, INDEX at, INDEX left) {
    if (left <= 0) return s;
#if LANES == 16
    if (left < LANES) {
        // The vector that ends with the block is within it. Its last lanes move to the front.
        const state last = load(in, g, at + left - LANES);
        state row;
        EACH_PLANE(p) {
            ACC twice[2 * LANES];
            vstore16(last.plane[p], 0, twice), vstore16(last.plane[p], 1, twice);
            row.plane[p] = vload16(0, twice + LANES - left);
        }
        const state merged = merge(s, row);
        const lanes numbers = (lanes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        EACH_PLANE(p) s.plane[p] = numbers < (lanes)(ACC)left ? merged.plane[p] : s.plane[p];
        return s;
    }
#endif
    return merge(s, load(in, g, at));
}

// Merges the lanes by halves, and leaves the result in the first.
#define MERGE_UPPER(s, lower, upper)                  \
    {                                                 \
        state other = s;                              \
        EACH_PLANE(p) other.plane[p].lower = s.plane[p].upper; \
        s = merge(s, other);                          \
    }
INLINE state fold_lanes(state s) {
#if LANES == 16
    MERGE_UPPER(s, lo, hi)
    MERGE_UPPER(s, s0123, s4567)
#endif
#if LANES > 1
    MERGE_UPPER(s, s01, s23)
    MERGE_UPPER(s, s0, s1)
#endif
    return s;
}

// The result of a complete state. A sum is divided by `divisor`.
INLINE VECTOR(OUT) result_of(state s, long divisor) {
#if METHOD == MIN || METHOD == MAX || (METHOD == SUM && INTEGERS && !MEAN)
    const VECTOR(OUT) result = s.plane[0];
#elif METHOD == SPREAD
    const lanes result = sqrt(s.plane[SQUARES] / s.plane[COUNT]);
#elif !INTEGERS
    const lanes result = s.plane[0] / (ACC)divisor;
#elif METHOD == SUM
    // Rounding a long sum first would move the mean of equal values.
    const lanes whole = divisor > 256 ? s.plane[0] / (ACC)divisor : (lanes)0;
    const VECTOR(OUT) result = CONVERT(OUT, whole) + CONVERT(OUT, s.plane[0] - whole * (ACC)divisor) / (OUT)divisor;
#else
    const ACC most = (ACC)-1 < 0 ? LONG_MAX : ULONG_MAX, least = most + (ulong)1;
    const lanes high = s.plane[0] + (s.plane[1] >> 32), low = s.plane[1] & (ACC)0xffffffff;
    const lanes sum = high > (most >> 32) ? (lanes)most : high < (least >> 32) ? (lanes)least : high << 32 | low;
#if MEAN
    const lanes rest = high % (ACC)divisor * ((ACC)1 << 32) + low, whole = high / (ACC)divisor * ((ACC)1 << 32) + rest / (ACC)divisor;
    const VECTOR(OUT) result = CONVERT(OUT, whole) + CONVERT(OUT, rest % (ACC)divisor) / (OUT)divisor;
#else
    const lanes result = sum;
#endif
#endif
#if INTEGERS
    return result;
#else
    return CANONICAL(result);
#endif
}

// Writes the states of the columns from `column` on, or with FOLD the first lane's. `divisor` is 0 but in the last pass.
INLINE void store(global uchar *out, constant geometry *g, INDEX chunk, INDEX column, state s, long divisor) {
    const long at = (chunk * g->width + column) / (FOLD ? FOLDED : 1);
    if (divisor) {
        const LANE_ARRAY(OUT) result = {result_of(s, divisor)};
        if (FOLD) ((global OUT *)out)[at] = result.lane[0];
        else if (GPU) STORE_ALIGNED(OUT, (global OUT *)out + at, result.all);
        else STORE_LOOSE(OUT, (global OUT *)out + at, result.all);
        return;
    }
    EACH_PLANE(p) {
        global ACC *to = (global ACC *)out + (long)p * g->outputs + at;
        const LANE_ARRAY(ACC) plane = {s.plane[p]};
        if (FOLD) *to = plane.lane[0];
        else if (GPU) STORE_ALIGNED(ACC, to, plane.all);
        else STORE_LOOSE(ACC, to, plane.all);
    }
}

// The rows that one state gathers, and the strip of their columns that a work-item has.
typedef struct {
    INDEX strip, chunk;    // chunks are numbered through all blocks
    INDEX start, leftover; // the first element; and the incomplete row's length, if it follows
    int rows;
} piece;

INLINE piece piece_of(constant geometry *g, INDEX i) {
    piece p;
    p.chunk = quotient(i, g->strips), p.strip = i - p.chunk * g->strips[0];
    const INDEX block = quotient(p.chunk, g->chunks), row = (p.chunk - block * g->chunks[0]) * g->terms;
    p.start = block * g->length + row * g->width;
    p.rows = min(g->rows - row, g->terms);
    p.leftover = row + g->terms >= g->rows ? g->length - g->rows * g->width : 0;
    return p;
}
