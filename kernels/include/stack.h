// Work on a stack of images of up to three axes, as internal/compute/stack launches it. It needs the
// defines REAL, LANES, ROWS and SPREAD.
//
// A work-item takes a tile: ROWS rows of one plane, from column `left` to `right`, LANES columns at a
// time. On a GPU that is one column, and neighbouring work-items have neighbouring columns; with SPREAD
// it is every `across`-th column from there on, so that several share the cost of finding the tile.

#include "border.h"
#include "vectors.h"

// How each image is stored: the sides with any margins, and where the image's first sample lies.
typedef struct {
    int depth, height, width, z, y, x;
} Box;

typedef struct {
    uint count, across, down, depth;
    int columns, width;
} Tiles;

typedef struct {
    int image, z, y, left, right;
} Tile;

// It is false for a work-item beyond the last tile.
INLINE bool find_tile(Tiles tiles, Tile *tile) {
    uint item = get_global_id(0), band = item / tiles.across, plane = band / tiles.down;
    tile->image = plane / tiles.depth, tile->z = plane % tiles.depth, tile->y = band % tiles.down * ROWS;
    tile->left = item % tiles.across * tiles.columns;
    tile->right = SPREAD ? tiles.width : min(tile->left + tiles.columns, tiles.width);
    return item < tiles.count;
}

#if SPREAD
#define EACH_COLUMN(x, tile) NO_UNROLL for (int x = tile.left; x < tile.right; x += tiles.across)
#elif LANES == 1
#define EACH_COLUMN(x, tile) for (int x = tile.left, once = 1; once; once = 0)
#else
#define EACH_COLUMN(x, tile) for (int x = tile.left; x < tile.right; x += LANES)
#endif
#define EACH_ROW(r) UNROLL for (int r = 0; r < ROWS; r++)

// The numbers of the lanes, as reals.
#define LANE_OFFSETS CONVERT_LANES(REAL, LANE_NUMBERS)

// The offset of the sample (z, y, 0) of an image.
INLINE long row_offset(Box box, int image, int z, int y) {
    return (((long)image * box.depth + z + box.z) * box.height + y + box.y) * box.width + box.x;
}

// A Column is where to read LANES samples of a row that a border mode extends. BORDER_CONSTANT gives zeros.
typedef struct {
    int x, width, mode;
} Column;

#if LANES == 1
INLINE Column column_at(int x, int width, int mode) { return (Column){border_index(x, width, mode), width, mode}; }

INLINE lanes load_column(global const real *row, Column column) {
    real value = row[max(column.x, 0)];
    return column.mode == BORDER_CONSTANT && column.x < 0 ? 0 : value;
}

INLINE void store_column(global real *row, int x, int width, lanes value) { row[x] = CANONICAL(value); }
#else
INLINE Column column_at(int x, int width, int mode) { return (Column){x, width, mode}; }

static __attribute__((noinline)) void gather_lanes(real *values, global const real *row, int x, int width, int mode) {
    NO_UNROLL for (int l = 0; l < LANES; l++) {
        int i = border_index(x + l, width, mode);
        values[l] = i < 0 ? 0 : row[i];
    }
}

INLINE lanes load_column(global const real *row, Column column) {
    if (column.x >= 0 && column.x + LANES <= column.width) return LOAD_LANES(global, row + column.x);
    real values[LANES];
    gather_lanes(values, row, column.x, column.width, column.mode);
    return LOAD_LANES(private, values);
}

// Stores the lanes that lie within the width.
INLINE void store_column(global real *row, int x, int width, lanes value) {
    value = CANONICAL(value);
    if (x + LANES <= width) {
        STORE_LANES(global, row + x, value);
        return;
    }
    real values[LANES];
    STORE_LANES(private, values, value);
    NO_UNROLL for (int l = 0; l < width - x; l++) row[x + l] = values[l];
}
#endif
