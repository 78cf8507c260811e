// A pass (see pass.h) for GPUs, compiled for its radices. A work-group transforms LINES lines with
// THREADS work-items each. Work-item t holds the butterflies t, t + THREADS, … of a stage in
// registers, HELD points at most, and the stages trade them through local memory.
//
// Launch: LINES·THREADS work-items for every LINES lines.
// Tunables: LINES and THREADS. Where local memory is short, BY_PARTS trades real and imaginary parts
// in turn, and SHIFTS = 2 half of the lines at a time. READ_ACROSS and WRITE_ACROSS put neighbouring
// work-items on neighbouring lines, not points. LINE_CELLS is the padded length of a line. The other
// defines fix fields of Pass.

#include "pass.h"

#define TRADES (STAGES > 1 || UNPACKS)

#if BY_PARTS
typedef real cell;
#else
typedef real2 cell;
#endif

INLINE cell cell_of(cx z, bool imaginary) {
#if BY_PARTS
    return imaginary ? z.im : z.re;
#else
    return (real2)(z.re, z.im);
#endif
}

INLINE cx with_cell(cx z, cell value, bool imaginary) {
#if BY_PARTS
    return imaginary ? make(z.re, value) : make(value, z.im);
#else
    return spread(value);
#endif
}

typedef struct {
    uint line, t;
} Seat;

INLINE Seat seat_of(bool across) {
    uint id = get_local_id(0);
    Seat seat = {across ? id % LINES : id / THREADS, across ? id / LINES : id % THREADS};
    return seat;
}

// Runs the statement that follows for each butterfly j of the work-item, whose points begin at v[at].
#define EACH_BUTTERFLY(seat, radix)                                                      \
    UNROLLED (uint m = 0, at = 0, j = seat.t; m < (POINTS / radix + THREADS - 1) / THREADS; \
              m++, at += radix, j += THREADS)                                            \
        if ((m + 1) * THREADS <= POINTS / radix || j < POINTS / radix)

// The same for each point v[at + q], which is point p of the line.
#define EACH_POINT(seat, radix) \
    EACH_BUTTERFLY(seat, radix) UNROLLED (uint q = 0, p = j; q < radix; q++, p += POINTS / radix)

INLINE void butterflies(cx *v, Seat seat, const uint radix, const uint span, global const real2 *restrict twiddles,
                        uint done, bool first) {
    EACH_BUTTERFLY(seat, radix) {
        if (!first) {
            global const real2 *w = twiddles + j % span * done;
            UNROLLED (uint q = 1; q < radix; q++) v[at + q] = mul(v[at + q], spread(w[q * span * done]));
        }
#define DFT(r) if (IS_RADIX(radix, r)) dft##r(v + at);
        EACH_RADIX(DFT)
    }
}

// Hands the outputs of one stage to the next. A gap after each block of outputs spreads an even
// radix over the banks.
INLINE void trade(cx *v, local cell *cells, Seat from, Seat to, const uint radix, const uint next, const uint span,
                  bool used_before) {
    const uint block = span * radix, gap = radix % 2 == 0 && span < 16 ? span : 0;
    local cell *written = cells + from.line / SHIFTS * LINE_CELLS, *read = cells + to.line / SHIFTS * LINE_CELLS;
    UNROLLED (uint round = 0; round < SHIFTS << BY_PARTS; round++) {
        const bool imaginary = round >= SHIFTS, on_shift = from.line % SHIFTS == round % SHIFTS;
        if (used_before || round > 0) barrier(CLK_LOCAL_MEM_FENCE);
        if (on_shift) EACH_POINT(from, radix) {
            (written + (j / span * (block + gap) + j % span))[q * span] = cell_of(v[at + q], imaginary);
        }
        // The global fence orders the reads of a pass in place before its writes.
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (on_shift) EACH_POINT(to, next) {
            cell value = (read + (j + j / block * gap))[q * (POINTS / next / block) * (block + gap)];
            v[at + q] = with_cell(v[at + q], value, imaginary);
        }
    }
}

// Trades each point for its mirror image, and unpacks all coefficients but the last.
INLINE void unpack(cx *v, local cell *cells, Seat seat, const uint radix, global const real2 *restrict roots) {
    cx mirrors[HELD];
    cells += seat.line * LINE_CELLS;
    UNROLLED (uint imaginary = 0; imaginary <= BY_PARTS; imaginary++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_POINT(seat, radix) cells[p] = cell_of(v[at + q], imaginary);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        EACH_POINT(seat, radix) {
            mirrors[at + q] = with_cell(imaginary ? mirrors[at + q] : v[at + q], cells[q == 0 && j == 0 ? 0 : POINTS - p], imaginary);
        }
    }
    EACH_POINT(seat, radix) v[at + q] = unpacked(v[at + q], mirrors[at + q], spread(roots[p]));
}

