// A percentile of each line that fits in a chunk. A team reads its line once, and searches the keys that it holds.
// The input is blocks × count × width. With one team the width is 1; several take neighbouring lines.

#include "search.h"

kernel __attribute__((reqd_work_group_size(GROUP * TEAMS, 1, 1)))
void select_held(global const IN *restrict in, global real *restrict out, long lines, int count, long width, uint rank, uint gap, real weight) {
    local workspace of_each[TEAMS];
    local int votes;
    local workspace *w = of_each + TEAM;
    const long own = get_group_id(0) * TEAMS + TEAM, line = min(own, lines - 1), stride = TEAMS == 1 ? 1 : width;
    if (FULL) count = CHUNK;
    keys held[HELD];
    const bool has_nan = hold(held, in + line / stride * stride * (count - 1) + line, count, stride);
    if (get_local_id(0) == 0) votes = 0;
    prepare(w);
    if (has_nan) atomic_or(&w->has_nan, 1);
    search s = EVERY_KEY(rank);
#if !GPU
    // A CPU finds the extremes faster than it counts, and they spread the keys over more bins.
    KEY least = LAST_KEY, greatest = 0;
    for (int i = 0; i < count; i++) least = min(least, ((const KEY *)held)[i]), greatest = max(greatest, ((const KEY *)held)[i]);
    s.low = least, s.span = greatest - least;
#endif
    count_all(w, held, count, s);
    NO_UNROLL for (int ballot = 0;;) {
        narrow(w, &s, gap);
        // Further steps do a finished search no harm.
        if (TEAMS == 1 ? s.stage != COUNTING : !any_team(&votes, &ballot, s.stage == COUNTING)) break;
        count_held(w, held, count, s);
    }
    const distances d = of_team(w, distances_of(held, count, s.border));
    if (MEMBER == 0 && own < lines) out[line] = result_of(s, d, w->has_nan, weight);
}
