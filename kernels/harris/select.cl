// From the tiles' lists to the rows of the result. A histogram of each plane's scores, of BINS bins,
// tells which of its corners may be among the best; only those become keys and are sorted.
// Work-groups have GROUP work-items.
#include "group_scan.h"
#include "tiles.h"

// A key is the plane, the inverted bits of the score, high word first, and the position.
#define KEY_WORDS (2 + (int)sizeof(real) / 4)

// The leading bits of a float that is not negative rise with it.
INLINE int bin_of(real score) { return as_uint((float)score) / (0x80000000u / BINS); }

// Each plane has `parts` work-groups, which share out its tiles. Several add to a cleared histogram.
kernel void count_scores(global const real *scores, global const int *counts, tiling t, int parts,
                         global int *histograms) {
    local int bins[BINS];
    int item = get_local_id(0), plane = get_group_id(0) / parts;
    for (int bin = item; bin < BINS; bin += GROUP) bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int tile = plane * t.per_plane + get_group_id(0) % parts; tile < (plane + 1) * t.per_plane; tile += parts)
        for (int i = item, count = counts[tile]; i < count; i += GROUP)
            claim_slot(&bins[bin_of(scores[segment_of(t, tile) + i])]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = item; bin < BINS; bin += GROUP) {
        if (parts == 1) histograms[plane * BINS + bin] = bins[bin];
        else if (bins[bin]) atomic_add(&histograms[plane * BINS + bin], bins[bin]);
    }
}

// A work-group finds the lowest bin that holds any of a plane's best.
kernel void find_cuts(global const int *histograms, int best, global int *cuts) {
    local int sums[2 * GROUP];
    global const int *bins = histograms + get_group_id(0) * BINS;
    int top = BINS - 1 - get_local_id(0) * (BINS / GROUP), sum = 0, total;
    for (int i = 0; i < BINS / GROUP; i++) sum += bins[top - i];
    int higher = group_scan(sum, sums, &total), wanted = min(best, total);
    if (total == 0 && get_local_id(0) == 0) cuts[get_group_id(0)] = 0;
    if (higher >= wanted || higher + sum < wanted) return;
    while ((higher += bins[top]) < wanted) top--;
    cuts[get_group_id(0)] = top;
}

// A work-group counts the corners of a tile that reach the cut.
kernel void count_contenders(global const real *scores, global const int *counts, tiling t,
                             global const int *cuts, global int *contenders) {
    local int sums[2 * GROUP];
    int tile = get_group_id(0), cut = cuts[tile / t.per_plane], sum = 0, total;
    for (int i = get_local_id(0), count = counts[tile]; i < count; i += GROUP)
        sum += bin_of(scores[segment_of(t, tile) + i]) >= cut;
    group_scan(sum, sums, &total);
    if (get_local_id(0) == 0) contenders[tile] = total;
}

// A work-group writes the keys of those corners, in any order. Without cuts all of them contend.
kernel void write_keys(global const real *scores, global const int *positions, global const int *counts,
                       tiling t, global const int *cuts, global const int *contenders,
                       global const int *offsets, global uint *keys) {
    local int next;
    int tile = get_group_id(0), plane = tile / t.per_plane, cut = cuts ? cuts[plane] : 0;
    if (get_local_id(0) == 0) next = offsets[tile];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0), count = contenders[tile] ? counts[tile] : 0; i < count; i += GROUP) {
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

// A work-item takes one of count places in the order, and writes its row if the plane has room for it.
// A plane's keys begin at key_bounds[plane], and its rows at row_bounds[plane]. One plane needs neither.
kernel void write_rows(global const uint *keys, global const int *order, int count, global const int *key_bounds,
                       global const int *row_bounds, int width, int columns, global real *rows) {
    long place = get_global_id(0);
    if (place >= count) return;
    global const uint *key = keys + (long)order[place] * KEY_WORDS;
    uint plane = key[0], position = key[KEY_WORDS - 1];
    if (key_bounds && (place += row_bounds[plane] - key_bounds[plane]) >= row_bounds[plane + 1]) return;
#if DOUBLE
    real score = as_double(~vload2(0, key + 1).yx);
#else
    real score = as_float(~key[1]);
#endif
    real4 row = (real4)(position % width, position / width, score, plane);
    if (columns == 4) ((global real4 *)rows)[place] = row;
    else vstore3(row.xyz, place, rows);
}
