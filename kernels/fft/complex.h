// Complex arithmetic on `part`, which is real, or a vector of LANES reals.

#ifdef LANES
typedef CONCAT(REAL, LANES) part;
#else
typedef real part;
#endif

typedef struct {
    part re, im;
} cx;

INLINE cx make(part re, part im) {
    cx z = {re, im};
    return z;
}

INLINE cx spread(real2 z) { return make((part)z.x, (part)z.y); }
INLINE cx add(cx a, cx b) { return make(a.re + b.re, a.im + b.im); }
INLINE cx sub(cx a, cx b) { return make(a.re - b.re, a.im - b.im); }
INLINE cx conjugate(cx a) { return make(a.re, -a.im); }
INLINE cx times_minus_i(cx a) { return make(a.im, -a.re); }
INLINE cx times_real(cx a, real s) { return make(a.re * s, a.im * s); }
INLINE cx add_scaled(cx a, cx b, real s) { return make(fma(b.re, (part)s, a.re), fma(b.im, (part)s, a.im)); }
INLINE cx mul(cx a, cx b) { return make(fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)); }

// The form in which a value is stored. A negative scale.y conjugates it.
INLINE cx finished(cx a, real2 scale) {
    part re = a.re * scale.x, im = a.im * scale.y;
    return make(CANONICAL(re), CANONICAL(im));
}
