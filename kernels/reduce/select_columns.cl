// A percentile of each long column of floats, mostly in one pass over it (J. I. Munro and M. S. Paterson, "Selection and
// sorting with limited storage", Theoretical Computer Science 12(3), 1980).
//
// The input is blocks × count × width, and the teams of a work-group take neighbouring columns. A team reads its column in at
// least four batches of CHUNK, each a sample from all along it. It counts the values below a bracket and lists those inside, and
// narrows the bracket from time to time so that the list has room. At the end it searches the list. If a bracket has missed, or
// ties have overfilled a list, the work-group searches the columns themselves. So no bracket can show.

#include "search.h"

// A bracket is narrowed by counting its list in this many bins of equal width.
#define STEPS 32

typedef struct {
    // A list is held in registers while it is searched.
    union {
        float lists[CHUNK][TEAMS];
        workspace of_team[TEAMS];
    };
    // A NaN counts as inside a bracket, and an infinity never does. So infinities can fill a batch.
    float low[TEAMS], high[TEAMS];
    uint below[TEAMS], inside[TEAMS];
    // Extremes of keys: those of the first batch, which bound the bins, and later those of search_column.
    uint least[TEAMS], greatest[TEAMS];
    // Each word has the counts of two teams.
    uint counts[STEPS][TEAMS / 2];
    int votes;
} shared;

// A member has HELD runs of `batches` rows, and reads one row of each in turn.
typedef struct {
    global const float *values;
    long width;
    int count, batches;
} column;

// Gives the next turn, for which it asks the cache, so that memory works while the work-group computes.
INLINE int read_batch(float *values, column c, int turn, bool is_last) {
    const int first = MEMBER * c.batches + turn, apart = GROUP * c.batches, next = turn + 1 < c.batches ? turn + 1 : 0;
    global const float *from = c.values + first * c.width;
    UNROLL for (int k = 0; k < HELD; k++, from += apart * c.width) values[k] = k < HELD * 3 / 4 || k * apart < c.count - first ? *from : INFINITY;
#ifdef __NV_CL_C_VERSION
    const int row = TEAM * apart + MEMBER * c.batches + next; // the teams divide the rows between them
    if (!is_last && row < c.count) __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(c.values + row * c.width));
#endif
    return next;
}

// Adds the values inside the bracket to the list, if it has room, and counts those below.
INLINE void sift(local shared *all, const float *values) {
    // Masks of bits are summed in the fractions of floats, which a GPU adds faster than integers.
    const float low = all->low[TEAM], high = all->high[TEAM];
    float below = 0x1p23f, above = 0x1p23f;
    UNROLL for (int k = 0; k < HELD; k++) {
        below = fma(values[k] < low ? 1.0f : 0.0f, (float)(1 << k), below);
        above = fma(values[k] > high ? 1.0f : 0.0f, (float)(1 << k), above);
    }
    const uint held = (1 << HELD) - 1, inside = ~(as_uint(below) | as_uint(above)) & held;
    atomic_add(&all->below[TEAM], popcount(as_uint(below) & held));
    const uint at = atomic_add(&all->inside[TEAM], popcount(inside)), listed = at + popcount(inside) <= CHUNK ? inside : 0;
    local float *to = all->lists[min(at, CHUNK - 1u)] + TEAM;
    UNROLL for (int k = 0; k < HELD; k++)
        if (listed >> k & 1) *to = values[k], to += TEAMS;
}

// An overfilled list gives no values.
INLINE void hold_list(local const shared *all, float *values) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const int own = all->inside[TEAM] <= CHUNK ? (int)all->inside[TEAM] - (int)MEMBER : 0;
    UNROLL for (int k = 0; k < HELD; k++) values[k] = k * GROUP < own ? all->lists[k * GROUP + MEMBER][TEAM] : INFINITY;
}

INLINE void clear_extremes(local shared *all) {
    if (MEMBER == 0) all->least[TEAM] = UINT_MAX, all->greatest[TEAM] = 0;
}

INLINE void note_finite_extremes(local shared *all, const float *values) {
    float least = FLT_MAX, greatest = -FLT_MAX;
    UNROLL for (int k = 0; k < HELD; k++) {
        const float finite = fma(values[k], 0, values[k]); // or NaN
        least = fmin(least, finite), greatest = fmax(greatest, finite);
    }
    atomic_min(&all->least[TEAM], key_of(least)), atomic_max(&all->greatest[TEAM], key_of(greatest));
}

INLINE void clear_counts(local shared *all) {
    if (TEAM % 2 == 0) EACH(bin, STEPS) all->counts[bin][TEAM / 2] = 0;
}

