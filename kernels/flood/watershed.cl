// The watershed. `start` sets the ground, and the flood gives each pixel its level and depth. `link` points
// each pixel at its lowest neighbour, and `follow` takes those links to a marker. Until then an element of the
// labels may be a link, which is negative: the complement of a pixel's index.
// The mask has the type MASK, and may be null.
#include "flood.h"

#define HOPS 32

enum { BAD_MARKER, LAST_UNFINISHED };

kernel void start(global const real *restrict heights, global const int *restrict markers, global const MASK *restrict mask, int invert,
                  geometry g, global key *restrict ground, global cell *restrict cells, global uchar *restrict seeds, global int *status) {
    run r = own_run(g);
    int bad = 0;
    // Without branches and with long indices, a CPU's loops vectorise.
    for (long x = r.start; x < r.end; x++) {
        real height = heights[r.first + x];
        int marker = markers[r.first + x];
        bool is_open = (height == height) & (!mask || mask[r.first + x] != 0);
        key level = is_open ? key_of(invert ? -height : height) : LAST_KEY;
        ground[r.padded + x] = level;
        cells[r.padded + x] = floor_of(marker ? level : LAST_KEY);
        if (GROUP == 1) seeds[r.padded + x] = marker != 0;
        bad |= (uint)marker >= INT_MAX;
    }
    if (bad) status[BAD_MARKER] = 1;
}

kernel void link(global const cell *restrict cells, global const int *restrict markers, geometry g, global int *restrict links) {
    run r = own_run(g);
    for (long x = r.start; x < r.end; x++) {
        int i = r.first + x, label = 0;
        cell least = cells[r.padded + x];
        const bool is_wet = lower(least, DRY);
        if (GROUP == 1 || is_wet) {
            EACH_NEIGHBOUR(dx, dy, dz) {
                cell other = cells[r.padded + x + (dz * g.lines + dy) * g.pitch + dx];
                label = lower(other, least) ? ~(i + (dz * g.height + dy) * g.width + dx) : label;
                least = lower(other, least) ? other : least;
            }
            const int marker = markers[r.first + x];
            label = marker ? max(marker, 0) : label;
        }
        links[r.first + x] = is_wet ? label : 0;
    }
}

// On a CPU, a work-item follows each link as far as it stays among its `span` pixels, and compresses the path.
kernel void shorten(global int *links, int count, int span) {
    int first = get_global_id(0) * span, size = min(span, count - first);
    for (int i = first; i < first + size; i++) {
        int end = links[i];
        while ((uint)~end - first < size) end = links[~end];
        for (int j = i, next; (next = links[j]) != end; j = ~next) links[j] = end;
    }
}

// Each pass makes the links HOPS times as long. A work-item takes RUN pixels.
kernel void follow(global const int *restrict links, global int *restrict next, int count, global int *status, int pass) {
    long first = get_global_id(0) * RUN;
    int unfinished = 0;
    for (long i = first; i < min(first + RUN, (long)count); i++) {
        int label = links[i];
        for (int hop = 1; label < 0 && hop < HOPS; hop++) label = links[~label];
        unfinished |= next[i] = label;
    }
    if (unfinished < 0) status[LAST_UNFINISHED] = pass;
}
