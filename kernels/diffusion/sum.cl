// One pass of the sum of each plane's `count` values, which leaves `sums` values a plane. The order
// of the additions depends on the count alone.
//
// A work-item adds up to SHARE values, `weave` apart, so that neighbours read the same cache lines.
// There are no tunables.

kernel void sum(global const real *restrict in, global real *restrict out, long items, long count, long sums, int weave) {
    long item = get_global_id(0);
    if (item >= items) return;
    long plane = item / sums, i = item - plane * sums, first = i / weave * weave * SHARE + i % weave;
    in += plane * count + first;
    int left = min(count - first, (long)weave * SHARE);
    real total = 0;
    for (int k = 0; k < left; k += 32 * weave) {
#pragma unroll
        for (int j = 0; j < 32; j++) total += k + j * weave < left ? in[k + j * weave] : 0;
    }
    out[item] = total;
}