// Narrows the bracket to the bins of two ranks, and leaves the list in `values`, to be sifted anew. The outer bins have no
// end. It tells whether the bins were too coarse for some team.
INLINE bool narrow_bracket(local shared *all, float *values, int2 ranks, int *ballot) {
    hold_list(all, values);
    const float low = all->low[TEAM], high = all->high[TEAM], from = fmax(value_of(all->least[TEAM]), low);
    const float length = fmin(value_of(all->greatest[TEAM]), high) - from, step = length * (1.0f / (STEPS - 1)), scale = 1 / length;
    const int shift = TEAM % 2 * 16;
    UNROLL for (int k = 0; k < HELD; k++) {
        const int bin = as_int(fma(clamp((values[k] - from) * scale, 0.0f, 1.0f), STEPS - 1, 0x1p23f)) - as_int(0x1p23f);
        atomic_add(&all->counts[bin][TEAM / 2], 1 << shift);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int first = 0, last = 0;
    if (MEMBER == 0) {
        int passed = all->below[TEAM];
        UNROLL for (int bin = 0; bin < STEPS; bin++) {
            passed += all->counts[bin][TEAM / 2] >> shift & 0xffff;
            first += passed <= ranks.x, last += passed <= ranks.y;
        }
        if (all->inside[TEAM] <= CHUNK) {
            const float new_low = first > 0 ? fmin(fmax(low, from + (first - 0.5f) * step), high) : low;
            if (last < STEPS - 1) all->high[TEAM] = fmax(fmin(high, from + (last + 0.5f) * step), new_low);
            all->low[TEAM] = new_low, all->inside[TEAM] = 0;
        }
    }
    const bool is_coarse = any_team(&all->votes, ballot, last - first < STEPS / 4);
    clear_counts(all);
    return is_coarse;
}

// Searches the keys of a list.
INLINE distances search_list(local shared *all, const float *values, search *s, uint gap, int *ballot) {
    local workspace *w = all->of_team + TEAM;
    keys held[HELD], nans = 0;
    UNROLL for (int k = 0; k < HELD; k++) held[k] = key_of(values[k]), nans |= nans_in(values[k]);
    if (nans) atomic_or(&w->has_nan, 1);
    do {
        count_held(w, held, CHUNK, *s);
        narrow(w, s, gap);
    } while (any_team(&all->votes, ballot, s->stage == COUNTING));
    return distances_of(held, CHUNK, s->border);
}

// Searches a column by reading it for each step. A step that finds just one key in its interval is the last.
INLINE distances search_column(local shared *all, column c, search *s, uint gap, int *ballot) {
    local workspace *w = all->of_team + TEAM;
    distances d;
    bool counts;
    do {
        clear_extremes(all);
        barrier(CLK_LOCAL_MEM_FENCE);
        counts = s->stage == COUNTING;
        const uint up_from = counts ? s->low : s->border, down_from = counts ? s->low + s->span + 1 : s->border, shift = shift_of(*s);
        uint nans = 0;
        d.least = LAST_KEY, d.greatest = 0;
        NO_UNROLL for (int turn = 0; turn < c.batches; turn++) {
            float values[HELD];
            read_batch(values, c, turn, turn + 1 == c.batches);
            UNROLL for (int k = 0; k < HELD; k++) {
                const distances own = {key_of(values[k]) - up_from, key_of(values[k]) - down_from};
                d = widest(d, own), nans |= nans_in(values[k]);
                if (counts & (own.least <= s->span)) atomic_inc(&w->counts[own.least >> shift]);
            }
        }
        if (nans) atomic_or(&w->has_nan, 1);
        atomic_min(&all->least[TEAM], d.least), atomic_max(&all->greatest[TEAM], d.greatest);
        search next = *s;
        narrow(w, &next, gap);
        const uint lowest = up_from + all->least[TEAM], highest = down_from + all->greatest[TEAM];
        if (lowest == highest) next.low = lowest, next.span = 0, next.stage = FOUND;
        if (counts) *s = next;
    } while (any_team(&all->votes, ballot, counts && s->stage != FOUND && !w->has_nan));
    return d;
}

// Before batch i, the bracket narrows to the ranks windows[i] among the values so far, unless those are equal.
// The work-group has GROUP × TEAMS items. Told so, NVIDIA's compiler takes too many registers for two to run side by side.
kernel void select_columns(global const float *restrict in, global float *restrict out, long lines, int count, long width, uint rank, uint gap,
                           float weight, constant int2 *restrict windows, int batches) {
    local shared all;
    const long own = get_group_id(0) * TEAMS + TEAM, line = min(own, lines - 1);
    const column c = {in + line / width * width * (count - 1) + line, width, count, batches};
    clear_counts(&all), clear_extremes(&all);
    if (MEMBER == 0) all.low[TEAM] = -FLT_MAX, all.high[TEAM] = FLT_MAX, all.below[TEAM] = all.inside[TEAM] = 0;
    if (get_local_id(0) == 0) all.votes = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // The members begin at different turns, so that no short period in a column biases a batch.
    int turn = (MEMBER + get_group_id(0)) % batches, ballot = 0;
    float values[HELD];
    NO_UNROLL for (int batch = 0, tries = 0; batch < batches;) {
        if (tries > 0) {
            tries = narrow_bracket(&all, values, windows[batch], &ballot) ? tries - 1 : 0;
        } else {
            turn = read_batch(values, c, turn, ++batch == batches);
            if (batch == 1) note_finite_extremes(&all, values);
            if (batch < batches && windows[batch].x != windows[batch].y) tries = 4;
        }
        sift(&all, values);
    }

    hold_list(&all, values);
    const uint below = all.below[TEAM], inside = all.inside[TEAM];
    const bool is_bracketed = below <= rank && rank + gap - below < inside;
    search s = EVERY_KEY(rank);
    // A bracket that ends at one zero has the other too.
    if (is_bracketed) s.low = key_of(-(0 - all.low[TEAM])), s.span = key_of(all.high[TEAM] + 0) - s.low, s.rank -= below;
    const bool is_listed = !any_team(&all.votes, &ballot, !is_bracketed || inside > CHUNK);
    local workspace *w = all.of_team + TEAM;
    prepare(w);
    const distances d = of_team(w, is_listed ? search_list(&all, values, &s, gap, &ballot) : search_column(&all, c, &s, gap, &ballot));
    if (MEMBER == 0 && own < lines) out[line] = result_of(s, d, w->has_nan, weight);
}
