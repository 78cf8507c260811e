// A pass in which a work-item goes down LANES neighbouring columns, with BATCH loads under way.
// LANES divides the width and the length. With FOLD, a team of work-items has each 16 columns.
//
// With JOINED above 1, this does the next pass too: a team has that many chunks of a strip, and merges their states in turn.

#include "pass.h"

kernel void reduce(global const IN *restrict in, global uchar *restrict out, constant geometry *restrict g, long divisor) {
    const INDEX strips = g->strips[0], chunks = g->chunks[0], width = g->width;
    const int item = get_local_id(0);
#if JOINED > 1
    enum { TEAMS = GROUP / JOINED };
    const INDEX runs = (chunks + JOINED - 1) / JOINED, teams = g->blocks * runs * strips, own = get_group_id(0) * TEAMS + item % TEAMS;
    const INDEX team = min(own, teams - 1), run = quotient(team, g->strips), first = run % runs * JOINED;
    const int members = min(chunks - first, (INDEX)JOINED);
    piece p = piece_of(g, (run / runs * chunks + first + min(item / TEAMS, members - 1) - run) * strips + team);
    if (item / TEAMS >= members) p.rows = 1; // nobody reads its state
#else
    const INDEX pieces = g->blocks * chunks * strips, own = get_global_id(0);
    const piece p = piece_of(g, min(own, pieces - 1));
#endif
    const INDEX column = p.strip * LANES, start = p.start + column;
    state s = begin(load(in, g, start));
    int row = 0;
    NO_UNROLL for (; row + BATCH <= p.rows; row += BATCH) {
        state rows[BATCH];
        UNROLL for (int k = 0; k < BATCH; k++) rows[k] = load(in, g, start + (row + k) * width);
        UNROLL for (int k = 0; k < BATCH; k++) s = add(s, rows[k]);
    }
    NO_UNROLL for (; row < p.rows; row += 4) {
        state rows[4];
        UNROLL for (int k = 0; k < 4; k++) rows[k] = load(in, g, start + min(row + k, p.rows - 1) * width);
        UNROLL for (int k = 0; k < 4; k++) if (row + k < p.rows) s = add(s, rows[k]);
    }
    s = merge_incomplete(end(s, p.rows), in, g, start + p.rows * width, p.leftover - column);
#if FOLD
    local lanes shared[PLANES][GROUP];
    const int member = item % (FOLDED / LANES);
    UNROLL for (int apart = FOLDED / LANES / 2; apart > 0; apart /= 2) {
        if (member >= apart && member < 2 * apart) EACH_PLANE(k) shared[k][item] = s.plane[k];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < apart) {
            state other;
            EACH_PLANE(k) other.plane[k] = shared[k][item + apart];
            s = merge(s, other);
        }
    }
    if (member == 0 && own < pieces) store(out, g, p.chunk, column, fold_lanes(s), divisor);
#elif JOINED > 1
    local state shared[GROUP];
    shared[item] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= TEAMS || own >= teams) return;
    s = begin(s);
    NO_UNROLL for (int k = 0; k < members; k++) s = merge(s, shared[item + k * TEAMS]);
    store(out, g, run, column, s, divisor);
#else
    if (own < pieces) store(out, g, p.chunk, column, s, divisor);
#endif
}
