// The search for the keys of two ranks, by a team of GROUP work-items. Each step counts the keys of an interval
// in BINS bins, and keeps the bins that the ranks fall in. Counts are integers, so their order cannot show.
//
// A team holds a chunk of keys at a time, HELD vectors in each work-item. It is one work-item on a CPU.
// A work-group has TEAMS of them, whose members alternate.

#include "group_scan.h"
#include "keys.h"
#include "lane_bits.h"

#define BINS (1 << BIN_BITS)
#define CHUNK (HELD * GROUP * LANES)
#define TEAM (get_local_id(0) % TEAMS)
#define MEMBER (get_local_id(0) / TEAMS)
#define EACH(i, n) for (int i = MEMBER; i < (n); i += GROUP)

enum { COUNTING, PARTED, FOUND };

// The keys sought are those of `rank` and of a later rank, among the keys from `low` to low + span.
// Once PARTED they lie on either side of `border`, and once FOUND they are the interval's ends.
typedef struct {
    KEY low, span, border;
    uint rank, stage;
} search;

#define EVERY_KEY(rank) {0, 2 * SIGN_BIT - 1, 0, rank, COUNTING}

// Distances of keys from the border, which wrap. So the least is that of the next key up, and the greatest of the next down.
typedef struct {
    KEY least, greatest;
} distances;

typedef struct {
    // After the bins comes a count of the keys beyond them, which nobody reads. Unaligned, it puts each team in other banks.
    uint counts[BINS + 1] __attribute__((aligned(!GPU ? 64 : TEAMS == 1 ? 16 : 4)));
    int sums[2 * GROUP];
    distances of_item[GROUP];
    uint bins[2], passed, has_nan;
} workspace;

// These visit the vectors that hold `count` keys, and then each key in the interval.
#if GPU
#define EACH_HELD(k, count) UNROLL for (int k = 0; k < HELD; k++)
#define EACH_INSIDE(key, held, count, s, statement)    \
    EACH_HELD(k, count) {                              \
        const KEY key = held[k];                       \
        if (key - (s).low <= (s).span) statement;      \
    }
#define ACROSS(name, values) (values)
#define FIRST_LANE(values) (values)
#define INCREMENT(counter) atomic_inc(counter)
#else
#define EACH_HELD(k, count) for (int k = 0; k * LANES < (count); k++)
#define EACH_INSIDE(key, held, count, s, statement)                                                             \
    for (int first = 0; first * LANES < (count); first += 2) {                                                  \
        uint inside = lane_bits(convert_int16(held[first] - (s).low <= (s).span));                              \
        if ((first + 1) * LANES < (count)) inside |= lane_bits(convert_int16(held[first + 1] - (s).low <= (s).span)) << 16; \
        for (; inside; inside &= inside - 1) {                                                                  \
            const KEY key = ((const KEY *)(held + first))[lowest_bit(inside)];                                  \
            statement;                                                                                          \
        }                                                                                                       \
    }
#define DECLARE_ACROSS(name, combine)                                  \
    INLINE KEY across_##name(keys k) {                                 \
        const CONCAT(KEY, 8) eight = combine(k.lo, k.hi);              \
        const CONCAT(KEY, 4) four = combine(eight.lo, eight.hi);       \
        return combine(combine(four.x, four.y), combine(four.z, four.w)); \
    }
#define PLUS(a, b) ((a) + (b))
DECLARE_ACROSS(min, min)
DECLARE_ACROSS(max, max)
DECLARE_ACROSS(sum, PLUS)
#define ACROSS(name, values) across_##name(values)
#define FIRST_LANE(values) (values).s0
#define INCREMENT(counter) ++*(counter)
#endif

