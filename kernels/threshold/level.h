// The BINS bins of a histogram, and the level that Otsu's or Li's method finds in it. A SMALL plane has
// its histogram in local memory, and totals that fit in 32 bits.

#include "portable_math.h"

// Work-items share the bins by chunks.
#define CHUNKS (!GPU ? BINS / 256 : SMALL ? 32 : 64)
#define LENGTH (BINS / CHUNKS)

#if SMALL
#define COUNTS local const uint
typedef int total;
#else
#define COUNTS global const uint
typedef ulong total;
#endif
// Where a bin's count lies. The gaps keep the chunks in different banks.
#define SLOT(bin) (GPU && SMALL ? (bin) + (uint)(bin) / LENGTH : (bin))

// A scale is (a power of two that keeps differences finite and normal, the least value times that,
// bins for each unit, the position of the least value). A value's bin is its position, rounded down.
#define POSITION(value, scale) (((value) * scale.x - scale.y) * scale.z + scale.w)

// The 256 bins of floats have the extremes at their outer edges. Otherwise the least value is at the
// middle of the first bin, and integers have a bin each if there are enough.
INLINE real4 scale_for(real least, real greatest) {
    const real spread = greatest - least, factor = spread > 0x1p100f ? 0.5f : spread > 0 && spread < 0x1p-60f ? 0x1p60f : 1;
    const real scaled = greatest * factor - least * factor;
    const bool centred = INTEGERS || BINS > 256;
    const real density = scaled > 0 ? (real)(BINS - centred) / scaled : 1;
    return (real4)(factor, least * factor, INTEGERS && density > 1 ? 1 : density, centred ? 0.5f : 0);
}

// The count of some values, and the sum of their bins.
typedef struct { total count, sum; } Totals;

INLINE Totals with_bin(Totals t, uint count, int bin) { return (Totals){t.count + count, t.sum + (total)count * bin}; }
INLINE Totals without(Totals all, Totals some) { return (Totals){all.count - some.count, all.sum - some.sum}; }
INLINE real mean_above(Totals t, int bin) { return (real)(t.sum - t.count * bin) / (real)t.count; }

// Li and Tam's iteration, in bins above the first that is filled. Both means rise with the level, so
// it moves one way, and ends within as many steps as there are bins.
INLINE real li_level(COUNTS *counts, local const Totals *before, int2 filled, real tolerance) {
    const Totals all = before[CHUNKS];
    real level = mean_above(all, filled.x);
    for (int step = filled.x; step < filled.y; step++) {
        const int last = min(filled.x + (int)level, filled.y - 1);
        Totals dark = before[last / LENGTH];
        for (int bin = last / LENGTH * LENGTH; bin <= last; bin++) dark = with_bin(dark, counts[SLOT(bin)], bin);
        const real low = mean_above(dark, filled.x), high = mean_above(without(all, dark), filled.x), old = level;
        if (low == 0) break;
        level = (high - low) / pm_log(high / low);
        if (fabs(level - old) <= tolerance) break;
    }
    return filled.x + level;
}

// The variance between the two classes. It is NaN if one is empty.
INLINE real variance_of(Totals dark, Totals all) {
    const Totals bright = without(all, dark);
    const real gap = mean_above(bright, 0) - mean_above(dark, 0);
    return (real)(dark.count * bright.count) * (gap * gap);
}

typedef struct { real variance; int bin; } Split;

// Otsu's split among a chunk's filled bins is the first with the greatest variance. An empty bin would repeat the one before it.
INLINE Split best_split(COUNTS *counts, int2 filled, Totals dark, Totals all) {
    Split best = {0, 0};
#if GPU
    for (int bin = filled.x; bin <= filled.y; bin++) {
        while (LENGTH > 8 && counts[SLOT(bin)] == 0) bin++;
        const real variance = variance_of(dark = with_bin(dark, counts[SLOT(bin)], bin), all);
        if (variance > best.variance) best = (Split){variance, bin};
    }
#else
    // The filled bins are listed first, so that the divisions vectorise.
    total dark_counts[LENGTH], dark_sums[LENGTH];
    real variances[LENGTH];
    int bins[LENGTH];
    long listed = 0;
    _Pragma("unroll 4") for (int bin = filled.x; bin <= filled.y; bin++) {
        dark = with_bin(dark, counts[bin], bin);
        dark_counts[listed] = dark.count, dark_sums[listed] = dark.sum, bins[listed] = bin;
        listed += counts[bin] > 0;
    }
    for (long i = 0; i < listed; i++) variances[i] = variance_of((Totals){dark_counts[i], dark_sums[i]}, all);
    for (long i = 0; i < listed; i++)
        if (variances[i] > best.variance) best = (Split){variances[i], bins[i]};
#endif
    return best;
}

// What a work-group knows of each chunk.
typedef struct {
    Totals before[CHUNKS + 1];
    int2 filled[CHUNKS];
    Split splits[CHUNKS];
} Chunks;

// Every work-item must call it, and only the first gets the level.
INLINE real level_of(COUNTS *counts, real4 scale, bool li, local Chunks *chunks) {
    const int item = get_local_id(0);
    for (int chunk = item; chunk < CHUNKS; chunk += GROUP) {
        Totals totals = {0, 0};
        int first = BINS, last = -1;
        for (int k = 0; k < LENGTH; k++) {
            const int bin = chunk * LENGTH + k;
            const uint count = counts[SLOT(chunk * LENGTH) + k];
            totals = with_bin(totals, count, bin);
            first = min(first, count > 0 ? bin : BINS), last = max(last, count > 0 ? bin : -1);
        }
        chunks->before[chunk + 1] = totals, chunks->filled[chunk] = (int2)(first, last);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
        Totals totals = {0, 0};
        chunks->before[0] = totals;
        for (int chunk = 1; chunk <= CHUNKS; chunk++) {
            totals.count += chunks->before[chunk].count, totals.sum += chunks->before[chunk].sum;
            chunks->before[chunk] = totals;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int chunk = item; chunk < CHUNKS && !li; chunk += GROUP)
        chunks->splits[chunk] = best_split(counts, chunks->filled[chunk], chunks->before[chunk], chunks->before[CHUNKS]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item > 0) return 0;
    int2 ends = (int2)(BINS, -1);
    Split best = {0, 0};
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        ends = (int2)(min(ends.x, chunks->filled[chunk].x), max(ends.y, chunks->filled[chunk].y));
        if (!li && chunks->splits[chunk].variance > best.variance) best = chunks->splits[chunk];
    }
    real above_least;
    if (ends.x > ends.y) above_least = NAN;
    else if (ends.x == ends.y) above_least = ends.x;
    else if (li) above_least = li_level(counts, chunks->before, ends, INTEGERS ? scale.z / 2 : 0) / scale.z;
    else above_least = INTEGERS ? floor((best.bin + 0.5f) / scale.z) : (best.bin + 0.5f) / scale.z;
    return (scale.y + above_least) / scale.x;
}
