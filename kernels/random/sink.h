// Turns an engine's words into values and stores them, alone or as noise on an input.
//
// The unit is a chunk of 4 LANES words, where LANES is 1 or 16. It comes as four vectors, with word
// 4i + k in lane i of vector k. Values take the place of the words that they are made from.
// VALUES names one of the make_ functions, and NOISE, if defined, one of the add_ functions.
// The input is of the output's type or, if defined, of the narrower type SOURCE.

#include "random.h"
#include "vectors.h"

RANDOM_LANES(_wide, LANES)
typedef LANES_OF(uint) uint_lanes;
typedef LANES_OF(ulong) ulong_lanes;
#define CHUNK (4 * LANES)
#define AS(scalar, value) PM_AS(LANES_OF(scalar), value)

// A run is RUN consecutive words, which are loaded or stored as one vector.
#if LANES == 1
#define RUN 4
#define HALF_RUN 2
#else
#define RUN 16
#define HALF_RUN 8
#endif
#define RUNS (CHUNK / RUN)
typedef CONCAT(uint, RUN) run;

// The output holds `bytes` bytes. Its first word is word `offset` of the stream.
typedef struct {
    global uint *out;
    long bytes;
    ulong offset;
    global const uint *in;
    real strength;
    global const real *levels;
} Sink;
#define SINK_PARAMETERS global uint *out, long bytes, ulong offset, global const uint *in, real strength, global const real *levels
#define SINK {out, bytes, offset, in, strength, levels}

INLINE void make_bits(uint_lanes w[4]) {}

INLINE void make_bool(uint_lanes w[4]) {
    UNROLL for (int k = 0; k < 4; k++) w[k] &= 0x01010101u;
}

INLINE void make_uniform_float32(uint_lanes w[4]) {
    UNROLL for (int k = 0; k < 4; k++) w[k] = AS(uint, uniform_float_wide(w[k]));
}

INLINE void make_normal_float32(uint_lanes w[4]) {
    UNROLL for (int k = 0; k < 2; k++) {
        LANES_OF(float) second;
        w[2 * k] = AS(uint, normal_float_wide(w[2 * k], w[2 * k + 1], &second));
        w[2 * k + 1] = AS(uint, second);
    }
}

#if DOUBLE
typedef CONCAT(double, HALF_RUN) reals;
#define AS_REALS CONCAT(as_double, HALF_RUN)

INLINE ulong_lanes joined(const uint_lanes w[2]) { return CONVERT_LANES(ulong, w[1]) << 32 | CONVERT_LANES(ulong, w[0]); }

INLINE void split(LANES_OF(double) value, uint_lanes w[2]) {
    w[0] = CONVERT_LANES(uint, AS(ulong, value));
    w[1] = CONVERT_LANES(uint, AS(ulong, value) >> 32);
}

INLINE void make_uniform_float64(uint_lanes w[4]) {
    UNROLL for (int k = 0; k < 2; k++) split(uniform_double_wide(w[2 * k], w[2 * k + 1]), w + 2 * k);
}

INLINE void make_normal_float64(uint_lanes w[4]) {
    LANES_OF(double) second;
    split(normal_double_wide(joined(w), joined(w + 2), &second), w);
    split(second, w + 2);
}
#else
typedef CONCAT(float, RUN) reals;
#define AS_REALS CONCAT(as_float, RUN)
#endif

INLINE reals add_gaussian(Sink sink, reals x, reals normal) { return fma(normal, (reals)sink.strength, x); }

INLINE reals add_salt_pepper(Sink sink, reals x, reals uniform) {
    reals level = uniform < sink.strength / 2 ? (reals)sink.levels[0] : (reals)sink.levels[1];
    return uniform < sink.strength ? level : x;
}

#if LANES == 1
INLINE void to_runs(const uint_lanes w[4], run runs[1]) { runs[0] = (run)(w[0], w[1], w[2], w[3]); }
INLINE void to_lanes(const run runs[1], uint_lanes w[4]) { w[0] = runs[0].x, w[1] = runs[0].y, w[2] = runs[0].z, w[3] = runs[0].w; }
#else
INLINE run zip(uint8 a, uint8 b) { return (run)(a, b).s08192a3b4c5d6e7f; }

