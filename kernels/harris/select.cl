// Turns the tiles' lists into the rows of the result. A histogram of each plane's scores, of BINS bins,
// tells which of its corners may be among the strongest. Only these candidates get sort keys.
// Work-groups have GROUP work-items.
#include "group_scan.h"
#include "tiles.h"

// A key is the plane, the inverted bits of the score, high word first, and the position.
#define KEY_WORDS (2 + (int)sizeof(real) / 4)

// Non-negative floats order as their bits do, so the leading bits serve as the bin.
INLINE int bin_of(real score) { return as_uint((float)score) / (0x80000000u / BINS); }

// Loads LOADS scores from i on, `apart` apart. Without conditions, the loads overlap.
#define LOADS (GROUP > 1 ? 8 : 1)
INLINE void load_scores(real loaded[LOADS], global const real *scores, int i, int apart, int count) {
    UNROLL for (int k = 0; k < LOADS; k++) loaded[k] = scores[min(i + k * apart, count - 1)];
}

// Each plane has `parts` work-groups, whose teams of TEAM work-items share out its tiles. With more than one
// part, the histogram must start at zero.
kernel void count_scores(global const real *scores, global const int *counts, tiling t, int parts,
                         global int *histograms) {
    local int bins[BINS];
    int item = get_local_id(0), plane = get_group_id(0) / parts;
    for (int bin = item; bin < BINS; bin += GROUP) bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int team = get_group_id(0) % parts * (GROUP / TEAM) + item / TEAM;
    for (int tile = plane * t.per_plane + team; tile < (plane + 1) * t.per_plane; tile += parts * (GROUP / TEAM))
        for (int i = item % TEAM, count = counts[tile]; i < count; i += TEAM * LOADS) {
            real loaded[LOADS];
            load_scores(loaded, scores + segment_of(t, tile), i, TEAM, count);
            UNROLL for (int k = 0; k < LOADS; k++)
                if (i + k * TEAM < count) claim_slot(&bins[bin_of(loaded[k])]);
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = item; bin < BINS; bin += GROUP) {
        if (parts == 1) histograms[plane * BINS + bin] = bins[bin];
        else if (bins[bin]) atomic_add(&histograms[plane * BINS + bin], bins[bin]);
    }
}

// A work-group finds the lowest bin that holds any of a plane's `max_corners` strongest, and counts
// the corners in that bin and above. It leaves the histogram at zero. For a single plane it also does
// the work of bound_planes, which saves a launch.
kernel void find_cuts(global int *histograms, int max_corners, global int *cuts, global int *candidates,
                      global int *key_bounds, global int *row_bounds, global int *summary) {
    local int sums[2 * GROUP];
    int plane = get_group_id(0), top = BINS - 1 - get_local_id(0) * (BINS / GROUP), sum = 0, total;
    global int *bins = histograms + (long)plane * BINS;
    int own[BINS / GROUP];
    for (int i = 0; i < BINS / GROUP; i++) sum += own[i] = bins[top - i];
    for (int i = 0; i < BINS / GROUP; i++)
        if (own[i]) bins[top - i] = 0;
    int higher = group_scan(sum, sums, &total), wanted = min(max_corners, total);
    if (total == 0 ? get_local_id(0) > 0 : higher >= wanted || higher + sum < wanted) return;
    for (int i = 0; i < BINS / GROUP; i++)
        if (higher < wanted && (higher += own[i]) < wanted) top--;
    cuts[plane] = top;
    candidates[plane] = higher;
    if (get_num_groups(0) > 1) return;
    vstore2((int2)(0, higher), 0, key_bounds);
    vstore2((int2)(0, wanted), 0, row_bounds);
    vstore3((int3)(higher, wanted, higher), 0, summary);
}

// Without a histogram every corner is a candidate. A work-group counts those of a plane.
kernel void count_corners(global const int *counts, tiling t, global int *candidates) {
    local int sums[2 * GROUP];
    int plane = get_group_id(0), sum = 0, total;
    for (int tile = get_local_id(0); tile < t.per_plane; tile += GROUP) sum += counts[plane * t.per_plane + tile];
    group_scan(sum, sums, &total);
    if (get_local_id(0) == 0) candidates[plane] = total;
}

// One work-group works out where each plane's keys and rows begin, and where the last ones end.
// The summary is the number of keys, that of rows, and the most keys that a plane has.
kernel void bound_planes(global const int *restrict candidates, int planes, int max_rows, global int *restrict key_bounds,
                         global int *restrict row_bounds, global int *restrict summary) {
    local int sums[2 * GROUP], longest;
    int share = (planes - 1) / GROUP + 1, first = get_local_id(0) * share, end = min(first + share, planes);
    int keys = 0, rows = 0, most = 0, all_keys, all_rows;
    if (first == 0) longest = 0;
    for (int plane = first; plane < end; plane++) {
        keys += candidates[plane];
        rows += min(candidates[plane], max_rows);
        most = max(most, candidates[plane]);
    }
    keys = group_scan(keys, sums, &all_keys);
    atomic_max(&longest, most);
    rows = group_scan(rows, sums, &all_rows);
    for (int plane = first; plane < end; plane++) {
        key_bounds[plane + 1] = keys += candidates[plane];
        row_bounds[plane + 1] = rows += min(candidates[plane], max_rows);
    }
    if (first > 0) return;
    key_bounds[0] = row_bounds[0] = 0;
    vstore3((int3)(all_keys, all_rows, longest), 0, summary);
}

