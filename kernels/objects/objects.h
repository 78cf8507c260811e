// Finds the objects in images of labels, and their sizes and boxes. An object is one label of one image.
// Objects are numbered by image and then by label, through a bitmap of the labels that are present: `words`
// words an image, with `ranks` counting the bits before each word. So sparse labels cost one bit for each gap.
//
// An image is cut into blocks, and a piece is the part of an object in one block. A work-item takes a
// piece, so an object costs one update a block.
//
// It needs the defines of elements.h, with 4 or 8 LANES, RUN and GROUP. With REAL, TRUTH
// (the integer of its size) and an intensity that is not null, it also bounds each object's intensity.
#include "elements.h"

typedef VECTOR(int) ints;
typedef VECTOR(uint) uints;

typedef struct {
    int width, height, depth, images;
    int rows, planes;       // of a block, which is LANES wide; each at most 32
    int across, down, deep; // the blocks of an image
    int words, blocks, extras; // the last two count all the blocks, and the pieces beyond one a block
} geometry;

#if LANES == 8
#define FOLD_TO_FOUR(op, v) op((v).lo, (v).hi)
#define LANE_NUMBERS ((ints)(0, 1, 2, 3, 4, 5, 6, 7))
#else
#define FOLD_TO_FOUR(op, v) (v)
#define LANE_NUMBERS ((ints)(0, 1, 2, 3))
#endif
// Combines the lanes of a vector.
#define FOLD(op, v) op(op(FOLD_TO_FOUR(op, v).x, FOLD_TO_FOUR(op, v).z), op(FOLD_TO_FOUR(op, v).y, FOLD_TO_FOUR(op, v).w))
#define PLUS(a, b) ((a) + (b))
#define EITHER(a, b) ((a) | (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

// Loads the first `count` elements at a pointer, and zeros after them.
#define LOAD_SOME(type, target, pointer, count)                     \
    do {                                                            \
        LANE_ARRAY(type) some;                                      \
        EACH_LANE(l) some.lane[l] = l < (count) ? (pointer)[l] : 0; \
        (target) = some.all;                                        \
    } while (0)

typedef struct {
    int image, x, y, z, first; // its corner, and that pixel's index
    int columns, rows, planes; // `columns` may exceed LANES
} block;

INLINE block block_at(geometry g, uint number) {
    uint line = number / g.across, slab = line / g.down, image = slab / g.deep;
    block b = {image, (number - line * g.across) * LANES, (line - slab * g.down) * g.rows, (slab - image * g.deep) * g.planes};
    b.first = ((image * g.depth + b.z) * g.height + b.y) * g.width + b.x;
    b.columns = g.width - b.x, b.rows = min(g.rows, g.height - b.y), b.planes = min(g.planes, g.depth - b.z);
    return b;
}

// A GPU loads several rows at a time, so that the loads overlap. Those past the block's last repeat it.
#define BATCH (GPU ? 4 : 1)
#define EACH_ROW(k) UNROLL for (int k = 0; k < BATCH; k++)
#define ROW(array, g, b, y, z) ((array) + ((b).first + ((z) * (g).height + LESSER(y, (b).rows - 1)) * (g).width))
#define LOAD_ROWS(type, target, array, g, b, y, z)                                                              \
    do {                                                                                                        \
        if (GPU && (g).width % LANES == 0) EACH_ROW(k) target[k] = LOAD_ALIGNED(type, ROW(array, g, b, y + k, z)); \
        else if (!GPU && (b).columns >= LANES) EACH_ROW(k) LOAD_LOOSE(type, target[k], ROW(array, g, b, y + k, z)); \
        else EACH_ROW(k) LOAD_SOME(type, target[k], ROW(array, g, b, y + k, z), (b).columns);                   \
    } while (0)

// The lanes of row y that have the label. Without `select`, Oclgrind would count a true lane as 255.
INLINE ints lanes_with(uint label, ints row, block b, int y) { return select((ints)0, (ints)(y < b.rows ? -1 : 0), row == (int)label); }

// The least label above `after` in a block, if it has one, and its greatest label.
INLINE uint2 labels_in(global const int *labels, geometry g, block b, uint after) {
    uints gaps = ~0u, greatest = 0; // the gaps of labels up to `after` wrap round
    for (int z = 0; z < b.planes; z++)
        for (int y = 0; y < b.rows; y += BATCH) {
            uints rows[BATCH];
            LOAD_ROWS(uint, rows, (global const uint *)labels, g, b, y, z);
            EACH_ROW(k) gaps = LESSER(rows[k] - (after + 1), gaps), greatest = GREATER(rows[k], greatest);
        }
    return (uint2)(FOLD(LESSER, gaps) + after + 1, FOLD(GREATER, greatest));
}

