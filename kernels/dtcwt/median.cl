// Estimates the noise variance of each plane from the exact median of its squared magnitudes.
// These are not negative, so their bits, of the unsigned type KEY, sort as they do, and the median
// is found a byte at a time from the top: count_digits, then choose_digit.
//
// squared_magnitudes has a work-item for each key, count_digits a group of GROUP items for each
// part of each plane, and choose_digit an item for each plane. Tunables: the length of a part.

#define DIGITS 256
#define TOP_SHIFT (8 * (int)sizeof(KEY) - 8)

// Takes USED subbands of the SUBBANDS of each block, from FIRST on and APART from one another.
kernel void squared_magnitudes(global const real2 *restrict high, global real *restrict keys, int count) {
    size_t i = get_global_id(0);
    if (i >= count) return;
    real2 z = high[i / USED * SUBBANDS + FIRST + i % USED * APART];
    real square = fma(z.x, z.x, z.y * z.y);
    keys[i] = CANONICAL(square);
}

// Counts the digit at shift of the keys that share their higher digits with the median.
kernel void count_digits(global const KEY *restrict keys, global const KEY *restrict medians, global uint *restrict histograms,
                         int first_plane, int plane_keys, int parts, int part_keys, int shift) {
    local uint counts[DIGITS];
    int item = get_local_id(0), slot = get_group_id(0) / parts, plane = first_plane + slot;
    for (int digit = item; digit < DIGITS; digit += GROUP) counts[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    keys += (size_t)plane * plane_keys;
    KEY prefix = shift == TOP_SHIFT ? 0 : medians[plane] >> shift;
    int begin = get_group_id(0) % parts * part_keys, end = begin + min(part_keys, plane_keys - begin);
#pragma unroll 8
    for (int i = begin + item; i < end; i += GROUP) {
        KEY digit = (keys[i] >> shift) - prefix;
        if (digit >= DIGITS) continue;
        if (GROUP == 1) counts[digit]++;
        else atomic_inc(counts + digit);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int digit = item; digit < DIGITS; digit += GROUP)
        if (counts[digit]) atomic_add(histograms + slot * DIGITS + digit, counts[digit]);
}

// Appends the digit that holds the median, and clears the histogram. ranks says how many of the
// keys still in question lie below the median. After the last digit it writes the variance.
kernel void choose_digit(global uint4 *restrict histograms, global KEY *restrict medians, global uint *restrict ranks,
                         global real *restrict variances, real to_variance, int first_plane, int planes, int plane_keys, int shift) {
    int slot = get_global_id(0), plane = first_plane + slot;
    if (slot >= planes) return;
    uint rank = shift == TOP_SHIFT ? (plane_keys - 1) / 2 : ranks[plane], total = 0, below = 0, digit = 0;
    global uint4 *histogram = histograms + slot * (DIGITS / 4);
#pragma unroll 16
    for (int i = 0; i < DIGITS / 4; i++) {
        uint4 four = histogram[i];
        uint counts[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int j = 0; j < 4; j++) {
            total += counts[j];
            if (total <= rank) below = total, digit++;
        }
    }
    for (int i = 0; i < DIGITS / 4; i++) histogram[i] = 0;
    KEY median = (shift == TOP_SHIFT ? 0 : medians[plane]) | (KEY)digit << shift;
    medians[plane] = median, ranks[plane] = rank - below;
    if (shift == 0) variances[plane] = CONCAT(as_, REAL)(median) * to_variance;
}
