// Poisson noise. Attempts 2j and 2j + 1 for element i take the four words of Philox's counter
// (low i, high i, j, 1), so a draw depends on nothing but its place and its mean.
//
// A mean below 10 is drawn by inversion from the first word, and any other by Hörmann's transformed
// rejection. Lanes go on together until the last is done.
//
// Launch: a work-item for each RUN elements, which it takes LANES at a time. There are no tunables.

#include "random.h"
#include "vectors.h"

RANDOM_LANES(_wide, LANES)
PORTABLE_MATH(_lanes, REAL, LANES)
typedef LANES_OF(uint) words;
typedef LANES_OF(CONCAT(PM_INT_, REAL)) mask;

#if LANES == 1
#define ANY(condition) (condition)
#else
#define ANY(condition) any(condition)
#endif

// The method's constants are these ratios, rounded once.
#define RATIO(a, b) ((real)(a) / (real)(b))

// The middle of one of equal intervals of (0, 1).
INLINE lanes fraction(words w) {
    const int dropped = sizeof(real) == 4 ? 9 : 0;
    return (CONVERT_LANES(REAL, w >> dropped) + (real)0.5f) * (0x1p-32f * (1 << dropped));
}

INLINE lanes by_inversion(lanes mean, lanes u) {
    lanes count = 0, p = pm_exp_normal_lanes(-mean);
    // Rounding may leave some of u over, so the search also ends where the terms no longer count.
    mask going = u > p;
    for (real k = 1; ANY(going); k++) {
        u -= p;
        p = going ? p * mean * (1 / k) : p;
        count = going ? (lanes)k : count;
        going = going && u > p && p > (sizeof(real) == 4 ? 0x1p-25f : 0x1p-40f);
    }
    return count;
}

// The probability of k = mean + excess, times the root of 2πk, or of 1 for k = 0. Loader's form of it has no
// large terms that cancel.
INLINE lanes scaled_probability(lanes k, lanes mean, lanes excess) {
    const lanes v = excess / (k + mean), s = v * v, positive = k < 1 ? (lanes)1 : k, r = 1 / positive;
    lanes series = RATIO(2, 13);
    UNROLL for (int n = 11; n >= 3; n -= 2) series = fma(series, s, (lanes)RATIO(2, n));
    const lanes near = v * fma(k * s, series, excess), far = fma(k, pm_log_normal_lanes(positive / mean), -excess);
    const lanes stirling = r * fma(r * r, fma(r * r, (lanes)RATIO(1, 1260), (lanes)RATIO(-1, 360)), (lanes)RATIO(1, 12));
    const lanes exponent = (s < 0.0625f ? near : far) + (k < 1 ? (lanes)0 : stirling);
    return pm_exp_normal_lanes(exponent < 60 ? -exponent : (lanes)-60);
}

INLINE void draw_words(long first, uint j, ulong key, words w[4]) {
    const LANES_OF(ulong) i = first + CONVERT_LANES(ulong, LANE_NUMBERS);
    w[0] = CONVERT_LANES(uint, i), w[1] = CONVERT_LANES(uint, i >> 32), w[2] = j, w[3] = 1;
    philox_lanes_wide(w, low_and_high(key));
}

// Replaces the counts that are negative. The words are those of the first two attempts.
INLINE lanes by_rejection(lanes counts, lanes mean, long first, ulong key, words w[4]) {
    const lanes b = fma(sqrt(mean), (lanes)RATIO(253, 100), (lanes)RATIO(931, 1000)), a = fma(b, (lanes)RATIO(2483, 100000), (lanes)RATIO(-59, 1000));
    const lanes hat = RATIO(11239, 10000) + RATIO(11328, 10000) / (b - RATIO(34, 10)), sure = RATIO(9277, 10000) - RATIO(36224, 10000) / (b - 2);
    // Counts are found from the mean's whole part, which keeps their precision.
    const lanes whole = floor(mean), rest = mean - whole;
    NO_UNROLL for (uint attempt = 0; ANY(counts < 0); attempt++) {
        if (attempt % 2) w[0] = w[2], w[1] = w[3];
        else if (attempt > 0) draw_words(first, attempt / 2, key, w);
        const lanes u = fraction(w[0]) - (real)0.5f, v = fraction(w[1]), inverse = 1 / ((real)0.5f - fabs(u));
        const lanes step = floor(fma(fma(2 * a, inverse, b), u, rest + RATIO(43, 100))), k = whole + step;
        lanes drawn = fabs(u) <= RATIO(43, 100) && v <= sure ? k : (lanes)-1;
        if (ANY(counts < 0 && drawn < 0)) {
            const lanes root = k < 1 ? (lanes)1 : sqrt(fabs(k)) * sqrt(4 * CONCAT(PM_HALF_PI_, REAL));
            drawn = v * hat * root <= fma(a * inverse, inverse, b) * scaled_probability(k, mean, step - rest) ? k : drawn;
        }
        counts = counts < 0 ? drawn : counts;
    }
    return counts;
}

INLINE lanes noisy(lanes x, real gain, long first, ulong key) {
    const lanes mean = x / gain;
    // Beyond 2^100 the noise is far below the last digit.
    const mask small = mean < 10, large = mean >= 10 && mean < 0x1p100f;
    words w[4];
    draw_words(first, 0, key, w);
    lanes counts = 0;
    if (ANY(small)) counts = by_inversion(small && mean > 0 ? mean : (lanes)0, fraction(w[0]));
    if (ANY(large)) counts = by_rejection(large ? (lanes)-1 : counts, large ? mean : (lanes)10, first, key, w);
    const lanes result = small || large ? counts * gain : x;
    return CANONICAL(result);
}

// The array is the elements of a larger one from `origin` on.
kernel void poisson(global const real *in, global real *out, long count, real gain, ulong key, long origin) {
    const long first = get_global_id(0) * RUN;
    NO_UNROLL for (long i = first; i < min(first + RUN, count); i += LANES) {
        const bool whole = i + LANES <= count;
        union { lanes all; real each[LANES]; } values = {0};
        if (whole) values.all = LOAD_LANES(global, in + i);
        else for (int l = 0; l < count - i; l++) values.each[l] = in[i + l];
        values.all = noisy(values.all, gain, origin + i, key);
        if (whole) STORE_LANES(global, out + i, values.all);
        else for (int l = 0; l < count - i; l++) out[i + l] = values.each[l];
    }
}
