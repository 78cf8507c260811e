// What the CPU kernels share. A work-group is one work-item, which makes a panel of `panel`
// columns by `band` rows, a strip of at most STRIP columns by ROWS rows at a time, so that the strip
// stays in the L1 cache. Items run through columns, planes, rows and volumes, in that order.
//
// `rows` is the table that column.h describes. Local rows have PITCH numbers: a strip with its
// halo, and four vectors that may overhang. The filter's lengths are arguments, so that one program
// serves them all.

#define LANES 16
#include "stencil.h"
#include "vectors.h"

typedef LANES_OF(SOURCE) __attribute__((aligned(sizeof(source)))) source16;
#define READ(pointer) CONVERT_LANES(REAL, *(global const source16 *)(pointer))

// PoCL compiles a kernel's body three times, but a function that is not inlined just once.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define NOINLINE_ON_CPU static __attribute__((noinline))
#else
#define NOINLINE_ON_CPU INLINE
#endif

// The outputs that one work-item makes.
typedef struct {
    int x, x_end, y, y_end, z;
    offsets at;
} region;

#define STRIP_ARGUMENTS \
    global const source *restrict in, STENCIL_ARGUMENTS, global const index *restrict rows, local real16 *vectors, int panel, int band, int streams
#define REGION_ARGUMENTS                                                                   \
    global real *out, global const source *in, local real *results, stencil s, region own, \
        global const index *rows, global const real *taps, real cval, int streams

INLINE int halo_of(stencil s) { return (s.x.taps - 1) * STEP; }

// ADD_COLUMN adds a column of taps to ROWS vectors. SAMPLE is a macro that loads a row.
#if ROWS < 8
// With few registers, a row is added to each sum that it `applies` to, and then forgotten.
#define ADD_ROW(sums, SAMPLE, taps, row, applies)                                          \
    {                                                                                      \
        const real16 sample = SAMPLE(row);                                                 \
        UNROLL for (int r = 0; r < ROWS; r++)                                              \
            if (applies) sums[r] = ADD_TAP((real16)((taps)[(row) - r]), sample, sums[r]); \
    }
#define ADD_COLUMN(sums, SAMPLE, taps, count)                                                                       \
    do {                                                                                                            \
        if ((count) < ROWS - 1) {                                                                                   \
            NO_UNROLL for (int i = 0; i < (count) + ROWS - 1; i++) ADD_ROW(sums, SAMPLE, taps, i, r <= i && i - r < (count)) \
            break;                                                                                                  \
        }                                                                                                           \
        UNROLL for (int i = 0; i < ROWS - 1; i++) ADD_ROW(sums, SAMPLE, taps, i, r <= i)                            \
        NO_UNROLL for (long i = ROWS - 1; i < (count); i++) ADD_ROW(sums, SAMPLE, taps, i, true)                    \
        UNROLL for (int i = 0; i < ROWS - 1; i++) ADD_ROW(sums, SAMPLE, taps, (long)(count) + i, r > i)             \
    } while (0)
#else
// With many, a window of rows slides through them: row i lies in window[i % ROWS].
#define ADD_COLUMN(sums, SAMPLE, taps, count)                                                                  \
    do {                                                                                                       \
        real16 window[ROWS];                                                                                   \
        UNROLL for (int r = 0; r < ROWS - 1; r++) window[r] = SAMPLE(r);                                       \
        NO_UNROLL for (int first = 0; first < (count); first += ROWS) {                                        \
            UNROLL for (int k = 0; k < ROWS; k++) {                                                            \
                if (first + k >= (count)) goto added;                                                          \
                window[(k + ROWS - 1) % ROWS] = SAMPLE(first + k + ROWS - 1);                                  \
                real16 tap = (taps)[first + k];                                                                \
                UNROLL for (int r = 0; r < ROWS; r++) sums[r] = ADD_TAP(tap, window[(r + k) % ROWS], sums[r]); \
            }                                                                                                  \
        }                                                                                                      \
    added:;                                                                                                    \
    } while (0)
#endif

INLINE region own_region(stencil s, global const span *inner, int panel, int band) {
    index item = get_global_id(0);
    int width = s.x.out * STEP;
    region own;
    own.x = take_digit(&item, (width + panel - 1) / panel) * panel;
    own.z = take_digit(&item, s.z.out);
    own.y = take_digit(&item, (s.y.out + band - 1) / band) * band;
    own.x_end = min(own.x + panel, width);
    own.y_end = min(own.y + band, (int)s.y.out);
    own.at = volume_offsets(s, inner, item);
    return own;
}

// The offset of the row that will be new to the strip below, for output row y of this one. Fetching
// it early overlaps memory with arithmetic; past the end of an image it is the next one's start.
INLINE index row_ahead(span axis, int y) { return (y + ROWS + axis.first + axis.taps - 1) * axis.in_stride; }

// The part of a strip's columns that is read straight from the data, a vector at a time: none if
// that would be less than one. Column c of the strip is then column c + shift of the data.
typedef struct {
    int begin, end, shift;
} inside;

INLINE inside inside_of(span axis, int x, int columns) {
    int shift = x + axis.first * STEP;
    inside part = {max(-shift, 0), min(columns, (int)axis.in * STEP - shift), shift};
    if (part.end - part.begin < LANES) part.begin = part.end = 0;
    return part;
}

// The constant for a vector that begins at a column.
INLINE real16 constants_at(int column, real cval) {
    real2 pair = (real2)(constant_at(column, cval), constant_at(column + 1, cval));
    return (real16)(pair, pair, pair, pair, pair, pair, pair, pair);
}

// Copies sums to out + at. Streaming bypasses the caches, which saves reading what is overwritten,
// but loses on a short run whose ends share their cache lines.
INLINE void store_run(global real *out, index at, local const real *sums, int count, int streams) {
    out += at;
    int c = 0;
    if (streams && (count >= 8 * LANES || (at | count) % LANES == 0)) {
        for (int head = -at & (LANES - 1); c < head; c++) out[c] = sums[c];
        for (; c + LANES <= count; c += LANES) STREAM(out + c, LOAD(local, sums + c));
    }
    for (; c + LANES <= count; c += LANES) STORE(global, out + c, LOAD(local, sums + c));
    for (; c < count; c++) out[c] = sums[c];
}

// Short whole rows whose length is no multiple of a vector are stored faster as one run.
INLINE bool stores_together(int columns, index stride) { return columns == stride && columns % LANES != 0 && columns < 32 * LANES; }

// Closes the gaps between `count` local rows, and stores them as one run.
INLINE void store_together(global real *out, index at, local real *sums, int columns, int count, int streams) {
    for (int r = 1; r < count; r++)
        for (int c = 0; c < columns; c += LANES) STORE(local, sums + r * columns + c, LOAD(local, sums + r * PITCH + c));
    store_run(out, at, sums, count * columns, streams);
}
