// SSIM along any axes, and of data at any offset or scale: each window is summed by itself, less its
// first element. A work-item takes SHARE windows, a work-group apart. LANES is 1, and there are no tunables.
#include "ssim.h"

// `geometry` has, from the last of `rank` axes to the first, the number of windows along the axis and
// its stride; then the offset of each of a window's n elements. `scale` is a power of two.
kernel void ssim(global const GOT *restrict got, global const WANT *restrict want, global const long *restrict geometry,
                 int rank, int n, long windows, double scale, double c1, double c2, global double *restrict sums) {
    local double totals[GROUP];
    const long begin = get_group_id(0) * (long)(GROUP * SHARE);
    double total = 0;
    for (long window = begin + get_local_id(0); window < min(windows, begin + GROUP * SHARE); window += GROUP) {
        long first = 0, rest = window;
        for (int axis = 0; axis < rank; axis++) {
            first += rest % geometry[2 * axis] * geometry[2 * axis + 1];
            rest /= geometry[2 * axis];
        }
        const double x0 = got[first], y0 = want[first];
        double xs = 0, ys = 0, squares = 0, products = 0;
        for (int k = 0; k < n; k++) {
            const long i = first + geometry[2 * rank + k];
            const double x = (got[i] - x0) * scale, y = (want[i] - y0) * scale;
            xs += x, ys += y;
            squares = fma(x, x, fma(y, y, squares));
            products = fma(x, y, products);
        }
        const double x = x0 * scale + xs / n, y = y0 * scale + ys / n;
        const fraction index = similarity(x * y, x * x + y * y, c1, (products - xs * ys / n) / (n - 1), (squares - (xs * xs + ys * ys) / n) / (n - 1), c2);
        total += (index.numerator / index.denominator + ROUNDER) - ROUNDER;
    }
    store_sum(total, totals, sums + get_group_id(0));
}