// A work-group writes the keys of a tile's candidates, in any order among its plane's. It reserves
// their slots by subtracting their number from the plane's count of candidates. It does nothing unless there is room for all keys.
kernel void write_keys(global const real *scores, global const int *positions, global const int *counts,
                       tiling t, global const int *cuts, global int *candidates,
                       global const int *key_bounds, global const int *summary, int room, global uint *keys) {
    local int found, next;
    int item = get_local_id(0), tile = get_group_id(0), plane = tile / t.per_plane;
    int cut = cuts ? cuts[plane] : 0, count = summary[0] <= room ? counts[tile] : 0;
    if (item == 0) found = cut ? 0 : count;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item; cut && i < count; i += GROUP)
        if (bin_of(scores[segment_of(t, tile) + i]) >= cut) claim_slot(&found);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0 && found) next = key_bounds[plane + 1] - atomic_sub(&candidates[plane], found);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item; found && i < count; i += GROUP) {
        real score = scores[segment_of(t, tile) + i];
        if (bin_of(score) < cut) continue;
        global uint *key = keys + (long)claim_slot(&next) * KEY_WORDS;
        key[0] = plane;
#if DOUBLE
        vstore2(~as_uint2(score).yx, 0, key + 1);
#else
        key[1] = ~as_uint(score);
#endif
        key[KEY_WORDS - 1] = positions[segment_of(t, tile) + i];
    }
}

// Where the rows go. They have 3 columns, or 4 with the plane.
#define RESULT int width, int columns, global real *rows

INLINE void store_row(long index, uint position, real score, uint plane, RESULT) {
    real4 row = (real4)(position % width, position / width, score, plane);
    if (columns == 4) ((global real4 *)rows)[index] = row;
    else vstore3(row.xyz, index, rows);
}

// Writes the row of the key that is index-th in order, if it is among those that its plane keeps.
// A plane's keys begin at key_bounds[plane], and its rows at row_bounds[plane].
INLINE void store_key(global const uint *key, long index, global const int *key_bounds, global const int *row_bounds, RESULT) {
    uint plane = key[0];
#if DOUBLE
    real score = as_double(~vload2(0, key + 1).yx);
#else
    real score = as_float(~key[1]);
#endif
    index += row_bounds[plane] - key_bounds[plane];
    if (index < row_bounds[plane + 1]) store_row(index, key[KEY_WORDS - 1], score, plane, width, columns, rows);
}

// A work-item takes one of the count sorted keys.
kernel void write_rows(global const uint *keys, global const int *order, int count, global const int *key_bounds,
                       global const int *row_bounds, RESULT) {
    long index = get_global_id(0);
    if (index < count) store_key(keys + (long)order[index] * KEY_WORDS, index, key_bounds, row_bounds, width, columns, rows);
}

// For few keys, in place of a sort: a work-group takes a key, and counts those that come before it.
kernel void rank_keys(global const uint *restrict keys, global const int *summary, int room, global const int *key_bounds,
                      global const int *row_bounds, RESULT) {
    local int rank;
    const int count = summary[0];
    if (count > room) return;
    for (int own = get_group_id(0); own < count; own += get_num_groups(0)) {
        global const uint *key = keys + own * KEY_WORDS;
        if (get_local_id(0) == 0) rank = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        int earlier = 0;
        for (int i = get_local_id(0); i < count; i += GROUP) {
            bool precedes = false;
            UNROLL for (int w = KEY_WORDS - 1; w >= 0; w--) precedes = keys[i * KEY_WORDS + w] == key[w] ? precedes : keys[i * KEY_WORDS + w] < key[w];
            earlier += precedes;
        }
        if (earlier) atomic_add(&rank, earlier);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) store_key(key, rank, key_bounds, row_bounds, width, columns, rows);
    }
}

// The last two kernels serve planes of one small tile, which need no keys. Between them, a prefix sum
// turns the rows that each plane keeps into where they start.
kernel void count_rows(global const int *counts, int planes, int max_rows, global int *kept) {
    if (get_global_id(0) < planes) kept[get_global_id(0)] = min(counts[get_global_id(0)], max_rows);
}

// A plane has `items` work-items, which place each corner by counting those that come before it.
kernel void rank_corners(global const real *restrict scores, global const int *restrict positions, global const int *counts, tiling t,
                         int items, global const int *starts, int max_rows, RESULT) {
    const uint plane = (uint)get_global_id(0) / items;
    if (plane >= t.all) return;
    scores += segment_of(t, plane), positions += segment_of(t, plane);
    for (int own = get_global_id(0) - plane * items, count = counts[plane]; own < count; own += items) {
        int rank = 0;
        for (int i = 0; i < count; i++) rank += (scores[i] > scores[own]) | ((scores[i] == scores[own]) & (positions[i] < positions[own]));
        if (rank < max_rows) store_row(starts[plane] + rank, positions[own], scores[own], plane, width, columns, rows);
    }
}
