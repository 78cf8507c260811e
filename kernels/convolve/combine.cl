// out = a + i·b, where a and b are the data convolved with the real and the imaginary part of a
// filter. COMPLEX says that they are complex themselves. One work-item an element.

#if COMPLEX
typedef real2 half_result;
INLINE real2 combined(real2 a, real2 b) { return (real2)(a.x - b.y, a.y + b.x); }
#else
typedef real half_result;
INLINE real2 combined(real a, real b) { return (real2)(a, b); }
#endif

kernel void combine(global const half_result *restrict a, global const half_result *restrict b, global real2 *restrict out, long count) {
    long i = get_global_id(0);
    if (i >= count) return;
    real2 sum = combined(a[i], b[i]);
    out[i] = CANONICAL(sum);
}
