// Finds each plane's level from a histogram, and marks the values above it.
//
// A plane has `size` consecutive values of type IN, and is cut into `parts` parts. A work-group of
// GROUP work-items (one on a CPU) takes a part, in aligned vectors of LANES values and the few
// that lie before and after those. A launch serves the planes from `first` on, and the scratch
// arrays count planes from there. Counts are exact, so the parts do not affect the result.
// A SMALL plane is one part, and one kernel takes all the steps.

#include "elements.h"
#include "level.h"

typedef VECTOR(REAL) lanes;

// The values from begin to end, of which those from head to tail are whole vectors.
typedef struct { long begin, head, tail, end; } Part;

INLINE Part own_part(long first, long size, int parts) {
    const uint plane = (uint)get_group_id(0) / parts, part = (uint)get_group_id(0) % parts;
    const long start = (first + plane) * size, length = (((uint)size - 1) / parts / 1024 + 1) * 1024L;
    Part p;
    p.begin = start + min(part * length, size);
    p.end = min(p.begin + length, start + size);
    p.head = min((p.begin + LANES - 1) & -LANES, p.end);
    p.tail = max(p.end & -LANES, p.head);
    return p;
}

#define EACH_VECTOR(i, p) _Pragma("unroll 4") for (long i = p.head + get_local_id(0) * LANES; i < p.tail; i += GROUP * LANES)
#define EACH_LEFTOVER(i, p) \
    NO_UNROLL for (long n = p.begin + get_local_id(0), i; i = n < p.head ? n : n - p.head + p.tail, i < p.end; n += GROUP)

INLINE lanes load(global const IN *at) { return CONVERT(REAL, LOAD_ALIGNED(IN, at)); }

#if INTEGERS
#define IF_FINITE(x, value, other) (value)
#else
#define IF_FINITE(x, value, other) (x - x == 0 ? value : other)
#endif
#define LESSER(a, b) (a < b ? a : b)
#define GREATER(a, b) (a > b ? a : b)

INLINE real2 joined(real2 a, real2 b) { return (real2)(LESSER(a.x, b.x), GREATER(a.y, b.y)); }

// Joins the extents of all work-items. Only the first gets the result.
INLINE real2 join_group(real2 own, local real2 *shared) {
    const int item = get_local_id(0);
    for (int half_size = GROUP / 2; half_size > 0; half_size /= 2) {
        if (item >= half_size && item < 2 * half_size) shared[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < half_size) own = joined(own, shared[item + half_size]);
    }
    return own;
}

// The least and the greatest finite value of a part, for the first work-item.
INLINE real2 extent_of(global const IN *in, Part p, local real2 *shared) {
    LANE_ARRAY(REAL) least = {(lanes)INFINITY}, greatest = {(lanes)-INFINITY};
    lanes low = least.all, high = greatest.all;
    EACH_VECTOR(i, p) {
        const lanes x = load(in + i), finite = IF_FINITE(x, x, (lanes)NAN);
        low = LESSER(finite, low), high = GREATER(finite, high);
    }
    least.all = low, greatest.all = high;
    real2 own = (real2)(INFINITY, -INFINITY);
    UNROLL for (int l = 0; l < LANES; l++) own = joined((real2)(least.lane[l], greatest.lane[l]), own);
    EACH_LEFTOVER(i, p) {
        const real x = in[i];
        own = joined((real2)IF_FINITE(x, x, NAN), own);
    }
    return join_group(own, shared);
}

// Bytes have a bin for each value of their type.
#define BYTE_EXTENT ((IN)-1 < 0 ? (real2)(-128, 127) : (real2)(0, 255))

// A CPU counts neighbouring lanes in separate copies, so that equal values do not wait for one another.
#if GPU
#define COUNT(bin) atomic_inc(own + SLOT(bin))
#else
#define COUNT(bin) own[bin]++
#endif
#define COPIES (GPU || SMALL ? 1 : BINS == 256 ? 8 : 2)

// Values that are not finite go to one bin more, which is dropped.
#define SLOTS (COPIES * (SLOT(BINS) + 1))
#define BIN(type, position) IF_FINITE(position, LESSER(position, (type)(BINS - 1)), (type)BINS)