INLINE void prepare(local workspace *w) {
    EACH(bin, BINS) w->counts[bin] = 0;
    if (MEMBER == 0) w->has_nan = w->bins[0] = w->bins[1] = 0; // so that a search ends even if NaNs have taken its ranks
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Reads up to a chunk of values, and tells whether this work-item met a NaN. Values that sort last fill the rest, and
// change no rank. On a CPU the stride is 1.
INLINE bool hold(keys *held, global const IN *values, int count, long stride) {
    keys nans = 0;
#if GPU
    if (count == CHUNK) {
        EACH_HELD(k, count) {
            const IN value = values[(k * GROUP + MEMBER) * stride];
            held[k] = key_of(value), nans |= nans_in(value);
        }
        return nans != 0;
    }
#endif
    EACH_HELD(k, count) {
        const int at = (k * GROUP + MEMBER) * LANES;
        LANE_ARRAY(IN) v = {(VECTOR(IN))GREATEST};
        if (at + LANES <= count) LOAD_LOOSE(IN, v.all, values + at * stride);
        else if (!GPU) for (int l = 0; at + l < count; l++) v.lane[l] = values[at + l];
        held[k] = key_of(v.all), nans |= nans_in(v.all);
    }
    return ACROSS(max, nans) != 0;
}

// A bin is 2^shift keys wide.
INLINE int shift_of(search s) { return max(8 * (int)sizeof(KEY) - (int)clz(s.span) - BIN_BITS, 0); }

INLINE void count_held(local workspace *w, const keys *held, int count, search s) {
    const int shift = shift_of(s);
#if GPU
    // A branch costs more than a count. Keys outside the interval fall after those in it, and so change no rank.
    EACH_HELD(k, count) INCREMENT(&w->counts[min((held[k] - s.low) >> shift, (KEY)BINS)]);
#else
    EACH_INSIDE(key, held, count, s, INCREMENT(&w->counts[(key - s.low) >> shift]))
#endif
}

// The same, where the interval is known to hold all the keys.
INLINE void count_all(local workspace *w, const keys *held, int count, search s) {
    const int shift = shift_of(s);
#if GPU
    EACH_HELD(k, count) INCREMENT(&w->counts[(held[k] - s.low) >> shift]);
#else
    // PoCL 7 gives wrong counts if this loop is marked for unrolling.
    for (int i = 0; i < count; i++) INCREMENT(&w->counts[(((const KEY *)held)[i] - s.low) >> shift]);
#endif
}

// Narrows the search to the bins of its rank and of the one `gap` later, and clears the counts.
INLINE void narrow(local workspace *w, search *s, uint gap) {
    enum { OWN = BINS / GROUP };
    barrier(CLK_LOCAL_MEM_FENCE);
    local uint *counts = w->counts + MEMBER * OWN;
    uint own = 0;
    for (int bin = 0; bin < OWN; bin++) own += counts[bin];
    int total;
    const uint before = team_scan(MEMBER, own, w->sums, &total);
    UNROLL for (int end = 0; end < 2; end++) {
        uint left = s->rank + end * gap - before;
        if (left >= own) continue;
        int bin = 0;
#if !GPU
        for (uint run; left >= (run = ACROSS(sum, CONVERT(KEY, vload16(0, counts + bin)))); bin += 16) left -= run;
#endif
        while (left >= counts[bin]) left -= counts[bin++];
        w->bins[end] = MEMBER * OWN + bin;
        if (end == 0) w->passed = s->rank - left;
    }
    for (int bin = 0; bin < OWN; bin++) counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int shift = shift_of(*s);
    const KEY from = (KEY)w->bins[0] << shift, last = (KEY)w->bins[1] << shift;
    s->span = min(s->span, last + (((KEY)1 << shift) - 1)) - from;
    s->border = s->low + last, s->low += from, s->rank -= w->passed;
    s->stage = shift == 0 ? FOUND : from == last ? COUNTING : PARTED;
}

// Teams share their barriers, so all go on while one must. `votes` and `ballot` begin at 0, and another barrier must
// come between two calls.
INLINE bool any_team(local int *votes, int *ballot, bool vote) {
    ++*ballot;
    if (vote && MEMBER == 0) atomic_max(votes, *ballot);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *votes == *ballot;
}

INLINE distances widest(distances a, distances b) {
    const distances both = {min(a.least, b.least), max(a.greatest, b.greatest)};
    return both;
}

INLINE distances distances_of(const keys *held, int count, KEY border) {
    keys least = LAST_KEY, greatest = 0;
    EACH_HELD(k, count) least = min(least, held[k] - border), greatest = max(greatest, held[k] - border);
    const distances d = {ACROSS(min, least), ACROSS(max, greatest)};
    return d;
}

// The first work-item gets the distances of them all.
INLINE distances of_team(local workspace *w, distances d) {
    const int item = MEMBER;
    UNROLL for (int items = GROUP; items > 1; items = (items + 15) / 16) {
        const int left = (items + 15) / 16;
        if (item < items) w->of_item[item] = d;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < left) UNROLL for (int other = left; other < items; other += left) d = widest(d, w->of_item[item + other]);
    }
    return d;
}

INLINE real result_of(search s, distances d, uint has_nan, real weight) {
    const KEY lower = s.stage == FOUND ? s.low : s.border + d.greatest, upper = s.stage == FOUND ? s.low + s.span : s.border + d.least;
    return FIRST_LANE(percentile((keys)lower, (keys)upper, (keys)(KEY)has_nan, weight));
}
