// A flood lowers each pixel's cell to what its lowest neighbour offers, until nothing changes. Cells only
// fall, and a lower neighbour never offers more, so the end is the same in any order of work.
//
// It needs the defines REAL, WIDE (REAL is double), RANK (2 or 3), and DEPTHS. With DEPTHS a cell is a level
// and a depth, and neighbours share a face. Without, it is a level, and neighbours share a corner.

// A key is an integer that sorts as its real does.
#if WIDE
typedef ulong key;
#define AS_KEY as_ulong
#else
typedef uint key;
#define AS_KEY as_uint
#endif
#define LAST_KEY (~(key)0)
#define SIGN_BIT (~(LAST_KEY >> 1))

INLINE key key_of(real value) {
    key bits = AS_KEY(value + (real)0); // which turns −0 into 0
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

// floor_of is the lowest cell that a pixel on this ground can have, and `deeper` is one step on from a cell.
// A cell with every bit set is dry. A wall is dry for good, since its ground is LAST_KEY.
#if DEPTHS && WIDE
typedef ulong2 cell;
INLINE cell floor_of(key ground) { return (cell)(ground, ~0UL); }
INLINE cell deeper(cell c) { return (cell)(c.x, c.y + 1); }
INLINE bool lower(cell a, cell b) { return a.x < b.x || (a.x == b.x && (long)a.y < (long)b.y); }
#else
#if DEPTHS
typedef ulong cell;
INLINE cell floor_of(key ground) { return (ulong)ground << 32 | UINT_MAX; }
#else
typedef key cell;
INLINE cell floor_of(key ground) { return ground; }
#endif
INLINE cell deeper(cell c) { return c + DEPTHS; }
INLINE bool lower(cell a, cell b) { return a < b; }
#endif
#define DRY floor_of(LAST_KEY)

// What a neighbour that is not dry offers a pixel.
INLINE cell offer(cell from, cell floor) { return lower(deeper(from), floor) ? floor : deeper(from); }

// The steps to the neighbours, in C order.
#define VOLUME (RANK == 3)
#define EACH_NEIGHBOUR(dx, dy, dz) \
    UNROLL for (int dz = -VOLUME; dz <= VOLUME; dz++) UNROLL for (int dy = -1; dy <= 1; dy++) UNROLL for (int dx = -1; dx <= 1; dx++) \
        if ((dx || dy || dz) && (!DEPTHS || dx * dx + dy * dy + dz * dz == 1))

// Cells lie in one padded array, in which a wall surrounds each image. Images follow each other along
// y in 2-D, and along z in 3-D.
typedef struct {
    int width, height, depth; // of an image
    int rows, runs;           // of all the images, and the runs of RUN pixels in a row
    int pitch, lines, planes; // the sides of the padded array
    int tiles_x, tiles_y;
} geometry;

// The pixels [start, end) of a row. Pixel x is at `first + x` in the images, and `padded + x` among the cells.
typedef struct {
    int start, end, first, padded, y, z, image;
} run;

// The run of this work-item, which is empty past the last.
INLINE run own_run(geometry g) {
    uint item = get_global_id(0), row = item / g.runs, plane = row / g.height, image = VOLUME ? plane / g.depth : plane;
    run r = {(item - row * g.runs) * RUN, 0, row * g.width, 0, row - plane * g.height, VOLUME ? plane - image * g.depth : 0, image};
    r.end = row < g.rows ? r.start + min(RUN, g.width - r.start) : 0;
    r.padded = ((plane + VOLUME * (2 * image + 1)) * (g.height + 2) + r.y + 1) * g.pitch + 1;
    return r;
}

#if GROUP == 1
typedef ulong __attribute__((aligned(1))) eight_bytes;
#define EIGHT_SEEDS(pointer) (*(global const eight_bytes *)(pointer))

// The first x before `end` that has a seed, or else `end`. It may read seven bytes beyond that.
INLINE long next_seed(global const uchar *seeds, long x, long end) {
    while (x + 32 <= end && !(EIGHT_SEEDS(seeds + x) | EIGHT_SEEDS(seeds + x + 8) | EIGHT_SEEDS(seeds + x + 16) | EIGHT_SEEDS(seeds + x + 24))) x += 32;
    while (x < end && !EIGHT_SEEDS(seeds + x)) x += 8;
    while (x < end && !seeds[x]) x++;
    return x < end ? x : end;
}
#endif
