// Labels regions in three passes, or four in a volume. Nodes are numbered in raster order, and a set's root is always its
// least node, so the rank of a root among the roots is the label of its region.
//
// label_tiles   joins the nodes of a tile of TILE_WORDS words in local memory. The root of a node within
//               its tile is called its head. The kernel stores each node's head, tile after tile, and
//               for each word a mask (`marks`) of the nodes that are heads.
// join_tiles    joins heads across the edges of tiles, in a union-find forest in global memory.
// join_planes   does the same between the planes of a volume.
// write_labels  runs after a prefix sum of the words' root counts, and writes a tile's labels.
//
// A tile's work-group has GROUP work-items, 1 on a CPU, which passes over empty words. Within a tile,
// 16·word + pair is a node. With STREAMING, rows are whole words.
#include "elements.h"
#include "links.h"

#define TILE_NODES (16 * TILE_WORDS)
#define FOR_EACH_WORD(word) for (int word = get_local_id(0); word < TILE_WORDS; word += GROUP)

// Where a tile's node lies in local memory. The gap keeps work-items of adjacent words in different banks.
#define SPREAD(node) (GROUP == 1 ? (node) : (node) + ((node) >> 4))
#define SPREAD_NODES (17 * TILE_WORDS)

typedef struct {
    int row, column;
} position;

// The position of a word of this work-group's tile. It may lie outside the image.
INLINE position position_of(geometry g, int word) {
    int down = (uint)get_group_id(0) / g.tiles_across, across = get_group_id(0) - down * g.tiles_across;
    position p = {down * (TILE_WORDS >> g.tile_shift) + (word >> g.tile_shift),
               (across << g.tile_shift) + (word & ((1 << g.tile_shift) - 1))};
    return p;
}

INLINE bool exists(geometry g, position p) { return p.row < g.rows && p.column < g.words; }

INLINE int index_of(geometry g, position p) { return p.row * g.words + p.column; }

INLINE links links_in_tile(links all, geometry g, position p) {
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

// Finds the root, with path halving.
INLINE int root_in_tile(local int *parents, int node) {
    node = parent_in_tile(parents, node);
    for (int parent; (parent = parent_in_tile(parents, node)) != node;) {
        int grandparent = parent_in_tile(parents, parent);
        lower_in_tile(parents, node, grandparent);
        node = grandparent;
    }
    return node;
}

// Joins the sets of a and b. If another work-item has given the greater root a parent meanwhile, the
// loop goes on to join that parent.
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

// One loop serves all directions, so that the work-items of a GPU diverge less.
INLINE void join_each_in_tile(local int *parents, int word, links l, int stride) {
    for (uint straight_or_left = l.up | l.up_left << 1, right = l.up_right; straight_or_left | right;) {
        int bit = lowest_bit(straight_or_left ? straight_or_left : right), node = 16 * word + bit / 2;
        join_in_tile(parents, node, node - stride + (straight_or_left ? -(bit & 1) : 1));
        if (straight_or_left) straight_or_left &= straight_or_left - 1;
        else right &= right - 1;
    }
}

#if GROUP == 1
#define PAIRS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define PAIR_BITS ((int16)1 << 2 * PAIRS)

// True in each lane whose pair is among `pairs`.
INLINE int16 has(uint pairs, int16 pair) { return ((int16)pairs << (31 - 2 * pair)) < 0; }

// Gives each pair the parent of the first pair of its horizontal run. That pair is the highest set bit of
// `starts`, which is read from the exponent of its conversion to float.
INLINE void init_parents(local int *parents, int word, links l, int stride) {
    int16 starts = (int16)(~l.left & EVEN_BITS) & (PAIR_BITS | (PAIR_BITS - 1));
    int16 first = ((as_int16(convert_float16(starts)) >> 23) - 127) >> 1;
    int16 back = has(l.up, first) ? stride : has(l.up_left, first) ? stride + 1 : has(l.up_right, first) ? stride - 1 : (int16)0;
    ((local int16 *)parents)[word] = 16 * word + (starts == 0 ? -1 : first - back);
}

// Stores the heads of a word's nodes, and returns a mask of those that are heads themselves.
// Every earlier node already points straight at its head.
INLINE uint flatten(local int *parents, int word, uint pairs, global ushort *heads) {
    int16 all = ((local int16 *)parents)[word], own = (all == 16 * word + PAIRS) & PAIR_BITS;
    int first = 16 * word + lowest_bit(pairs) / 2, parent = parents[first];
    if (!any_lane((all != parent) & has(pairs, PAIRS))) { // as in a word of one run
        int head = parents[parent];
        ((local int16 *)parents)[word] = head;
        ((global ushort16 *)heads)[word] = (ushort)head;
        return parent == first ? pairs & -pairs : 0;
    }
    UNROLL for (int pair = 0; pair < 16; pair++)
        heads[16 * word + pair] = parents[16 * word + pair] = parents[parents[16 * word + pair]];
    int4 four = (own.lo | own.hi).lo | (own.lo | own.hi).hi;
    return four.x | four.y | four.z | four.w;
}

// Lists the tile's words that have a foreground pixel, and counts them. Until those are labelled, no word has a root.
INLINE int list_filled(global const uint *bits, geometry g, ushort *filled, global uint *marks, global int *root_counts) {
    const position corner = position_of(g, 0);
    const int rows = min(TILE_WORDS >> g.tile_shift, g.rows - corner.row), columns = min(1 << g.tile_shift, g.words - corner.column);
    int count = 0;
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            const position p = {corner.row + y, corner.column + x};
            marks[index_of(g, p)] = root_counts[index_of(g, p)] = 0;
            filled[count] = (y << g.tile_shift) + x;
            count += word_at(bits, g, p.row, p.column) != 0;
        }
    return count;
}
#else
// Gives each node of a word its first link as its parent: left, up, up and left, or up and right.
INLINE void init_parents(local int *parents, int word, links l, int stride) {
    int parent = 16 * word - 1;
    UNROLL for (int pair = 0; pair < 16; pair++) {
        uint bit = 1u << 2 * pair;
        int back = l.up & bit ? stride : l.up_left & bit ? stride + 1 : l.up_right & bit ? stride - 1 : 0;
        parent = l.left & bit ? parent : 16 * word + pair - back;
        parents[SPREAD(16 * word) + pair] = parent;
    }
}