// The last stage of the pass sits where it writes best, and all others where they read best.
#define SEAT(s, last_seat) ((s) == STAGES - 1 ? last_seat : reader)
#define STAGE(s, radices, table, done, first, last_seat, used_before)                                        \
    if (s < STAGES) {                                                                                        \
        butterflies(v, SEAT(s, last_seat), RADIX_AT(radices, s), span, table, done, first && span == 1);     \
        if (s + 1 < STAGES)                                                                                  \
            trade(v, cells, reader, SEAT(s + 1, last_seat), RADIX_AT(radices, s), RADIX_AT(radices, s + 1),  \
                  span, used_before || s > 0);                                                               \
        span *= RADIX_AT(radices, s);                                                                        \
    }
#define TRANSFORM(r, table, done, first, last, used)                                        \
    {                                                                                       \
        uint span = 1;                                                                      \
        STAGE(0, r, table, done, first, last, used) STAGE(1, r, table, done, first, last, used) \
        STAGE(2, r, table, done, first, last, used) STAGE(3, r, table, done, first, last, used) \
        STAGE(4, r, table, done, first, last, used) \
    }

INLINE Pass with_constants(Pass pass) {
    pass.points = POINTS;
    pass.turns = TURNS;
    if (FIRST) pass.done = 1;
    if (WHOLE) pass.rest = 1;
    if (CONTIGUOUS) pass.inner = pass.repeat = 1;
    return pass;
}

kernel __attribute__((reqd_work_group_size(LINES * THREADS, 1, 1))) void fft_group(PASS_PARAMETERS) {
    local cell cells[TRADES ? LINES / SHIFTS * LINE_CELLS : 1];
    const Pass fixed = with_constants(pass);
    const Seat reader = seat_of(READ_ACROSS), writer = seat_of(WRITE_ACROSS);
    const uint first_line = get_group_id(0) * LINES;
    const uint first_radix = RADIX_AT(RADICES, 0), last_radix = RADIX_AT(RADICES, STAGES - 1);
#if !TRADES
    if (first_line + reader.line >= fixed.lines) return;
#endif

    cx v[HELD];
    Line line = locate(fixed, min(first_line + reader.line, fixed.lines - 1));
    source += (size_t)line.source * (REAL_SOURCE ? 1 : 2);
    EACH_POINT(reader, first_radix) {
        uint position = line.source_position + p * fixed.rest;
        v[at + q] = make(0, 0);
        if (PACKS) {
            v[at + q] = conjugate(read_packed((global const real2 *)source, p, fixed.source_length, POINTS, chirp));
        } else if (!PADS || position < fixed.source_length) {
            v[at + q] = spread(read_point(source, p * fixed.rest * fixed.inner, REAL_SOURCE, sign));
        }
    }
#if CHIRP_SOURCE
    EACH_POINT(reader, first_radix) {
        uint position = line.source_position + p * fixed.rest;
        if (position < fixed.source_length) v[at + q] = mul(v[at + q], spread(chirp[position]));
    }
#endif

#if TURNS
    TRANSFORM(RADICES, twiddles + line.k, fixed.done, FIRST, reader, false)
    EACH_POINT(reader, last_radix) {
        v[at + q] = conjugate(mul(v[at + q], spread(filter[line.filter + p * filter_step(fixed)])));
    }
    TRANSFORM(REVERSED, return_twiddles, 1, true, writer, true)
#else
    TRANSFORM(RADICES, twiddles + line.k, fixed.done, FIRST, writer, false)
#endif
#if UNPACKS
    const cx highest = finished(unpacked(v[0], v[0], spread(chirp[POINTS])), scale);
    unpack(v, cells, writer, last_radix, chirp);
#endif

    if (first_line + writer.line >= fixed.lines) return;
    if (READ_ACROSS != WRITE_ACROSS) line = locate(fixed, first_line + writer.line);
    target += line.target;
#if UNPACKS
    if (writer.t == 0) target[POINTS] = (real2)(highest.re, highest.im);
#endif
    const uint final_radix = TURNS ? first_radix : last_radix;
    EACH_POINT(writer, final_radix) {
        uint position = line.target_position + p * target_step(fixed);
        if (!CUTS || position < fixed.target_length) {
            cx z = finished(CHIRP_TARGET ? mul(conjugate(v[at + q]), spread(chirp[position])) : v[at + q], scale);
            target[p * target_step(fixed) * fixed.inner] = (real2)(z.re, z.im);
        }
    }
}
