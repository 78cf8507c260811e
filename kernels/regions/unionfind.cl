// Labels regions in three passes. Nodes are numbered in raster order, and a set's root is always its
// least node, so the rank of a root among the roots is the label of its region.
//
// label_tiles  joins the nodes of a tile of TILE_WORDS words in local memory. It stores for each node
//              its head, the root within the tile, tile after tile; and for each word marks its heads.
// join_tiles   takes a work-item a word, and joins heads across the edges of tiles.
// paint        runs after a scan of the words' root counts, and writes a tile's labels.
//
// A tile's work-group has GROUP work-items, 1 on a CPU. Within a tile, 16·word + pair is a node.
#include "links.h"

#define TILE_NODES (16 * TILE_WORDS)
#define FOR_EACH_WORD(word) for (int word = get_local_id(0); word < TILE_WORDS; word += GROUP)

// Where a tile's node lies in local memory. The gap keeps work-items of adjacent words in different banks.
#define SPREAD(node) (GROUP == 1 ? (node) : (node) + ((node) >> 4))
#define SPREAD_NODES (17 * TILE_WORDS)

typedef struct {
    int row, column;
} place;

// That of a word of this work-group's tile. It may lie outside the picture.
INLINE place place_of(geometry g, int word) {
    int down = (uint)get_group_id(0) / g.tiles_across, across = get_group_id(0) - down * g.tiles_across;
    place p = {down * (TILE_WORDS >> g.tile_shift) + (word >> g.tile_shift),
               (across << g.tile_shift) + (word & ((1 << g.tile_shift) - 1))};
    return p;
}

INLINE bool exists(geometry g, place p) { return p.row < g.rows && p.column < g.words; }

INLINE int index_of(geometry g, place p) { return p.row * g.words + p.column; }

INLINE links links_in_tile(links all, geometry g, place p) {
    int last = (1 << g.tile_shift) - 1;
    return links_within(all, (p.row & ((TILE_WORDS >> g.tile_shift) - 1)) == 0, (p.column & last) == 0, (p.column & last) == last);
}

// Lowers a node's parent to `parent` if that is less, and returns the old one. Parents only ever fall,
// so work-items can share a forest without locks.
INLINE int lower_in_tile(local int *parents, int node, int parent) {
    if (GROUP > 1) return atomic_min(&parents[SPREAD(node)], parent);
    int old = parents[node];
    parents[node] = min(old, parent);
    return old;
}

INLINE int parent_in_tile(local int *parents, int node) {
    return GROUP > 1 ? atomic_or(&parents[SPREAD(node)], 0) : parents[node];
}

// Halves the path on the way up.
INLINE int root_in_tile(local int *parents, int node) {
    node = parent_in_tile(parents, node);
    for (int parent; (parent = parent_in_tile(parents, node)) != node;) {
        int grandparent = parent_in_tile(parents, parent);
        lower_in_tile(parents, node, grandparent);
        node = grandparent;
    }
    return node;
}

// If another work-item gave the greater root a parent first, that parent remains to be joined.
INLINE void join_in_tile(local int *parents, int a, int b) {
    a = root_in_tile(parents, a);
    b = root_in_tile(parents, b);
    while (a != b) {
        int high = max(a, b);
        b = min(a, b);
        int old = lower_in_tile(parents, high, b);
        a = old == high ? b : old;
    }
}

INLINE void join_each_in_tile(local int *parents, int word, uint pairs, int back) {
    for (; pairs; pairs &= pairs - 1) {
        int node = 16 * word + lowest_bit(pairs) / 2;
        join_in_tile(parents, node, node - back);
    }
}

// Gives each node of a word one of its links as its parent, and returns the links that remain.
INLINE links plant(local int *parents, int word, links l, int stride) {
    int parent = 16 * word - 1;
#pragma unroll
    for (int pair = 0; pair < 16; pair++) {
        int node = 16 * word + pair;
        uint bit = 1u << 2 * pair;
        int back = l.up & bit ? stride : l.up_left & bit ? stride + 1 : l.up_right & bit ? stride - 1 : 0;
        parent = l.left & bit ? parent : node - back;
        parents[SPREAD(16 * word) + pair] = parent;
    }
    links rest = {0, l.up & l.left, l.up_left & (l.left | l.up), l.up_right & (l.left | l.up | l.up_left)};
    return rest;
}

INLINE int node_in_picture(geometry g, int node) { return 16 * index_of(g, place_of(g, node >> 4)) + (node & 15); }