INLINE void count_part(global const IN *in, Part p, real4 scale, local uint *own) {
    LANE_ARRAY(int) copy;
    UNROLL for (int l = 0; l < LANES; l++) copy.lane[l] = l % COPIES * (BINS + 1);
    EACH_VECTOR(i, p) {
        if (sizeof(IN) == 1 && GPU == 0) { // a byte is its own bin
            UNROLL for (int l = 0; l < LANES; l++) COUNT((int)in[i + l] + ((IN)-1 < 0 ? 128 : 0) + copy.lane[l]);
            continue;
        }
        const lanes position = POSITION(load(in + i), scale);
        const LANE_ARRAY(int) bin = {CONVERT(int, BIN(lanes, position)) + copy.all};
        UNROLL for (int l = 0; l < LANES; l++) COUNT(bin.lane[l]);
    }
    EACH_LEFTOVER(i, p) {
        const real position = POSITION((real)in[i], scale);
        COUNT((int)BIN(real, position));
    }
}

INLINE void mark_part(global const IN *in, Part p, real level, global uchar *out) {
    const uchar one = min(get_work_dim(), 1u); // not a constant, since Oclgrind widens a true lane to 255
    EACH_VECTOR(i, p) STORE_ALIGNED(uchar, out + i, CONVERT(uchar, load(in + i) > level) & one);
    EACH_LEFTOVER(i, p) out[i] = (real)in[i] > level;
}

#if SMALL
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void threshold_planes(global const IN *restrict in, global uchar *restrict out, global real *restrict levels, long first, long size, int li) {
    local real2 shared[GROUP];
    local uint own[SLOTS];
    local Chunks chunks;
    local real4 scale;
    local real level;
    const Part p = own_part(first, size, 1);
    const int item = get_local_id(0);
    for (int slot = item; slot < SLOTS; slot += GROUP) own[slot] = 0;
    const real2 extent = sizeof(IN) > 1 ? extent_of(in, p, shared) : BYTE_EXTENT;
    if (item == 0) scale = scale_for(extent.x, extent.y);
    barrier(CLK_LOCAL_MEM_FENCE);
    count_part(in, p, scale, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    const real found = level_of(own, scale, li, &chunks);
    if (item == 0) level = found, levels[first + get_group_id(0)] = CANONICAL(found);
    barrier(CLK_LOCAL_MEM_FENCE);
    mark_part(in, p, level, out);
}
#else
kernel void extents(global const IN *restrict in, global real2 *restrict out, long first, long size, int parts) {
    local real2 shared[GROUP];
    const real2 extent = extent_of(in, own_part(first, size, parts), shared);
    if (get_local_id(0) == 0) out[get_group_id(0)] = extent;
}

// Places a plane's bins, and empties them. A work-group takes a plane.
kernel void place_bins(global const real2 *restrict extents, global real4 *restrict scales, global uint *restrict counts, int parts) {
    local real2 shared[GROUP];
    const int plane = get_group_id(0);
    for (int bin = get_local_id(0); bin < BINS; bin += GROUP) counts[plane * BINS + bin] = 0;
    real2 own = sizeof(IN) > 1 ? (real2)(INFINITY, -INFINITY) : BYTE_EXTENT;
    if (sizeof(IN) > 1)
        for (int part = get_local_id(0); part < parts; part += GROUP) own = joined(extents[plane * parts + part], own);
    own = join_group(own, shared);
    if (get_local_id(0) == 0) scales[plane] = scale_for(own.x, own.y);
}

kernel void histogram(global const IN *restrict in, global const real4 *restrict scales, global uint *restrict counts, long first, long size,
                      int parts) {
    local uint own[SLOTS];
    const int plane = (uint)get_group_id(0) / parts;
    for (int slot = get_local_id(0); slot < SLOTS; slot += GROUP) own[slot] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    count_part(in, own_part(first, size, parts), scales[plane], own);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = get_local_id(0); bin < BINS; bin += GROUP) {
        uint count = 0;
        for (int c = 0; c < COPIES; c++) count += own[c * (BINS + 1) + bin];
        if (count > 0) atomic_add(counts + plane * BINS + bin, count);
    }
}

// A work-group takes a plane.
kernel void find_level(global const uint *restrict counts, global const real4 *restrict scales, global real *restrict levels, int li) {
    local Chunks chunks;
    const int plane = get_group_id(0);
    const real level = level_of(counts + plane * BINS, scales[plane], li, &chunks);
    if (get_local_id(0) == 0) levels[plane] = level;
}
#endif

// With no `found` levels, every plane has `value`.
kernel void mark(global const IN *restrict in, global const real *restrict found, real value, global uchar *restrict out,
                 global real *restrict levels, long first, long size, int parts) {
    const uint plane = (uint)get_group_id(0) / parts;
    const real level = found ? found[plane] : value;
    if (get_group_id(0) == plane * parts && get_local_id(0) == 0) levels[first + plane] = CANONICAL(level);
    mark_part(in, own_part(first, size, parts), level, out);
}
