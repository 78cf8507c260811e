// A percentile of each long row, mostly in one pass over it (R. W. Floyd and R. L. Rivest, "Expected time
// bounds for selection", Communications of the ACM 18(3), 1975).
//
// `bracket` finds, from a sample, an interval that very likely holds the rank. `sift` lists the values in it, and
// counts those below. ROUNDS of `tally` then search the list, with `parts` work-groups to a row, and `finish` writes
// the result. If the interval misses, or ties overfill the list, they search the row itself. So neither the
// sample nor the order of the list can show.

#include "search.h"

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

typedef struct {
    search bracket, of_round[ROUNDS];
    uint below, inside, has_nan, counts[ROUNDS][BINS];
} progress;

// The interval runs from the rank `first` to `last` of a sample, or to the end of all keys where those are beyond it. The sample has
// one value from each of `count` equal runs of the row, at a scattered place, so that no pattern in the row biases it.
GROUP_KERNEL bracket(global const IN *restrict in, global progress *restrict rows, long length, int count, int first, int last) {
    local workspace w;
    const long row = get_group_id(0);
    const uint run = length / count, longer = length % count;
    keys held[HELD];
    EACH_HELD(k, count) {
        LANE_ARRAY(IN) v;
        EACH_LANE(l) {
            const uint i = (k * GROUP + MEMBER) * LANES + l, mixed = i * 0x9e3779b9u, scatter = (mixed ^ mixed >> 15) * 0x85ebca6bu;
            v.lane[l] = i < count ? in[row * length + (i * run + min(i, longer) + mul_hi(scatter, run))] : GREATEST;
        }
        held[k] = key_of(v.all);
    }
    EACH(word, sizeof(progress) / sizeof(uint)) ((global uint *)(rows + row))[word] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    prepare(&w);
    search s = EVERY_KEY(max(first, 0));
    const uint gap = min(last, count - 1) - s.rank;
    // It is fine enough once it spans many bins.
    NO_UNROLL for (int round = 0; round < ROUNDS && s.stage != FOUND && (round == 0 || w.bins[1] - w.bins[0] < 32); round++) {
        count_held(&w, held, count, s);
        narrow(&w, &s, gap);
    }
    if (first < 0) s.span += s.low, s.low = 0;
    if (last >= count) s.span = 2 * SIGN_BIT - 1 - s.low;
    if (get_local_id(0) == 0) rows[row].bracket = s;
}

// A work-group has one chunk.
GROUP_KERNEL sift(global const IN *restrict in, global IN *restrict lists, global progress *restrict rows, long length, uint chunks, uint capacity) {
    local KEY found[CHUNK];
    local uint totals, start;
    const long row = (uint)get_group_id(0) / chunks, from = (get_group_id(0) - row * chunks) * CHUNK;
    const int count = min(length - from, (long)CHUNK);
    const search s = rows[row].bracket;
    keys held[HELD], tallies = 0;
    if (hold(held, in + row * length + from, count, 1)) atomic_or(&rows[row].has_nan, 1);
    if (get_local_id(0) == 0) totals = 0;
    // The high half counts the keys below, and the low half those inside.
    const keys one = LANES == 1 ? 1 : min(chunks, 1u); // not a constant, since Oclgrind widens a true lane to 255
    EACH_HELD(k, count) tallies += held[k] < s.low ? one << 16 : held[k] - s.low <= s.span ? one : (keys)0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint at = atomic_add(&totals, (uint)ACROSS(sum, tallies)) & 0xffff;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint inside = totals & 0xffff;
    if (get_local_id(0) == 0) atomic_add(&rows[row].below, totals >> 16), start = atomic_add(&rows[row].inside, inside);
    EACH_INSIDE(key, held, count, s, found[at++] = key)
    barrier(CLK_LOCAL_MEM_FENCE);
    if (start + inside <= capacity) EACH(i, inside) lists[row * capacity + start + i] = FIRST_LANE(value_of((keys)found[i]));
}

INLINE bool is_bracketed(global const progress *p, uint rank, uint gap) { return p->below <= rank && rank + gap - p->below < p->inside; }

// The search at the start of a round. Every work-group works it out for itself from the round before.
INLINE search resume(local workspace *w, global const progress *p, int round, uint rank, uint gap) {
    search s = EVERY_KEY(rank);
    if (round > 0) s = p->of_round[round - 1];
    else if (is_bracketed(p, rank, gap)) s.low = p->bracket.low, s.span = p->bracket.span, s.rank -= p->below;
    EACH(bin, BINS) w->counts[bin] = round > 0 ? p->counts[round - 1][bin] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (round > 0 && s.stage == COUNTING) narrow(w, &s, gap);
    return s;
}

GROUP_KERNEL tally(global const IN *restrict in, global const IN *restrict lists, global progress *restrict rows, global distances *restrict of_part,
                   long length, uint capacity, uint parts, int round, uint rank, uint gap) {
    local workspace w;
    const long row = (uint)get_group_id(0) / parts, part = get_group_id(0) - row * parts;
    global progress *p = rows + row;
    const search s = resume(&w, p, round, rank, gap);
    if (part == 0 && get_local_id(0) == 0) p->of_round[round] = s;
    if (s.stage == FOUND || (round > 0 && p->of_round[round - 1].stage == PARTED)) return;
    in += row * length;
    if (is_bracketed(p, rank, gap) && p->inside <= capacity) in = lists + row * capacity, length = p->inside;
    distances d = {LAST_KEY, 0};
    NO_UNROLL for (long from = part * CHUNK; from < length; from += (long)parts * CHUNK) {
        const int count = min(length - from, (long)CHUNK);
        keys held[HELD];
        hold(held, in + from, count, 1);
        if (KEY_BITS == 8) count_all(&w, held, count, s);
        else if (s.stage == COUNTING) count_held(&w, held, count, s);
        else d = widest(d, distances_of(held, count, s.border));
    }
    d = of_team(&w, d); // its barrier also completes the counts
    if (s.stage == PARTED && get_local_id(0) == 0) of_part[get_group_id(0)] = d;
    EACH(bin, BINS) if (w.counts[bin]) atomic_add(&p->counts[round][bin], w.counts[bin]);
}

GROUP_KERNEL finish(global const progress *restrict rows, global const distances *restrict of_part, global real *restrict out, int parts,
                    uint rank, uint gap, real weight) {
    local workspace w;
    const long row = get_group_id(0);
    const search s = resume(&w, rows + row, ROUNDS, rank, gap);
    distances d = {LAST_KEY, 0};
    if (s.stage == PARTED) EACH(part, parts) d = widest(d, of_part[row * parts + part]);
    d = of_team(&w, d);
    if (get_local_id(0) == 0) out[row] = result_of(s, d, rows[row].has_nan, weight);
}
