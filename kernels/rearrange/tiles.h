// The tiles of a permutation that changes the last axis. A plane is `height` rows of the input by
// `width` columns, and its transpose in the output. A tile has HIGH rows and WIDE columns.
//
// `table` has an `axis` for the tiles down a column, one for those along a row, and then one for
// each other axis. A work-group has one tile.

#include "divide.h"

typedef struct {
    INDEX side[DIVISOR_ENTRIES], in_stride, out_stride;
} axis;

typedef struct {
    INDEX in, out;
    int rows, columns; // fewer than a whole tile's at the edges
    bool is_first;     // of those down a column
} tile;

INLINE void find_tile(tile *t, constant axis *table, int rank, INDEX height, INDEX width) {
    t->in = t->out = t->rows = t->columns = t->is_first = 0;
    INDEX i = get_group_id(0);
    NO_UNROLL for (int k = 0; k < rank; k++) {
        const INDEX rest = quotient(i, table[k].side), coordinate = i - rest * table[k].side[0];
        t->in += coordinate * table[k].in_stride, t->out += coordinate * table[k].out_stride;
        if (k == 0) t->rows = min(height - coordinate * HIGH, (INDEX)HIGH), t->is_first = coordinate == 0;
        if (k == 1) t->columns = min(width - coordinate * WIDE, (INDEX)WIDE);
        i = rest;
    }
}
