// A pass (see pass.h) for GPUs, compiled for its radices. A work-group transforms LINES lines with
// THREADS work-items each. Work-item t holds the butterflies t, t + THREADS, … of a stage in
// registers, HELD points at most, and the stages exchange them through local memory.
//
// With LANES = 2 each of those lines is a pair of neighbours, which are read at once and take turns
// in local memory.
//
// Launch: LINES·THREADS work-items for every LINES·LANES lines.
// Tunables: LINES, THREADS and groups_ahead. Where local memory is short, BY_PARTS exchanges the real
// parts and then the imaginary ones. READ_ACROSS and WRITE_ACROSS put neighbouring work-items on
// neighbouring lines, not points. LINE_CELLS is the padded length of a line. PREFETCHES needs NVIDIA's
// compiler. The other defines fix fields of Pass.

#include "pass.h"

#define EXCHANGES (STAGES > 1 || UNPACKS)

// An element of local memory.
#if BY_PARTS
typedef real cell;
#else
typedef real2 cell;
#endif

#define LANE(vector, l) ((real *)&vector)[l]

// What a round of an exchange moves.
INLINE cell cell_of(cx z, uint round) {
#if BY_PARTS
    return round % 2 ? LANE(z.im, round / 2) : LANE(z.re, round / 2);
#else
    return (real2)(LANE(z.re, round), LANE(z.im, round));
#endif
}

INLINE cx with_cell(cx z, cell value, uint round) {
#if BY_PARTS
    if (round % 2) LANE(z.im, round / 2) = value;
    else LANE(z.re, round / 2) = value;
#else
    LANE(z.re, round) = value.x, LANE(z.im, round) = value.y;
#endif
    return z;
}

// These move a point of each lane.
#if LANES == 1
INLINE cx read_lanes(global const real *source, size_t offset, real sign) { return broadcast(read_point(source, offset, REAL_SOURCE, sign)); }
INLINE cx read_filter(global const real2 *filter, uint apart) { return broadcast(*filter); }
INLINE cx read_twiddle(global const real2 *w) { return broadcast(*w); }
INLINE void write_lanes(global real2 *target, cx z) { *target = (real2)(z.re, z.im); }
#else
INLINE cx read_lanes(global const real *source, size_t offset, real sign) {
    if (REAL_SOURCE) return make(*(global const real2 *)(source + offset), 0);
    const real4 z = *(global const real4 *)(source + 2 * offset);
    return make(z.even, z.odd * sign);
}

INLINE cx read_filter(global const real2 *filter, uint apart) {
    const real4 z = (real4)(filter[0], filter[apart]);
    return make(z.even, z.odd);
}

// Parts of one row have neighbouring twiddles, and the first pass writes them a line apart.
INLINE cx read_twiddle(global const real2 *w) {
    return CONTIGUOUS && !FIRST ? read_lanes((global const real *)w, 0, 1) : broadcast(*w);
}

INLINE void write_lanes(global real2 *target, cx z) {
    const real4 both = (real4)(z.re.x, z.im.x, z.re.y, z.im.y);
    if (CONTIGUOUS && FIRST) target[0] = both.lo, target[POINTS] = both.hi;
    else *(global real4 *)target = both;
}
#endif

#if PREFETCHES && defined(__NV_CL_C_VERSION)
// Asks the cache for the source of the group that begins at line `first`, so that memory works while
// groups compute. Groups of few columns divide the rows between them, and ask for whole cache lines.
INLINE void prefetch_group(global const real2 *source, Pass pass, uint first) {
    const uint cache_line = 128 / sizeof(real2), own = LINES * LANES, width = READ_ACROSS ? cache_line : own, left = first - first % width;
    if (left + width > pass.lines) return;
    source += locate(pass, left).source;
    NO_UNROLL for (uint i = get_local_id(0) * cache_line; i < own * POINTS; i += LINES * THREADS * cache_line) {
        const uint n = first % width * POINTS + i;
        __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(source + (READ_ACROSS ? n / width * source_stride(pass) + n % width : n)));
    }
}
#else
INLINE void prefetch_group(global const real2 *source, Pass pass, uint first) {}
#endif

