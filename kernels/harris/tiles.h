// The pixels that can be corners, MARGIN or more from each edge, are cut into tiles, a work-group
// of GROUP work-items each. A tile lists its corners in a segment of its own of scores and
// positions, which has room for as many strict maxima as the tile can hold.

#include "packed.h"

typedef struct {
    int width, height;           // of a plane
    int tile_width, tile_height; // the last of a row or column may be smaller
    int across, per_plane, all;  // numbers of tiles
    int capacity;                // of a segment
} tiling;

// Increments a work-group's counter, and returns its old value.
INLINE int claim_slot(local int *count) { return GROUP == 1 ? (*count)++ : atomic_inc(count); }

INLINE long segment_of(tiling t, int tile) { return (long)tile * t.capacity; }