INLINE uint flatten(local int *parents, int word, uint pairs, global ushort *heads) {
    union { ushort each[16]; uint4 halves[2]; } found;
    uint own = 0;
    int parent = -1, head;
    UNROLL for (int pair = 0; pair < 16; pair++) {
        int sibling = parent;
        parent = parents[SPREAD(16 * word) + pair];
        own |= (uint)(parent == 16 * word + pair) << 2 * pair;
        if (parent != sibling)
            for (head = parent; parents[SPREAD(head)] != head;) head = parents[SPREAD(head)];
        found.each[pair] = head;
    }
    UNROLL for (int k = 0; k < 2; k++) ((global uint4 *)heads)[2 * word + k] = found.halves[k];
    return own;
}
#endif

INLINE int node_in_image(geometry g, int node) { return 16 * index_of(g, position_of(g, node >> 4)) + (node & 15); }

// Of the image's forest only the heads that may touch another tile or plane are ever set or read.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void label_tiles(global const uint *restrict bits, geometry g, global ushort *restrict heads,
                 global uint *restrict marks, global int *restrict root_counts, global int *restrict forest) {
    local int parents[SPREAD_NODES] __attribute__((aligned(64)));
    links remaining[TILE_WORDS / GROUP];
    int stride = 16 << g.tile_shift;
    heads += get_group_id(0) * TILE_NODES;
#if GROUP == 1
    ushort filled[TILE_WORDS];
    const int count = list_filled(bits, g, filled, marks, root_counts);
#define FOR_EACH_FILLED(word) for (int i = 0, word; i < count && (word = filled[i], true); i++)
#else
#define FOR_EACH_FILLED FOR_EACH_WORD
#endif
    FOR_EACH_FILLED(word) {
        position p = position_of(g, word);
        links l = {0, 0, 0, 0};
        if (exists(g, p)) l = links_in_tile(links_of(bits, g, p.row, p.column), g, p);
        init_parents(parents, word, l, stride);
        remaining[word / GROUP] = (links){0, l.up & l.left, l.up_left & (l.left | l.up), l.up_right & (l.left | l.up | l.up_left)};
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_FILLED(word) join_each_in_tile(parents, word, remaining[word / GROUP], stride);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_FILLED(word) {
        position p = position_of(g, word);
        if (!exists(g, p)) continue;
        uint pairs = pairs_of(word_at(bits, g, p.row, p.column)), own_heads = flatten(parents, word, pairs, heads);
        int index = index_of(g, p), last = (1 << g.tile_shift) - 1;
        marks[index] = own_heads & pairs;
        root_counts[index] = popcount(own_heads & pairs);

        bool above_or_below = (word <= last && p.row > 0) || (word >= TILE_WORDS - 1 - last && p.row < g.rows - 1);
        bool on_left = (word & last) == 0 && p.column > 0, on_right = (word & last) == last && p.column < g.words - 1;
        uint edge = g.image_rows > g.height ? own_heads : above_or_below ? ~0u : on_left | on_right << 30;
        for (edge &= pairs; edge; edge &= edge - 1) {
            int root = node_in_image(g, heads[16 * word + lowest_bit(edge) / 2]);
            forest[root] = root;
        }
    }
}

// The head of a pair, numbered as a node of the image. Pair may be −1 or 16.
INLINE int head_of(global const ushort *heads, geometry g, int row, int column, int pair) {
    column += pair >> 4;
    int last = (1 << g.tile_shift) - 1, top = row & -(TILE_WORDS >> g.tile_shift);
    long tile = ((long)top << g.tile_shift) / TILE_WORDS * g.tiles_across + (column >> g.tile_shift);
    int head = heads[tile * TILE_NODES + 16 * (((row - top) << g.tile_shift) + (column & last)) + (pair & 15)];
    position p = {top + (head >> 4 >> g.tile_shift), (column & ~last) + (head >> 4 & last)};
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

// Joins across the tile's edges those pairs of a word whose two bits are set in `share`.
INLINE void join_word(global const uint *bits, geometry g, global const ushort *heads, global uint *marks,
                      global int *root_counts, global int *forest, position p, uint share) {
    links all = links_of(bits, g, p.row, p.column), inner = links_in_tile(all, g, p);
    // Two bits a pair: straight up or leftwards in the low word, diagonal in the high one.
    ulong crossing = upsample(((all.up_left ^ inner.up_left) | (all.up_right ^ inner.up_right) << 1) & share,
                              ((all.left ^ inner.left) | (all.up ^ inner.up) << 1) & share);
    for (int2 joined = -1; crossing; crossing &= crossing - 1) {
        int bit = 63 - clz(crossing & -crossing), pair = bit % 32 / 2;
        int other_row = p.row - (bit >= 32 || bit % 2), other_pair = pair + (bit % 2 ? bit / 32 : -1);
        int2 ends = (int2)(head_of(heads, g, p.row, p.column, pair), head_of(heads, g, other_row, p.column, other_pair));
        if (ends.x != joined.x || ends.y != joined.y) join_heads(forest, marks, root_counts, ends.x, ends.y);
        joined = ends;
    }
}

// The first `on_tops` work-items take the rows just below another tile, SHARES of them a word. The others
// take a pair at a tile's side. Joins that run at the same time shorten each other's paths.
kernel void join_tiles(global const uint *restrict bits, geometry g, global const ushort *restrict heads,
                       global uint *marks, global int *root_counts, global int *forest, uint on_tops) {
    uint item = get_global_id(0), tile_rows = TILE_WORDS >> g.tile_shift, share;
    position p;
    if (item < on_tops) {
        p = (position){(item / SHARES / g.words + 1) * tile_rows, item / SHARES % g.words};
        share = ~0u >> (32 - 32 / SHARES) << item % SHARES * (32 / SHARES);
    } else {
        uint sides = CONNECTIVITY / 4, side = (item - on_tops) / sides, on_right = (item - on_tops) % sides;
        p = (position){side / g.tiles_across, ((side % g.tiles_across + on_right) << g.tile_shift) - on_right};
        if (!exists(g, p) || (p.row > 0 && (p.row & (tile_rows - 1)) == 0)) return;
        share = 3u << 30 * on_right;
    }
    join_word(bits, g, heads, marks, root_counts, forest, p, share);
}

// A word of the pixels that lie dx to the right.
INLINE uint word_beside(global const uint *bits, geometry g, int row, int column, int dx) {
    uint word = word_at(bits, g, row, column);
    if (dx == 0) return word;
    return dx < 0 ? word << 1 | pixel_at(bits, g, row, 32 * column - 1) : upsample(pixel_at(bits, g, row, 32L * column + 32), word) >> 1;
}

// The last pixel of each run that has none of `except`. The carry from a run's first pixel leaves only such a run.
INLINE uint ends_of_runs(uint runs, uint except) {
    uint rest = runs & ~except;
    return (((ulong)rest + (rest & ~(runs << 1))) & ~(ulong)runs) >> 1;
}

// Joins the given pixels of a word to those of another row that lie dx to the right.
INLINE void join_pixels(geometry g, global const ushort *heads, global uint *marks, global int *root_counts, global int *forest,
                        position p, uint pixels, int other_row, int dx) {
    for (; pixels; pixels &= pixels - 1) {
        int x = lowest_bit(pixels);
        join_heads(forest, marks, root_counts, head_of(heads, g, p.row, p.column, x >> 1), head_of(heads, g, other_row, p.column, (x + dx) >> 1));
    }
}

// A work-item joins a word, or on a CPU a row, to the plane behind it, along the steps that move on at most `reach` axes.
// Where two planes overlap, one link serves the whole patch. A slanting link is needed only if no straight one is beside it.
kernel void join_planes(global const uint *restrict bits, geometry g, global const ushort *restrict heads,
                        global uint *marks, global int *root_counts, global int *forest, int reach) {
    uint item = get_global_id(0), row = GROUP == 1 ? item : item / g.words, first = GROUP == 1 ? 0 : item % g.words;
    if (row >= g.rows || row % g.image_rows < g.height) return;
    int y = row % g.height, back = row - g.height;
    for (int column = first; column < (GROUP == 1 ? g.words : first + 1); column++) {
        uint mine = word_at(bits, g, row, column);
        if (!mine) continue;
        position p = {row, column};
        uint behind = word_at(bits, g, back, column), earlier = pixel_at(bits, g, row, 32L * column - 1) & pixel_at(bits, g, back, 32L * column - 1);
        if (y > 0) earlier |= word_at(bits, g, row - 1, column) & word_at(bits, g, back - 1, column);
        join_pixels(g, heads, marks, root_counts, forest, p, ends_of_runs(mine & behind, earlier), back, 0);
        if (reach == 1 || !(mine & ~behind)) continue;
        for (int dy = y > 0 ? -1 : 0; dy <= (y < g.height - 1); dy++)
            for (int dx = -1; dx <= 1; dx++) {
                if (dx * dx + dy * dy >= reach) continue;
                uint slanting = mine & ~behind & word_beside(bits, g, back + dy, column, dx) & ~word_beside(bits, g, row + dy, column, dx);
                join_pixels(g, heads, marks, root_counts, forest, p, slanting, back + dy, dx);
            }
    }
}

// The roots among a word's marks.
INLINE uint roots_of(uint marks) { return marks & ~(marks >> 1) & EVEN_BITS; }

// The label of a head that is not a root. Other work-items may shorten the path meanwhile. Roots are
// recognised by their marks, so that the heads of a large region do not all read its root atomically.
INLINE int label_of_joined(geometry g, int node, global const uint *marks, global const int *ranks, global int *forest) {
    position p = position_of(g, node >> 4);
    int head = node_in_image(g, node), root = atomic_or(&forest[head], 0);
    uint up_to_root;
    while (!((up_to_root = roots_of(marks[root >> 4]) << (30 - 2 * (root & 15))) >> 30)) {
        root = atomic_or(&forest[root], 0);
        atomic_min(&forest[head], root);
    }
    return ranks[root >> 4] - ranks[(p.row - p.row % g.image_rows) * g.words] + popcount(up_to_root);
}

// Stores the labels of a word's roots, and returns its other heads. `ranks` counts the roots before each word.
INLINE uint label_roots(geometry g, int word, global const uint *marks, global const int *ranks, local int *labels) {
    position p = position_of(g, word);
    uint mine = marks[index_of(g, p)];
    if (GROUP == 1 && !mine) return 0;
    int label = ranks[index_of(g, p)] - ranks[(p.row - p.row % g.image_rows) * g.words];
    UNROLL for (int pair = 0; pair < 16; pair++) labels[SPREAD(16 * word) + pair] = label += roots_of(mine) >> 2 * pair & 1;
    return mine >> 1 & EVEN_BITS;
}

#if GROUP == 1
typedef struct __attribute__((packed)) {
    int16 value;
} unaligned;

INLINE void write_tile(global const uint *bits, geometry g, global const ushort *heads, local const int *labels, global int *out) {
    const uint16 lanes = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    FOR_EACH_WORD(word) {
        position p = position_of(g, word);
        if (!exists(g, p)) continue;
        uint set = word_at(bits, g, p.row, p.column);
        union { int each[16]; int16 all; } pairs;
        pairs.all = 0;
        if (set) UNROLL for (int pair = 0; pair < 16; pair++) pairs.each[pair] = labels[heads[16 * word + pair]];
        union { int each[32]; int16 halves[2]; } pixels;
        pixels.halves[0] = pairs.all.s0011223344556677 & -as_int16((uint16)set >> lanes & 1);
        pixels.halves[1] = pairs.all.s8899aabbccddeeff & -as_int16((uint16)(set >> 16) >> lanes & 1);
        global int *first = out + (p.row * g.width + 32 * p.column);
        int rest = g.width - 32 * p.column;
        if (STREAMING) {
            UNROLL for (int k = 0; k < 2; k++) STORE_ALIGNED(int, first + 16 * k, pixels.halves[k]);
        } else if (rest >= 32) {
            ((global unaligned *)first)[0].value = pixels.halves[0];
            ((global unaligned *)first)[1].value = pixels.halves[1];
        } else {
            for (int x = 0; x < rest; x++) first[x] = pixels.each[x];
        }
    }
}
#else
// Each 8 work-items take a word, so that their stores are adjacent.
INLINE void write_tile(global const uint *bits, geometry g, global const ushort *heads, local const int *labels, global int *out) {
    enum { STEPS = 8 * TILE_WORDS / GROUP };
    uint two_heads[STEPS], set[STEPS], quad = get_local_id(0) % 8;
    UNROLL for (int i = 0; i < STEPS; i++) {
        int word = (i * GROUP + get_local_id(0)) / 8;
        position p = position_of(g, word);
        two_heads[i] = exists(g, p) ? ((global const uint *)heads)[8 * word + quad] : 0;
        set[i] = exists(g, p) ? word_at(bits, g, p.row, p.column) >> 4 * quad : 0;
    }
    UNROLL for (int i = 0; i < STEPS; i++) {
        position p = position_of(g, (i * GROUP + get_local_id(0)) / 8);
        int x = 32 * p.column + 4 * quad, first = p.row * g.width + x;
        if (!exists(g, p)) continue;
        int left = labels[SPREAD(two_heads[i] & 0xFFFF)], right = labels[SPREAD(two_heads[i] >> 16)];
        int pixels[4] = {set[i] & 1 ? left : 0, set[i] & 2 ? left : 0, set[i] & 4 ? right : 0, set[i] & 8 ? right : 0};
        if (g.width % 4 == 0) {
            if (x < g.width) *(global int4 *)(out + first) = (int4)(pixels[0], pixels[1], pixels[2], pixels[3]);
        } else {
            UNROLL for (int k = 0; k < 4; k++)
                if (k < g.width - x) out[first + k] = pixels[k];
        }
    }
}
#endif

// Heads that were joined to another tile cluster in a few words at the tile's edges, so a queue
// spreads them over the work-items.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void write_labels(global const uint *restrict bits, geometry g, global const ushort *restrict heads,
                  global const uint *restrict marks, global const int *restrict ranks, global int *forest,
                  global int *restrict out) {
    local int labels[SPREAD_NODES], queued;
    local ushort queue[TILE_NODES];
    if (get_local_id(0) == 0) queued = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_WORD(word) {
        uint joined = exists(g, position_of(g, word)) ? label_roots(g, word, marks, ranks, labels) : 0;
        for (int slot = joined ? atomic_add(&queued, popcount(joined)) : 0; joined; joined &= joined - 1)
            queue[slot++] = 16 * word + lowest_bit(joined) / 2;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int slot = get_local_id(0); slot < queued; slot += GROUP)
        labels[SPREAD(queue[slot])] = label_of_joined(g, queue[slot], marks, ranks, forest);
    barrier(CLK_LOCAL_MEM_FENCE);
    write_tile(bits, g, heads + get_group_id(0) * TILE_NODES, labels, out);
}
