// Sums and extremes of the difference d = got − want, for each chunk of COLUMNS × ROWS elements.
//
// A work-group takes a chunk. Each column is added from top to bottom, and then the columns in a
// binary tree, whatever GROUP and LANES are. An element has GOT_PARTS or WANT_PARTS numbers: 2 if it
// is complex, and then LANES is 1. There are no tunables.
#include "pair.h"

enum { SQUARES, ENERGY, LARGEST_SQUARE, LARGEST_PART, HIGHEST, NEGATED_LOWEST, FIELDS };

// It passes over NaN, which the sums show.
#define LARGER(a, b) ((b) > (a) ? (b) : (a))

#define ADD_PART(T, fields, square, x, y)                            \
    {                                                                \
        T w = y, d = x - w;                                          \
        fields[LARGEST_PART] = LARGER(fields[LARGEST_PART], fabs(d)); \
        fields[HIGHEST] = LARGER(fields[HIGHEST], w);                \
        fields[NEGATED_LOWEST] = LARGER(fields[NEGATED_LOWEST], -w); \
        d *= difference_scale, w *= want_scale;                      \
        square = fma(d, d, square);                                  \
        fields[ENERGY] = fma(w, w, fields[ENERGY]);                  \
    }

// The scales are powers of two that keep the squares within the range of a double.
INLINE void add_up_chunk(global const GOT *restrict got, global const WANT *restrict want, long count, uint chunk, double difference_scale,
                         double want_scale, local double columns[FIELDS][COLUMNS], global double *restrict chunks) {
    const long first = chunk * (long)(COLUMNS * ROWS);
    const int item = get_local_id(0);
    if (GOT_PARTS * WANT_PARTS == 1 && first + COLUMNS * ROWS <= count) {
        for (int column = item * LANES; column < COLUMNS; column += GROUP * LANES) {
            lanes fields[FIELDS] = {(lanes)0, (lanes)0, (lanes)0, (lanes)0, (lanes)-INFINITY, (lanes)-INFINITY};
#if GROUP > 1
#pragma unroll 16
#endif
            for (int row = 0; row < ROWS; row++) {
                const long i = first + row * COLUMNS + column;
#if GROUP == 1
                PREFETCH(got + i + 2 * LANES), PREFETCH(want + i + 2 * LANES); // a CPU does not foresee the next walk down
#endif
                lanes square = 0;
                ADD_PART(lanes, fields, square, load_got(got + i), load_want(want + i))
                fields[SQUARES] += square;
            }
            const lanes largest = fields[LARGEST_PART] * difference_scale;
            fields[LARGEST_SQUARE] = largest * largest;
            UNROLL for (int f = 0; f < FIELDS; f++) STORE_LANES(local, &columns[f][column], fields[f]);
        }
    } else {
        for (int column = item; column < COLUMNS; column += GROUP) {
            double fields[FIELDS] = {0, 0, 0, 0, -INFINITY, -INFINITY};
            for (long i = first + column; i < min(count, first + COLUMNS * ROWS); i += COLUMNS) {
                double square = 0;
                ADD_PART(double, fields, square, (double)got[i * GOT_PARTS], (double)want[i * WANT_PARTS])
#if GOT_PARTS * WANT_PARTS > 1
                ADD_PART(double, fields, square, (GOT_PARTS > 1 ? (double)got[2 * i + 1] : 0), (WANT_PARTS > 1 ? (double)want[2 * i + 1] : 0))
#endif
                fields[SQUARES] += square, fields[LARGEST_SQUARE] = LARGER(fields[LARGEST_SQUARE], square);
            }
            UNROLL for (int f = 0; f < FIELDS; f++) columns[f][column] = fields[f];
        }
    }
    for (int apart = COLUMNS / 2; apart > 0; apart /= 2) {
        if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int f = 0; f < FIELDS; f++)
            for (int column = item; column < apart; column += GROUP) {
                const double a = columns[f][column], b = columns[f][column + apart];
                columns[f][column] = f <= ENERGY ? a + b : LARGER(a, b);
            }
    }
    if (item == 0)
        for (int f = 0; f < FIELDS; f++) chunks[chunk * FIELDS + f] = columns[f][0];
}
