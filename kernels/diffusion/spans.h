// What the CPU schedules share.

#include "formulas.h"

#define LANE_OFFSETS CONVERT_LANES(REAL, LANE_NUMBERS)

// Sixteen pixels, and the same moved by one to either side.
typedef struct {
    lanes left, middle, right;
} Span;

INLINE void store_span(lanes v, global real *row, int x, int width) {
    if (x + 16 <= width) {
        STORE(global, row + x, v);
        return;
    }
    real last[16];
    vstore16(v, 0, last);
    for (int k = x; k < width; k++) row[k] = last[k - x];
}

// Adds up the columns of each cell.
INLINE real4 cell_sums(lanes sum) { return (sum.s048c + sum.s159d) + (sum.s26ae + sum.s37bf); }

INLINE lanes flux_between_rows(Span upper, Span lower, real inverse_q) {
    return flux(lower.middle - upper.middle, (upper.right - upper.left) + (lower.right - lower.left), inverse_q);
}

INLINE lanes flux_eastward(Span above, Span here, Span below, real inverse_q) {
    return flux(here.right - here.middle, (below.middle - above.middle) + (below.right - above.right), inverse_q);
}

INLINE lanes flux_from_west(Span above, Span here, Span below, real inverse_q) {
    return flux(here.middle - here.left, (below.left - above.left) + (below.middle - above.middle), inverse_q);
}
