// Half spectra of real data. A row of 2n real samples is transformed as n complex ones, and these
// kernels go between that transform and the n + 1 coefficients; roots[k] is exp(-πik/n).
//
// Launch: one work-item for each of `count` elements of the target. No tunables.

#include "complex.h"

INLINE void put(global real2 *target, cx z, real scale) {
    z = finished(z, (real2)scale);
    *target = (real2)(z.re, z.im);
}

// Rows of n packed coefficients become rows of n + 1, times 2·scale.
kernel void fft_unpack(global const real2 *restrict source, global real2 *restrict target, uint count,
                       global const real2 *restrict roots, uint n, real scale) {
    uint index = get_global_id(0);
    if (index >= count) return;
    uint k = index % (n + 1);
    source += index / (n + 1) * n;
    cx a = spread(source[k == n ? 0 : k]), b = conjugate(spread(source[k == 0 ? 0 : n - k]));
    put(target + index, add(add(a, b), mul(times_minus_i(sub(a, b)), spread(roots[k]))), scale);
}

// Coefficient k of the `stored` that a real signal of the given length has. Those that are their own
// mirror image are real.
INLINE cx coefficient(global const real2 *line, uint step, uint k, uint stored, uint length) {
    real2 z = k < stored ? line[k * step] : (real2)0;
    return make(z.x, k == 0 || 2 * k == length ? 0 : z.y);
}

// Rows of `stored` coefficients become rows of n packed ones.
kernel void fft_pack(global const real2 *restrict source, global real2 *restrict target, uint count,
                     global const real2 *restrict roots, uint n, uint stored) {
    uint index = get_global_id(0);
    if (index >= count) return;
    uint k = index % n;
    source += index / n * stored;
    cx a = coefficient(source, 1, k, stored, 2 * n), b = conjugate(coefficient(source, 1, n - k, stored, 2 * n));
    put(target + index, sub(add(a, b), mul(times_minus_i(sub(a, b)), conjugate(spread(roots[k])))), 1);
}

// Where rows cannot be packed, [outer][stored][inner] becomes the whole spectrum [outer][length][inner].
kernel void fft_mirror(global const real2 *restrict source, global real2 *restrict target, uint count, uint length,
                       uint inner, uint stored) {
    uint index = get_global_id(0);
    if (index >= count) return;
    uint k = index / inner % length;
    source += index / inner / length * stored * inner + index % inner;
    cx z = coefficient(source, inner, min(k, length - k), stored, length);
    put(target + index, 2 * k > length ? conjugate(z) : z, 1);
}