// What a survey tells the host. A label beyond the bitmap, as a negative one is, raises BEYOND.
enum { BEYOND, EXTRAS };

// A work-item lists the pieces of a block: the first's label in `firsts`, or 0, and each other as a block and a label
// in `extras`, which has room for g.extras. Their order does not matter.
kernel void survey(global const int *restrict labels, geometry g, global uint *restrict firsts, global uint2 *restrict extras,
                   global uint *present, global uint *status) {
    uint number = get_global_id(0);
    if (number >= g.blocks) return;
    block b = block_at(g, number);
    uint2 found = labels_in(labels, g, b, 0);
    firsts[number] = found.y ? found.x : 0;
    if (!found.y) return;
    // An earlier block sets the bit of a label that is just outside this one, which keeps the atomics few.
    global const uint *corner = (global const uint *)labels + b.first;
    int plane = g.width * g.height, middle_row = b.rows / 2 * g.width, middle_plane = b.planes / 2 * plane;
    uint left = b.x ? corner[middle_plane + middle_row - 1] : 0, above = b.y ? corner[middle_plane - g.width] : 0;
    uint behind = b.z ? corner[middle_row - plane] : 0;
    for (;;) {
        uint label = found.x;
        if (label / 32 >= g.words) atomic_max(&status[BEYOND], label);
        else if (label != left && label != above && label != behind) atomic_or(&present[b.image * g.words + label / 32], 1u << label % 32);
        if (label == found.y) return;
        found = labels_in(labels, g, b, label);
        uint extra = atomic_add(&status[EXTRAS], 1);
        if (extra < g.extras) extras[extra] = (uint2)(number, found.x);
    }
}

kernel void count_bits(global const uint *restrict present, int count, global int *restrict counts) {
    long first = get_global_id(0) * (RUN / LANES);
    for (long i = first; i < min(first + RUN / LANES, (long)count); i++) counts[i] = popcount(present[i]);
}

INLINE int object_of(geometry g, int image, uint label, global const uint *present, global const int *ranks) {
    int word = image * g.words + label / 32;
    return ranks[word] + popcount(present[word] & ((1u << label % 32) - 1));
}

// The block and the label of this work-item's piece. The label is 0 if it has none.
INLINE uint2 own_piece(geometry g, global const uint *firsts, global const uint2 *extras) {
    uint item = get_global_id(0);
    return item < g.blocks ? (uint2)(item, firsts[item]) : item - g.blocks < g.extras ? extras[item - g.blocks] : (uint2)0;
}

// On a GPU, a team of neighbouring work-items pools its pieces. Each member takes one field of them all, so
// neighbouring pieces of an object cost one atomic, and those for an object's fields are adjacent.
#define TEAM 16

// Whether a team's piece k is the last of a run of one object. Work-items without a piece have the object −1.
INLINE bool ends_run(local const int *objects, int k) { return k == TEAM - 1 || objects[k] != objects[k + 1]; }

// The fields of an object's bounds. All start at 0 and only grow, so lower bounds are complemented. The
// intensity's are the high words of keys, which sort as their values do, with NaN last.
enum { SIZE, NOT_FIRST, END = NOT_FIRST + 3, NOT_LEAST = END + 3, GREATEST, LABEL, IMAGE, BOUNDS };

#ifdef REAL
typedef VECTOR(REAL) reals;

INLINE ulong key_of(real value) {
    ulong bits = sizeof(real) == 8 ? as_ulong((double)value + 0) : (ulong)as_uint((float)value + 0) << 32;
    return value != value ? ~0UL : (long)bits < 0 ? ~bits : bits | 1UL << 63;
}

// A NaN stays in `greatest`.
#define GREATER_OR_NAN(a, b) ((((a) > (b)) | ((a) != (a))) ? (a) : (b))

INLINE void widen(reals *least, reals *greatest, reals values, ints inside) {
    reals low = CONVERT(TRUTH, inside) ? values : *least, high = CONVERT(TRUTH, inside) ? values : *greatest;
    *least = LESSER(low, *least);
    *greatest = GREATER_OR_NAN(high, *greatest);
}