// A work-item's line within the group, and its index t among the THREADS of that line.
typedef struct {
    uint line, t;
} ThreadIndex;

INLINE ThreadIndex thread_index(bool across) {
    uint id = get_local_id(0);
    ThreadIndex thread = {across ? id % LINES : id / THREADS, across ? id / LINES : id % THREADS};
    return thread;
}

// Runs the statement that follows for each butterfly j of the work-item, whose points begin at v[at].
#define EACH_BUTTERFLY(thread, radix)                                                           \
    UNROLL for (uint m = 0, at = 0, j = thread.t; m < (POINTS / radix + THREADS - 1) / THREADS; \
                m++, at += radix, j += THREADS)                                                 \
        if ((m + 1) * THREADS <= POINTS / radix || j < POINTS / radix)

// The same for each point v[at + q], which is point p of the line.
#define EACH_POINT(thread, radix) \
    EACH_BUTTERFLY(thread, radix) UNROLL for (uint q = 0, p = j; q < radix; q++, p += POINTS / radix)

INLINE void butterflies(cx *v, ThreadIndex thread, const uint radix, const uint span, global const real2 *restrict twiddles,
                        uint done, bool first) {
    EACH_BUTTERFLY(thread, radix) {
        if (!first) {
            global const real2 *w = twiddles + j % span * done;
            UNROLL for (uint q = 1; q < radix; q++) v[at + q] = mul(v[at + q], read_twiddle(w + q * span * done));
        }
#define DFT(r) if (IS_RADIX(radix, r)) dft##r(v + at);
        EACH_RADIX(DFT)
    }
}

// Hands the outputs of one stage to the next. A gap after each block of outputs spreads an even
// radix over the banks.
INLINE void exchange(cx *v, local cell *cells, ThreadIndex from, ThreadIndex to, const uint radix, const uint next, const uint span,
                     bool used_before) {
    const uint block = span * radix, gap = radix % 2 == 0 && span < 16 ? span : 0;
    local cell *written = cells + from.line * LINE_CELLS, *read = cells + to.line * LINE_CELLS;
    UNROLL for (uint round = 0; round < LANES << BY_PARTS; round++) {
        if (used_before || round > 0) barrier(CLK_LOCAL_MEM_FENCE);
        EACH_POINT(from, radix) (written + (j / span * (block + gap) + j % span))[q * span] = cell_of(v[at + q], round);
        // The global fence orders the reads of a pass in place before its writes.
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        EACH_POINT(to, next) {
            cell value = (read + (j + j / block * gap))[q * (POINTS / next / block) * (block + gap)];
            v[at + q] = with_cell(v[at + q], value, round);
        }
    }
}

// Fetches point POINTS - p for each point p, and unpacks all coefficients but the last.
INLINE void unpack(cx *v, local cell *cells, ThreadIndex thread, const uint radix, global const real2 *restrict roots) {
    cx mirrors[HELD];
    cells += thread.line * LINE_CELLS;
    UNROLL for (uint imaginary = 0; imaginary <= BY_PARTS; imaginary++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_POINT(thread, radix) cells[p] = cell_of(v[at + q], imaginary);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        EACH_POINT(thread, radix) {
            mirrors[at + q] = with_cell(imaginary ? mirrors[at + q] : v[at + q], cells[q == 0 && j == 0 ? 0 : POINTS - p], imaginary);
        }
    }
    EACH_POINT(thread, radix) v[at + q] = unpacked(v[at + q], mirrors[at + q], broadcast(roots[p]));
}

// The last stage takes the thread index that coalesces writes, and all others the one that coalesces reads.
#define THREAD_AT(s, last_thread) ((s) == STAGES - 1 ? last_thread : reader)
#define STAGE(s, radices, table, done, first, last_thread, used_before)                                               \
    if (s < STAGES) {                                                                                                 \
        butterflies(v, THREAD_AT(s, last_thread), RADIX_AT(radices, s), span, table, done, first && span == 1);       \
        if (s + 1 < STAGES)                                                                                           \
            exchange(v, cells, reader, THREAD_AT(s + 1, last_thread), RADIX_AT(radices, s), RADIX_AT(radices, s + 1), \
                     span, used_before || s > 0);                                                                     \
        span *= RADIX_AT(radices, s);                                                                                 \
    }
