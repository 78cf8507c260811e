// The kernel `flood`, in which a work-group brings one tile of TILE_X × TILE_Y × TILE_Z cells to rest.
// Tiles take turns by colour, and neighbours differ in colour, so the cells around a tile never change
// while it runs. Launches count from 1. A tile runs in its first turn, and after a neighbour has woken it.
// woken[0] is the last launch that woke any tile, and woken[1 + t] the last that woke tile t.
//
// On a CPU each cell also has a byte in `seeds`, which tells where to begin: at a marker or, without DEPTHS, at a
// cell that may fall.
#include "cells.h"
#include "vectors.h"

#define COLOURS (DEPTHS ? 2 : 1 << RANK)
#define TILE ((int3)(TILE_X, TILE_Y, TILE_Z))
#define TILE_CELLS (TILE_X * TILE_Y * TILE_Z)

// This work-group's tile, among those of the launch's colour. It may lie outside the array.
INLINE int3 own_tile(geometry g, int launch) {
    uint across = (g.tiles_x + 1) / 2, down = DEPTHS ? g.tiles_y : (g.tiles_y + 1) / 2, group = get_group_id(0);
    int3 t = (int3)((int)(group % across), (int)(group / across % down), (int)(group / across / down));
    if (DEPTHS) return (int3)(2 * t.x + ((t.y + t.z + launch) & 1), t.y, t.z);
    return 2 * t + (int3)(launch & 1, launch >> 1 & 1, launch >> 2 & VOLUME);
}

// Tiles begin after the left wall, so that an image as wide as a tile needs only one.
INLINE int3 corner_of(int3 tile) { return tile * TILE + (int3)(1, 0, 0); }

INLINE int slot_of(geometry g, int x, int y, int z) { return 1 + (z * g.tiles_y + y) * g.tiles_x + x; }

INLINE bool is_awake(geometry g, int3 tile, global const int *woken, int launch) {
    return tile.x < g.tiles_x && tile.y < g.tiles_y && tile.z * TILE_Z < g.planes &&
           launch - woken[slot_of(g, tile.x, tile.y, tile.z)] <= COLOURS;
}

// Wakes the tile of the cell at x, y, z.
INLINE void wake(geometry g, int x, int y, int z, global int *woken, int launch) {
    woken[slot_of(g, (x - 1) / TILE_X, y / TILE_Y, z / TILE_Z)] = launch;
}

INLINE bool in_tile(uint x, uint y, uint z) { return x < TILE_X && y < TILE_Y && z < TILE_Z; }

// The cell of a tile with the given number, in C order.
INLINE int3 place_of(uint n) { return (int3)((int)(n % TILE_X), (int)(n / TILE_X % TILE_Y), (int)(n / TILE_X / TILE_Y)); }

#if GROUP == 1
// A CPU keeps a queue of the cells that have fallen, and so works in proportion to what changes.
kernel void flood(global const key *restrict ground, global cell *restrict cells, global const uchar *restrict seeds, geometry g, global int *woken, int launch) {
    int3 tile = own_tile(g, launch), corner = corner_of(tile);
    if (!is_awake(g, tile, woken, launch)) return;
    ushort queue[TILE_CELLS];
    bool queued[TILE_CELLS];
    uint head = 0, tail = 0;
    for (int n = 0; n < TILE_CELLS; n++) queued[n] = false;

    const int plane = g.lines * g.pitch, origin = corner.z * plane + corner.y * g.pitch + corner.x;
    const int3 size = min(TILE, (int3)(g.pitch, g.lines, g.planes) - corner);
    const bool is_first = launch <= COLOURS;
    for (int z = 0; z < size.z; z++)
        for (int y = 0; y < size.y; y++) {
            bool on_face = y == 0 || y == TILE_Y - 1 || (VOLUME && (z == 0 || z == TILE_Z - 1));
            int row = origin + z * plane + y * g.pitch;
            UNROLL for (int x = 0; x <= TILE_X; x += 64) PREFETCH(seeds + row + 8L * g.pitch + x);
            for (int x = 0; x < size.x; x++) {
                // Within a row only seeds can start anything, and only in the first turn or on a face.
                if (x > 0 && !(DEPTHS && on_face)) x = on_face || is_first ? next_seed(seeds + row, x, size.x - 1) : size.x - 1;
                int i = row + x;
                if (!DEPTHS && !seeds[i]) continue;
                cell mine = cells[i], least = mine, floor = floor_of(ground[i]);
                // Markers start a watershed, so at first only its cells on a face have anything to take.
                bool spreads = DEPTHS && is_first && lower(mine, DRY);
                if ((!DEPTHS || on_face || x == 0 || x == TILE_X - 1) && lower(floor, mine)) {
                    EACH_NEIGHBOUR(dx, dy, dz) {
                        cell other = cells[i + dz * plane + dy * g.pitch + dx];
                        least = lower(other, least) ? other : least;
                    }
                    if (lower(least, mine) && lower(offer(least, floor), mine)) cells[i] = offer(least, floor), spreads = true;
                }
                if (spreads) queued[queue[tail++] = (z * TILE_Y + y) * TILE_X + x] = true;
            }
        }

    while (head != tail) {
        int n = queue[head++ % TILE_CELLS];
        int3 p = place_of(n);
        int i = origin + p.z * plane + p.y * g.pitch + p.x;
        cell mine = cells[i];
        queued[n] = false;
        EACH_NEIGHBOUR(dx, dy, dz) {
            int j = i + dz * plane + dy * g.pitch + dx, m = n + (dz * TILE_Y + dy) * TILE_X + dx;
            cell offered = offer(mine, floor_of(ground[j]));
            if (!lower(offered, cells[j])) continue;
            if (in_tile(p.x + dx, p.y + dy, p.z + dz)) {
                cells[j] = offered;
                if (!queued[m]) queued[queue[tail++ % TILE_CELLS] = m] = true;
            } else {
                wake(g, corner.x + p.x + dx, corner.y + p.y + dy, corner.z + p.z + dz, woken, launch);
                woken[0] = launch;
            }
        }
    }
}
#else
#define OWN (TILE_CELLS / GROUP)
#define HALO_X (TILE_X + 2)
#define HALO_Y (TILE_Y + 2)
#define HALO_CELLS (HALO_X * HALO_Y * (TILE_Z + 2 * VOLUME))

