// A merge sort for GPUs. In sort_runs a work-group of GROUP sorts a run of RUN rows in local memory.
// In merge_runs, which joins WAYS runs at a time, a work-item finds the place of one entry.
#include "sort_key.h"

// A bitonic network whose comparators all point one way, so that a short run needs no padding.
kernel void sort_runs(global const uint *rows, int words, int count, global entry *spare,
                      global entry *sorted, global int *order) {
    local entry run[RUN];
    table t = {rows, words};
    int item = get_local_id(0), start = get_group_id(0) * RUN, length = min(RUN, count - start);
    for (int i = item; i < length; i += GROUP) run[i] = entry_of(t, start + i);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int size = 2; size <= RUN; size *= 2) {
        for (int gap = size / 2; gap > 0; gap /= 2) {
            for (int pair = item; pair < RUN / 2; pair += GROUP) {
                int low = 2 * pair - (pair & (gap - 1));
                int high = low ^ (2 * gap == size ? size - 1 : gap);
                if (high >= length) continue;
                entry a = run[low], b = run[high];
                if (precedes(t, b, a)) run[low] = b, run[high] = a;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    for (int i = item; i < length; i += GROUP) store_entry(run[i], start + i, sorted, order);
}

// The searches of all the runs advance in step, so that their loads overlap.
kernel void merge_runs(global const uint *rows, int words, int count, int run,
                       global const entry *runs, global entry *sorted, global int *order) {
    if (get_global_id(0) >= count) return;
    table t = {rows, words};
    entry mine = runs[get_global_id(0)];
    long start = get_global_id(0) & -((long)run * WAYS);
    int before[WAYS] = {0};
    for (int step = run; step > 0; step /= 2) {
        entry probes[WAYS];
#pragma unroll
        for (int way = 0; way < WAYS; way++) {
            long i = start + (long)way * run + before[way] + step - 1;
            probes[way] = before[way] < run && i < count ? runs[i] : mine;
        }
#pragma unroll
        for (int way = 0; way < WAYS; way++)
            if (probes[way].w != mine.w && precedes(t, probes[way], mine)) before[way] += step;
    }
#pragma unroll
    for (int way = 0; way < WAYS; way++) start += before[way];
    store_entry(mine, start, sorted, order);
}