// Of the picture's forest only the heads that touch an edge of their tile are ever set or read.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void label_tiles(global const uint *restrict bits, geometry g, global ushort *restrict heads,
                 global uint *restrict marks, global int *restrict root_counts, global int *restrict forest) {
    local int parents[SPREAD_NODES];
    links unplanted[TILE_WORDS / GROUP];
    int stride = 16 << g.tile_shift;
    heads += get_group_id(0) * TILE_NODES;
    FOR_EACH_WORD(word) {
        place p = place_of(g, word);
        links l = {0, 0, 0, 0};
        if (exists(g, p)) l = links_in_tile(links_of(bits, g, p.row, p.column), g, p);
        unplanted[word / GROUP] = plant(parents, word, l, stride);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_WORD(word) {
        links l = unplanted[word / GROUP];
        join_each_in_tile(parents, word, l.up, stride);
        join_each_in_tile(parents, word, l.up_left, stride + 1);
        join_each_in_tile(parents, word, l.up_right, stride - 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_WORD(word) {
        place p = place_of(g, word);
        if (!exists(g, p)) continue;
        uint own_heads = 0, pairs = pairs_of(word_at(bits, g, p.row, p.column));
        union { ushort each[16]; uint4 halves[2]; } found;
        int parent = -1, head;
#pragma unroll
        for (int pair = 0; pair < 16; pair++) {
            int node = 16 * word + pair, sibling = parent;
            parent = parents[SPREAD(16 * word) + pair];
            own_heads |= (uint)(parent == node) << 2 * pair;
            if (GROUP == 1) { // a lone work-item has already flattened every earlier node
                head = parents[node] = parents[parent];
            } else if (parent != sibling) {
                for (head = parent; parents[SPREAD(head)] != head;) head = parents[SPREAD(head)];
            }
            found.each[pair] = head;
        }
        int index = index_of(g, p), last = (1 << g.tile_shift) - 1;
        ((global uint4 *)heads)[2 * word] = found.halves[0];
        ((global uint4 *)heads)[2 * word + 1] = found.halves[1];
        marks[index] = own_heads & pairs;
        root_counts[index] = popcount(own_heads & pairs);

        uint edge = word <= last || word >= TILE_WORDS - 1 - last ? ~0u : ((word & last) == 0) | ((word & last) == last) << 30;
        for (edge &= pairs; edge; edge &= edge - 1) {
            int root = node_in_picture(g, heads[16 * word + lowest_bit(edge) / 2]);
            forest[root] = root;
        }
    }
}

// The head of a pair, numbered as a node of the picture. Pair may be −1 or 16.
INLINE int head_of(global const ushort *heads, geometry g, int row, int column, int pair) {
    column += pair >> 4;
    int last = (1 << g.tile_shift) - 1, top = row & -(TILE_WORDS >> g.tile_shift);
    long tile = ((long)top << g.tile_shift) / TILE_WORDS * g.tiles_across + (column >> g.tile_shift);
    int head = heads[tile * TILE_NODES + 16 * (((row - top) << g.tile_shift) + (column & last)) + (pair & 15)];
    place p = {top + (head >> 4 >> g.tile_shift), (column & ~last) + (head >> 4 & last)};
    return 16 * index_of(g, p) + (head & 15);
}

// Climbs from both heads only until their paths meet, so that a large region's root is seldom touched.
// A head that stops being a root gets the odd bit beside its mark.
INLINE void join_heads(global int *forest, global uint *marks, global int *root_counts, int a, int b) {
    // Each is a node and its parent.
    int2 high = (int2)(a, atomic_or(&forest[a], 0)), low = (int2)(b, atomic_or(&forest[b], 0));
    while (high.y != low.y) {
        if (high.y < low.y) {
            int2 swapped = high;
            high = low;
            low = swapped;
        }
        if (high.x != high.y) {
            int grandparent = atomic_or(&forest[high.y], 0);
            if (grandparent != high.y) atomic_min(&forest[high.x], grandparent);
            high = (int2)(high.y, grandparent);
        } else if ((high.y = atomic_cmpxchg(&forest[high.x], high.x, low.y)) == high.x) {
            atomic_or(&marks[high.x >> 4], 2u << 2 * (high.x & 15));
            atomic_dec(&root_counts[high.x >> 4]);
            return;
        }
    }
}

kernel void join_tiles(global const uint *restrict bits, geometry g, global const ushort *restrict heads,
                       global uint *marks, global int *root_counts, global int *forest) {
    if (get_global_id(0) >= g.rows * g.words) return;
    int index = get_global_id(0);
    place p = {index / g.words, index % g.words};
    links any = {~0u, ~0u, ~0u, CONNECTIVITY == 8 ? ~0u : 0}, inner = links_in_tile(any, g, p);
    if ((inner.up_left & 1) && inner.up_right == any.up_right) return;
    links all = links_of(bits, g, p.row, p.column);
    // Two bits a pair: straight up or leftwards in the low word, diagonal in the high one.
    ulong crossing = upsample((all.up_left & ~inner.up_left) | (all.up_right & ~inner.up_right) << 1,
                              (all.left & ~inner.left) | (all.up & ~inner.up) << 1);
    for (int2 joined = -1; crossing; crossing &= crossing - 1) {
        int bit = 63 - clz(crossing & -crossing), pair = bit % 32 / 2;
        int other_row = p.row - (bit >= 32 || bit % 2), other_pair = pair + (bit % 2 ? bit / 32 : -1);
        int2 ends = (int2)(head_of(heads, g, p.row, p.column, pair), head_of(heads, g, other_row, p.column, other_pair));
        if (ends.x != joined.x || ends.y != joined.y) join_heads(forest, marks, root_counts, ends.x, ends.y);
        joined = ends;
    }
}

// Shortens the path on the way up. Other work-items may be doing the same.
INLINE int root_of(global int *forest, int node) {
    for (int parent = atomic_or(&forest[node], 0); parent != node;) {
        int grandparent = atomic_or(&forest[parent], 0);
        if (grandparent != parent) atomic_min(&forest[node], grandparent);
        node = parent;
        parent = grandparent;
    }
    return node;
}

// The roots among a word's marks.
INLINE uint roots_of(uint marks) { return marks & ~(marks >> 1) & EVEN_BITS; }

// Stores the labels of a word's heads. Ranks counts the roots before each word.
INLINE void label_heads(geometry g, int word, global const uint *marks, global const int *ranks,
                        global int *forest, local int *labels) {
    place p = place_of(g, word);
    int index = index_of(g, p), before_plane = ranks[(p.row - p.row % g.height) * g.words];
    int label = ranks[index] - before_plane;
    uint mine = marks[index];
#pragma unroll
    for (int pair = 0; pair < 16; pair++) labels[SPREAD(16 * word) + pair] = label += roots_of(mine) >> 2 * pair & 1;
    for (uint joined = mine >> 1 & EVEN_BITS; joined; joined &= joined - 1) {
        int pair = lowest_bit(joined) / 2, root = root_of(forest, 16 * index + pair);
        uint up_to_root = roots_of(marks[root >> 4]) << (30 - 2 * (root & 15));
        labels[SPREAD(16 * word) + pair] = ranks[root >> 4] - before_plane + popcount(up_to_root);
    }
}

#if GROUP == 1
typedef struct __attribute__((packed)) {
    int16 value;
} unaligned;

INLINE void paint_tile(global const uint *bits, geometry g, global const ushort *heads, local const int *labels, global int *out) {
    const uint16 lanes = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    FOR_EACH_WORD(word) {
        place p = place_of(g, word);
        if (!exists(g, p)) continue;
        uint set = word_at(bits, g, p.row, p.column);
        union { int each[16]; int16 all; } pairs;
#pragma unroll
        for (int pair = 0; pair < 16; pair++) pairs.each[pair] = labels[heads[16 * word + pair]];
        union { int each[32]; int16 halves[2]; } pixels;
        pixels.halves[0] = pairs.all.s0011223344556677 & -as_int16((uint16)set >> lanes & 1);
        pixels.halves[1] = pairs.all.s8899aabbccddeeff & -as_int16((uint16)(set >> 16) >> lanes & 1);
        global int *first = out + (p.row * g.width + 32 * p.column);
        int rest = g.width - 32 * p.column;
        if (rest >= 32) {
            ((global unaligned *)first)[0].value = pixels.halves[0];
            ((global unaligned *)first)[1].value = pixels.halves[1];
        } else {
            for (int x = 0; x < rest; x++) first[x] = pixels.each[x];
        }
    }
}
#else
// Each 32 work-items take a word, so that their stores are adjacent.
INLINE void paint_tile(global const uint *bits, geometry g, global const ushort *heads, local const int *labels, global int *out) {
    enum { batch = 8 };
    int lane = get_local_id(0) % 32;
    for (int first = get_local_id(0) / 32; first < TILE_WORDS; first += batch * GROUP / 32) {
        int pixel[batch], head[batch];
        uint set[batch];
#pragma unroll
        for (int i = 0; i < batch; i++) {
            place p = place_of(g, first + i * GROUP / 32);
            bool inside = p.row < g.rows && 32u * p.column + lane < g.width;
            pixel[i] = inside ? p.row * g.width + 32 * p.column + lane : -1;
            head[i] = inside ? heads[16 * (first + i * GROUP / 32) + lane / 2] : 0;
            set[i] = inside ? bits[pixel[i] >> 5] : 0;
        }
#pragma unroll
        for (int i = 0; i < batch; i++)
            if (pixel[i] >= 0) out[pixel[i]] = set[i] >> (pixel[i] & 31) & 1 ? labels[SPREAD(head[i])] : 0;
    }
}
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void paint(global const uint *restrict bits, geometry g, global const ushort *restrict heads,
           global const uint *restrict marks, global const int *restrict ranks, global int *forest,
           global int *restrict out) {
    local int labels[SPREAD_NODES];
    FOR_EACH_WORD(word) {
        if (exists(g, place_of(g, word))) label_heads(g, word, marks, ranks, forest, labels);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    paint_tile(bits, g, heads + get_group_id(0) * TILE_NODES, labels, out);
}