#define TRANSFORM(r, table, done, first, last, used)                                            \
    {                                                                                           \
        uint span = 1;                                                                          \
        STAGE(0, r, table, done, first, last, used) STAGE(1, r, table, done, first, last, used) \
        STAGE(2, r, table, done, first, last, used) STAGE(3, r, table, done, first, last, used) \
        STAGE(4, r, table, done, first, last, used)                                             \
    }

INLINE Pass with_constants(Pass pass) {
    pass.points = POINTS;
    pass.fused = FUSED;
    if (FIRST) pass.done = 1;
    if (WHOLE) pass.rest = 1;
    if (CONTIGUOUS) pass.inner = pass.source_inner = pass.repeat = 1;
    return pass;
}

kernel __attribute__((reqd_work_group_size(LINES * THREADS, 1, 1))) void fft_group(PASS_PARAMETERS, uint groups_ahead) {
    local cell cells[EXCHANGES ? LINES * LINE_CELLS : 1];
    const Pass fixed = with_constants(pass);
    const ThreadIndex reader = thread_index(READ_ACROSS), writer = thread_index(WRITE_ACROSS);
    const uint read_line = (get_group_id(0) * LINES + reader.line) * LANES, written_line = (get_group_id(0) * LINES + writer.line) * LANES;
    const uint first_radix = RADIX_AT(RADICES, 0), last_radix = RADIX_AT(RADICES, STAGES - 1);
#if !EXCHANGES
    if (read_line >= fixed.lines) return;
#endif

    cx v[HELD];
    Line line = locate(fixed, min(read_line, fixed.lines - LANES));
    global const real2 *const whole = (global const real2 *)source;
    source += (size_t)line.source * (REAL_SOURCE ? 1 : 2);
    EACH_POINT(reader, first_radix) {
        uint position = line.source_position + p * fixed.rest;
        v[at + q] = make(0, 0);
        if (PACKS) {
            v[at + q] = conjugate(read_packed((global const real2 *)source, p, fixed.source_length, POINTS, chirp));
        } else if (!PADS || position < fixed.source_length) {
            v[at + q] = read_lanes(source, p * source_stride(fixed), sign);
        }
    }
    prefetch_group(whole, fixed, (get_group_id(0) + groups_ahead) * LINES * LANES);
#if CHIRP_SOURCE
    EACH_POINT(reader, first_radix) {
        uint position = line.source_position + p * fixed.rest;
        if (position < fixed.source_length) v[at + q] = mul(v[at + q], broadcast(chirp[position]));
    }
#endif

#if FUSED
    TRANSFORM(RADICES, twiddles + line.k, fixed.done, FIRST, reader, false)
    const uint apart = locate(fixed, min(read_line + LANES, fixed.lines) - 1).filter - line.filter;
    EACH_POINT(reader, last_radix) {
        v[at + q] = conjugate(mul(v[at + q], read_filter(filter + (line.filter + p * filter_step(fixed)), apart)));
    }
    TRANSFORM(REVERSED, return_twiddles, 1, true, writer, true)
#else
    TRANSFORM(RADICES, twiddles + line.k, fixed.done, FIRST, writer, false)
#endif
#if UNPACKS
    const cx highest = to_store(unpacked(v[0], v[0], broadcast(chirp[POINTS])), scale);
    unpack(v, cells, writer, last_radix, chirp);
#endif

    if (written_line >= fixed.lines) return;
    if (READ_ACROSS != WRITE_ACROSS) line = locate(fixed, written_line);
    target += line.target;
#if UNPACKS
    if (writer.t == 0) write_lanes(target + POINTS, highest);
#endif
    const uint final_radix = FUSED ? first_radix : last_radix;
    EACH_POINT(writer, final_radix) {
        uint position = line.target_position + p * target_step(fixed);
        if (!CUTS || position < fixed.target_length) {
            cx z = to_store(CHIRP_TARGET ? mul(conjugate(v[at + q]), broadcast(chirp[position])) : v[at + q], scale);
            write_lanes(target + p * target_step(fixed) * fixed.inner, z);
        }
    }
}
