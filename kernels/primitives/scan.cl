// Exclusive prefix sums of int32, or with COMPACT the ordered indices of the non-zero elements.
// Work-group g owns the elements [g·chunk, (g+1)·chunk) and walks them in tiles, ITEMS adjacent
// elements a work-item. GROUP is the size of a work-group: 1 on a CPU.
#include "group_scan.h"

#define ITEMS 8

INLINE int weight(global const int *in, long i, long end) {
    int value = i < end ? in[i] : 0;
    return COMPACT ? value != 0 : value;
}

kernel void sum_chunks(global const int *in, global int *chunk_sums, int count, int chunk) {
    local int sums[2 * GROUP];
    long start = (long)get_group_id(0) * chunk, end = min(start + chunk, (long)count);
    int sum = 0, total;
    for (long i = start + get_local_id(0); i < end; i += GROUP) sum += weight(in, i, end);
    group_scan(sum, sums, &total);
    if (get_local_id(0) == 0) chunk_sums[get_group_id(0)] = total;
}

kernel void scan_chunks(global const int *in, global const int *chunk_sums, global int *out,
                        global int *total, int count, int chunk) {
    local int sums[2 * GROUP];
    int item = get_local_id(0), group = get_group_id(0), earlier = 0, carry;
    for (int g = item; g < group; g += GROUP) earlier += chunk_sums[g];
    group_scan(earlier, sums, &carry);

    long start = (long)group * chunk, end = min(start + chunk, (long)count);
    for (long tile = start; tile < start + chunk; tile += GROUP * ITEMS) {
        long first = tile + item * ITEMS;
        int weights[ITEMS], sum = 0, tile_sum;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) sum += weights[i] = weight(in, first + i, end);
        int before = carry + group_scan(sum, sums, &tile_sum);
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            if (COMPACT && weights[i]) out[before] = first + i;
            if (!COMPACT && first + i < end) out[first + i] = before;
            before += weights[i];
        }
        carry += tile_sum;
    }
    if (item == 0 && group == get_num_groups(0) - 1) *total = carry;
}
