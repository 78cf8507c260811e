// A percentile along a short axis, of at most SIZE values, by sorting them in registers with a
// bitonic network (K. E. Batcher, "Sorting networks and their applications", AFIPS 1968).
//
// The input is blocks × count × width. A work-item does RUN vectors of LANES neighbouring columns;
// a block's last vector overlaps the one before it. With STRIDED, the input is width × count.

#include "divide.h"
#include "keys.h"
#include "strided.h"

kernel void sort_columns(global const IN *restrict in, global real *restrict out, constant INDEX *restrict vectors, long blocks,
                         int count, long width, int rank, real weight) {
    // Known sizes spare a GPU most of the arithmetic of addresses, which for a few channels is more than the sorting.
    if (ROWS) width = 1;
    if (FULL) count = SIZE;
    const INDEX across = ROWS ? 1 : vectors[0], first = (INDEX)get_global_id(0) * RUN, end = min(first + RUN, (INDEX)blocks * across);
    NO_UNROLL for (INDEX i = first; i < end; i++) {
        const INDEX block = ROWS ? i : quotient(i, vectors), own = (i - block * across) * LANES, column = min(own, (INDEX)width - LANES);
        global const IN *from = in + block * count * (INDEX)width + column * (STRIDED ? count : 1);
        keys sorted[SIZE], nans = 0;
        UNROLL for (int k = 0; k < SIZE; k++) {
            const VECTOR(IN) values = load_lanes(from + min(k, count - 1) * (STRIDED ? 1 : (INDEX)width), count);
            nans |= nans_in(values);
            sorted[k] = k < count ? key_of(values) : (keys)LAST_KEY;
        }
        UNROLL for (int stage = 1; stage <= STAGES; stage++) {
            UNROLL for (int step = STAGES - 1; step >= 0; step--) {
                if (step >= stage) continue;
                UNROLL for (int k = 0; k < SIZE; k++) {
                    const int other = k ^ (step == stage - 1 ? (1 << stage) - 1 : 1 << step);
                    if (other < k) continue;
                    const keys a = sorted[k], b = sorted[other];
                    sorted[k] = a < b ? a : b, sorted[other] = a < b ? b : a;
                }
            }
        }
        keys lower = sorted[0], upper = sorted[1];
        UNROLL for (int k = 1; k < SIZE; k++) if (k == rank) lower = sorted[k], upper = sorted[min(k + 1, SIZE - 1)];
        const LANE_ARRAY(REAL) result = {percentile(lower, upper, nans, weight)};
        global real *to = out + block * (INDEX)width + column;
        if (column == own) STORE_LOOSE(REAL, to, result.all);
        else EACH_LANE(l) if (column + l >= own) to[l] = result.lane[l];
    }
}
