// The type lanes holds LANES reals that go through the same arithmetic: 1 on a GPU, 16 on a CPU.

#define UNROLLED _Pragma("unroll")
// For loops that would only lengthen the build.
#define ROLLED _Pragma("unroll 1")
#define WHOLE_VECTORS(n) (((n) + LANES - 1) / LANES * LANES)

#if LANES == 1
typedef real lanes;
#define UNROLLED_ON_GPU UNROLLED
#define LOAD_LANES(p) (*(p))
#define STORE_LANES(v, p) (*(p) = (v))
#define LOAD_EVERY_2(p) (*(p))
#define LOAD_EVERY_4(p) (*(p))
#else
typedef real16 lanes;
#define UNROLLED_ON_GPU ROLLED
#define LOAD_LANES(p) vload16(0, p)
#define STORE_LANES(v, p) vstore16(v, 0, p)
// These read 2 or 4 whole vectors from p on.
#define LOAD_EVERY_2(p) (lanes)(vload16(0, p).even, vload16(1, p).even)
#define LOAD_EVERY_4(p) (lanes)(LOAD_EVERY_2(p).even, LOAD_EVERY_2((p) + 32).even)
#endif

INLINE lanes canonical(lanes v) { return CANONICAL(v); }

INLINE lanes gather(global const real *from, const int *offsets) {
    real values[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) values[lane] = from[offsets[lane]];
    return LOAD_LANES(values);
}

// Alternates the lanes of a and b over both elements of zipped.
INLINE void zip(lanes a, lanes b, lanes *zipped) {
#if LANES == 1
    zipped[0] = a, zipped[1] = b;
#else
    zipped[0] = (lanes)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3, a.s4, b.s4, a.s5, b.s5, a.s6, b.s6, a.s7, b.s7);
    zipped[1] = (lanes)(a.s8, b.s8, a.s9, b.s9, a.sa, b.sa, a.sb, b.sb, a.sc, b.sc, a.sd, b.sd, a.se, b.se, a.sf, b.sf);
#endif
}

// Stores v from row[first] on, leaving out what falls outside the row's n samples.
INLINE void store_clipped(lanes v, global real *row, int first, int n) {
    if (first >= 0 && first <= n - LANES) {
        STORE_LANES(v, row + first);
        return;
    }
    real values[LANES];
    STORE_LANES(v, values);
    ROLLED for (int lane = 0; lane < LANES; lane++)
        if ((uint)(first + lane) < (uint)n) row[first + lane] = values[lane];
}

// As store_clipped, for a block of count samples (2 or 4) in each lane.
INLINE void store_blocks(const lanes *block, int count, global real *row, int first, int n) {
    lanes run[4], even[2], odd[2];
    if (count == 2) {
        zip(canonical(block[0]), canonical(block[1]), run);
    } else {
        zip(canonical(block[0]), canonical(block[2]), even);
        zip(canonical(block[1]), canonical(block[3]), odd);
        zip(even[0], odd[0], run);
        zip(even[1], odd[1], run + 2);
    }
#if LANES == 1
    if (first >= 0 && first <= n - count && (size_t)(row + first) % (count * sizeof(real)) == 0) {
        if (count == 2) *(global real2 *)(row + first) = (real2)(run[0], run[1]);
        else *(global real4 *)(row + first) = (real4)(run[0], run[1], run[2], run[3]);
        return;
    }
#endif
    UNROLLED_ON_GPU for (int i = 0; i < count; i++) store_clipped(run[i], row, first + i * LANES, n);
}
