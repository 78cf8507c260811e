// With PACK above 1, that many tiles share a work-group. Dimension 0 of the group runs through the work-items
// of a tile, and dimension 1 through its tiles. The last group may have tiles beyond the data's end,
// whose work-items must still reach every barrier.

#ifndef PACK
#define PACK 1
#endif

INLINE int tile_in_group(void) { return PACK > 1 ? get_local_id(1) : 0; }

INLINE size_t tile_number(void) { return get_group_id(0) * PACK + tile_in_group(); }