INLINE void to_runs(const uint_lanes w[4], run runs[4]) {
    UNROLL for (int k = 0; k < 2; k++) {
        run even = k ? zip(w[0].hi, w[2].hi) : zip(w[0].lo, w[2].lo);
        run odd = k ? zip(w[1].hi, w[3].hi) : zip(w[1].lo, w[3].lo);
        runs[2 * k] = zip(even.lo, odd.lo);
        runs[2 * k + 1] = zip(even.hi, odd.hi);
    }
}

INLINE void to_lanes(const run r[4], uint_lanes w[4]) {
    w[0] = (uint_lanes)(r[0].s048c, r[1].s048c, r[2].s048c, r[3].s048c);
    w[1] = (uint_lanes)(r[0].s159d, r[1].s159d, r[2].s159d, r[3].s159d);
    w[2] = (uint_lanes)(r[0].s26ae, r[1].s26ae, r[2].s26ae, r[3].s26ae);
    w[3] = (uint_lanes)(r[0].s37bf, r[1].s37bf, r[2].s37bf, r[3].s37bf);
}
#endif

// A run that hangs over an end of the array goes byte by byte. A plain one is known to be inside, and aligned.
INLINE bool is_inside(long at, long bytes) { return at >= 0 && 4 * (at + RUN) <= bytes; }

INLINE run load_run(global const uint *from, long at, long bytes, bool is_plain) {
    if (is_plain || is_inside(at, bytes)) return !is_plain && at % RUN ? CONCAT(vload, RUN)(0, from + at) : *(global const run *)(from + at);
    union { run whole; uchar bytes[4 * RUN]; } edge = {0};
    for (long i = max(4 * at, 0L); i < min(4 * (at + RUN), bytes); i++) edge.bytes[i - 4 * at] = ((global const uchar *)from)[i];
    return edge.whole;
}

INLINE reals load_input(Sink sink, long at, bool is_plain) {
#ifdef SOURCE
    global const SOURCE *from = (global const SOURCE *)sink.in + at;
    if (is_plain || is_inside(at, sink.bytes))
        return CONCAT(convert_float, RUN)(!is_plain && at % RUN ? CONCAT(vload, RUN)(0, from) : *(global const CONCAT(SOURCE, RUN) *)from);
    union { reals whole; float each[RUN]; } edge = {0};
    for (long i = max(-at, 0L); i < min(sink.bytes / 4 - at, (long)RUN); i++) edge.each[i] = from[i];
    return edge.whole;
#else
    return AS_REALS(load_run(sink.in, at, sink.bytes, is_plain));
#endif
}

INLINE void store_run(run words, global uint *to, long at, long bytes, bool is_plain) {
    if (!is_plain && !is_inside(at, bytes)) {
        union { run whole; uchar bytes[4 * RUN]; } edge = {words};
        for (long i = max(4 * at, 0L); i < min(4 * (at + RUN), bytes); i++) ((global uchar *)to)[i] = edge.bytes[i - 4 * at];
    } else if (!is_plain && at % RUN) {
        CONCAT(vstore, RUN)(words, 0, to + at);
#if LANES > 1 && !DOUBLE
    } else if (bytes >= 16 << 20) { // more than a CPU's caches would keep
        STREAM(to + at, as_float16(words));
#endif
    } else {
        *(global run *)(to + at) = words;
    }
}

INLINE void emit_run(Sink sink, run words, long at, bool is_plain) {
#ifdef NOISE
    reals noisy = NOISE(sink, load_input(sink, at, is_plain), AS_REALS(words));
    words = PM_AS(CONCAT(uint, RUN), CANONICAL(noisy));
#endif
    store_run(words, sink.out, at, sink.bytes, is_plain);
}

// Takes the chunk that begins at a word of the stream, a multiple of 4.
INLINE void emit(Sink sink, ulong position, uint_lanes w[4]) {
    run runs[RUNS];
    VALUES(w);
    to_runs(w, runs);
    const long first = position - sink.offset;
    if (RUNS > 1 && first % RUN == 0 && is_inside(first, sink.bytes - 4 * (CHUNK - RUN)))
        UNROLL for (int k = 0; k < RUNS; k++) emit_run(sink, runs[k], first + k * RUN, true);
    else
        NO_UNROLL for (int k = 0; k < RUNS; k++) emit_run(sink, runs[k], first + k * RUN, false);
}