// The keys of the least and the greatest value in any lane.
INLINE ulong2 keys_of(reals least, reals greatest) {
    LANE_ARRAY(REAL) lows = {least}, highs = {greatest};
    real low = INFINITY, high = -INFINITY;
    UNROLL for (int l = 0; l < LANES; l++) low = LESSER(lows.lane[l], low), high = GREATER_OR_NAN(highs.lane[l], high);
    return (ulong2)(key_of(low), key_of(high));
}
#endif

// The bounds of one piece.
INLINE void bound_piece(global const int *labels, global const void *intensity, geometry g, block b, uint label, uint found[BOUNDS]) {
    ints counts = 0, row_bits = 0, plane_bits = 0;
#ifdef REAL
    reals least = INFINITY, greatest = -INFINITY;
#endif
    for (int z = 0; z < b.planes; z++)
        for (int y = 0; y < b.rows; y += BATCH) {
            ints inside[BATCH];
            LOAD_ROWS(int, inside, labels, g, b, y, z);
#ifdef REAL
            reals values[BATCH];
            if (intensity) LOAD_ROWS(REAL, values, (global const real *)intensity, g, b, y, z);
#endif
            EACH_ROW(k) {
                inside[k] = lanes_with(label, inside[k], b, y + k);
                counts -= inside[k], row_bits |= inside[k] & (int)(1u << (y + k)), plane_bits |= inside[k] & (int)(1u << z);
            }
#ifdef REAL
            if (intensity) EACH_ROW(k) widen(&least, &greatest, values[k], inside[k]);
#endif
        }
    ints lane_bits = (counts > 0) & (ints)1 << LANE_NUMBERS;
    uint taken[3] = {FOLD(EITHER, plane_bits), FOLD(EITHER, row_bits), FOLD(EITHER, lane_bits)}, corner[3] = {b.z, b.y, b.x};
    UNROLL for (int axis = 0; axis < 3; axis++) {
        found[NOT_FIRST + axis] = ~(corner[axis] + 31 - clz(taken[axis] & -taken[axis]));
        found[END + axis] = corner[axis] + 32 - clz(taken[axis]);
    }
#ifdef REAL
    if (intensity) {
        ulong2 keys = keys_of(least, greatest);
        found[NOT_LEAST] = ~keys.x >> 32, found[GREATEST] = keys.y >> 32;
    }
#endif
    found[SIZE] = FOLD(PLUS, counts), found[LABEL] = label, found[IMAGE] = b.image;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void bound(global const int *restrict labels, global const void *restrict intensity, geometry g, global const uint *restrict firsts,
           global const uint2 *restrict extras, global const uint *restrict present, global const int *restrict ranks, global uint *bounds) {
    const uint2 piece = own_piece(g, firsts, extras);
    uint found[BOUNDS] = {0};
    int object = -1;
    if (piece.y) {
        const block b = block_at(g, piece.x);
        object = object_of(g, b.image, piece.y, present, ranks);
        bound_piece(labels, intensity, g, b, piece.y, found);
    }
#if GROUP >= TEAM
    local uint pooled[GROUP][BOUNDS];
    local int objects[GROUP];
    const int item = get_local_id(0), team = item & -TEAM;
    UNROLL for (int field = 0; field < BOUNDS; field++) pooled[item][field] = found[field];
    objects[item] = object;
    barrier(CLK_LOCAL_MEM_FENCE);
    NO_UNROLL for (int field = item - team; field < BOUNDS; field += TEAM) {
        uint joined = 0;
        UNROLL for (int k = 0; k < TEAM; k++) {
            joined = field == SIZE ? joined + pooled[team + k][field] : max(joined, pooled[team + k][field]);
            if (!joined || !ends_run(objects + team, k)) continue;
            global uint *own = bounds + (long)objects[team + k] * BOUNDS + field;
            if (field == SIZE) atomic_add(own, joined);
            else atomic_max(own, joined);
            joined = 0;
        }
    }
#else
    if (object < 0) return;
    global uint *own = bounds + (long)object * BOUNDS;
    UNROLL for (int field = NOT_FIRST; field < LABEL; field++)
        if (field < NOT_LEAST || intensity) atomic_max(&own[field], found[field]);
    if (atomic_add(&own[SIZE], found[SIZE]) == 0) own[LABEL] = found[LABEL], own[IMAGE] = found[IMAGE];
#endif
}
