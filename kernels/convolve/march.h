// A work-item marches down a band of one column, ROWS outputs at a step. It keeps the samples
// under the filter in registers, so it loads each once, and a step before it needs it.

#include "column.h"

// The samples that one step hands to the next, rounded up to keep the table's loads aligned.
#define KEPT ((TAPS_Y + 2) / 4 * 4)

typedef struct {
    real window[KEPT + ROWS], next[ROWS];
} march;

INLINE void start_march(march *m, column_view column, int y) {
    load_rows(m->window, KEPT, column, y);
    load_rows(m->next, ROWS, column, y + KEPT);
}

// Gives the sums from row y on.
INLINE void take_step(real sums[ROWS], march *m, column_view column, int y, int y_end, TAP_SPACE const real *taps) {
#pragma unroll
    for (int r = 0; r < ROWS; r++) m->window[KEPT + r] = m->next[r], sums[r] = 0;
    if (y + ROWS < y_end) load_rows(m->next, ROWS, column, y + ROWS + KEPT);
    add_taps(sums, m->window, taps, TAPS_Y);
#pragma unroll
    for (int i = 0; i < KEPT; i++) m->window[i] = m->window[i + ROWS];
}