// A work-item's cell k. Its OWN cells are adjacent along y.
INLINE int3 own_place(int k) {
    uint item = get_local_id(0);
    return place_of(item % TILE_X + (item / TILE_X * OWN + k) * TILE_X);
}

INLINE int halo_index(int3 p) { return ((p.z + VOLUME) * HALO_Y + p.y + 1) * HALO_X + p.x + 1; }

// The index of a cell, or −1 outside the array.
INLINE int index_of(geometry g, int3 p) {
    return (uint)p.x < g.pitch && (uint)p.y < g.lines && (uint)p.z < g.planes ? (p.z * g.lines + p.y) * g.pitch + p.x : -1;
}

// A GPU holds the tile and its halo in local memory, and updates every cell in each step.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void flood(global const key *restrict ground, global cell *restrict cells, global const uchar *restrict seeds, geometry g, global int *woken, int launch) {
    local cell near[HALO_CELLS];
    local int last_change;
    const int3 tile = own_tile(g, launch), corner = corner_of(tile);
    if (!is_awake(g, tile, woken, launch)) return;
    key grounds[OWN];
    UNROLL for (int k = 0; k < OWN; k++) {
        int i = index_of(g, corner + own_place(k));
        grounds[k] = i < 0 ? LAST_KEY : ground[i];
    }
    UNROLL for (int first = 0; first < HALO_CELLS; first += GROUP) {
        int n = first + get_local_id(0);
        int3 p = (int3)(n % HALO_X - 1, n / HALO_X % HALO_Y - 1, n / HALO_X / HALO_Y - VOLUME);
        // With two colours, the tiles that touch at an edge run now too.
        bool is_unused = DEPTHS && !in_tile(p.x, 0, 0) + !in_tile(0, p.y, 0) + !in_tile(0, 0, p.z) > 1;
        int i = is_unused ? -1 : index_of(g, corner + p);
        if (n < HALO_CELLS) near[n] = i < 0 ? DRY : cells[i];
    }
    if (get_local_id(0) == 0) last_change = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    const int own = halo_index(own_place(0));
    cell mine[OWN];
    UNROLL for (int k = 0; k < OWN; k++) mine[k] = near[own + k * HALO_X];
    uint ever_fell = 0;
    int step = 0;
    do {
        uint fell = 0;
        UNROLL for (int k = 0; k < OWN; k++) {
            cell least = mine[k], floor = floor_of(grounds[k]);
            if (!lower(floor, least)) continue;
            EACH_NEIGHBOUR(dx, dy, dz) {
                bool is_own = !dx && !dz && k + dy >= 0 && k + dy < OWN;
                cell other = is_own ? mine[(k + dy + OWN) % OWN] : near[own + (dz * HALO_Y + k + dy) * HALO_X + dx];
                least = lower(other, least) ? other : least;
            }
            if (lower(least, mine[k]) && lower(offer(least, floor), mine[k])) mine[k] = offer(least, floor), fell |= 1 << k;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        step++;
        if (fell) {
            UNROLL for (int k = 0; k < OWN; k++) near[own + k * HALO_X] = mine[k];
            last_change = step;
            ever_fell |= fell;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (last_change == step);

    for (int k = 0; ever_fell >> k; k++) {
        if (!(ever_fell >> k & 1)) continue;
        int3 p = own_place(k), at = corner + p;
        cell fallen = near[own + k * HALO_X];
        cells[index_of(g, at)] = fallen;
        if (in_tile(p.x - 1, p.y - 1, p.z - VOLUME) && in_tile(p.x + 1, p.y + 1, p.z + VOLUME)) continue;
        EACH_NEIGHBOUR(dx, dy, dz) {
            if (in_tile(p.x + dx, p.y + dy, p.z + dz)) continue;
            cell other = near[own + (dz * HALO_Y + k + dy) * HALO_X + dx];
            if (lower(fallen, other) && lower(offer(fallen, floor_of(ground[index_of(g, at + (int3)(dx, dy, dz))])), other)) {
                wake(g, at.x + dx, at.y + dy, at.z + dz, woken, launch);
                woken[0] = launch;
            }
        }
    }
}
#endif
