// Prefix sums across a team of GROUP work-items.

// The sum of the values of the work-items before this one; *total is that of them all.
// Every work-item must call it. `sums` is scratch space for 2·GROUP integers, free again on return.
INLINE int team_scan(int item, int value, local int *sums, int *total) {
    int sum = value, side = 0;
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int step = 1; step < GROUP; step *= 4) {
        UNROLL for (int back = step; back < 4 * step; back += step)
            if (item >= back) sum += sums[side + item - back];
        side = GROUP - side;
        sums[side + item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *total = sums[side + GROUP - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum - value;
}

// The same, where the team is the whole of a one-dimensional work-group.
INLINE int group_scan(int value, local int *sums, int *total) { return team_scan(get_local_id(0), value, sums, total); }
