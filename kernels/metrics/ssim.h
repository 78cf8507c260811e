// What both SSIM kernels share. Each window's index is rounded to a multiple of 2^-FRACTION_BITS, so
// that every sum of them is exact and its order cannot matter.
#include "pair.h"

#define SIDE 7

// Adding this, and then taking it away, rounds an index.
#define ROUNDER (1.5 * (1L << (52 - FRACTION_BITS)))

typedef struct {
    lanes numerator, denominator;
} fraction;

// The index of a window. `cross` is the product of its two means, and `power` the sum of their squares.
// Each pair of arguments may have a common factor with its constant.
INLINE fraction similarity(lanes cross, lanes power, double c1, lanes covariance, lanes variances, double c2) {
    const fraction index = {fma((lanes)2, cross, (lanes)c1) * fma((lanes)2, covariance, (lanes)c2), (power + c1) * (variances + c2)};
    return index;
}

// Stores the sum of a work-group's totals. It is exact for up to 2^(52 − FRACTION_BITS) windows.
INLINE void store_sum(double total, local double *totals, global double *sum) {
    const int item = get_local_id(0);
    totals[item] = total;
    for (int apart = GROUP / 2; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < apart) totals[item] += totals[item + apart];
    }
    if (item == 0) *sum = totals[0];
}
