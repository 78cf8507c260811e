// A pass (see pass.h) for CPUs; one program serves every length. A work-item transforms 16 lines at
// once, one in each vector lane, in a tile of its own that stays in the cache.
//
// Launch: any number of work-groups of one work-item, which share the lines evenly. `scratch` has
// a tile of pass.points + MAX_RADIX + 1 points for each; stages.h describes `slots`.
// Tunables: the number of work-items, the points of a pass, and whether the target is streamed.

#include "stages.h"

typedef struct {
    Layout source, target;
    Table twiddles, filter, source_chirp, target_chirp;
} Tile;

INLINE uint16 points_below(uint length, uint16 position, uint step, uint points) {
    if (all(position + (points - 1) * step < length)) return points;
    return min((sub_sat((uint16)length, position) + step - 1) / step, (uint16)points);
}

NOINLINE void locate_tile(Tile *tile, const Pass *shared, uint first) {
    const Pass pass = *shared;
    NO_UNROLL for (uint l = 0; l < LINES; l++) {
        Line line = locate(pass, min(first + l, pass.lines - 1));
        tile->source.offset[l] = line.source;
        tile->target.offset[l] = line.target;
        tile->twiddles.layout.offset[l] = line.k;
        tile->filter.layout.offset[l] = line.filter;
        tile->source_chirp.layout.offset[l] = line.source_position;
        tile->target_chirp.layout.offset[l] = line.target_position;
    }
    const uint lines = pass.lines - first;
    set_counts(&tile->source, lines, points_below(pass.source_length, offsets(&tile->source_chirp.layout), pass.rest, pass.points + pass.packs));
    set_counts(&tile->target, lines, points_below(pass.target_length, offsets(&tile->target_chirp.layout), target_step(pass), pass.points + pass.unpacks));
    classify(&tile->source, source_stride(pass));
    classify(&tile->target, target_step(pass) * pass.inner);
    classify(&tile->twiddles.layout, pass.done);
    classify(&tile->filter.layout, filter_step(pass));
    classify(&tile->source_chirp.layout, pass.rest);
    classify(&tile->target_chirp.layout, target_step(pass));
}

// The chirp goes on with ones, which leave the padding as it is.
NOINLINE void times_chirp(global Point *tile, global const uint *slots, uint count, const Table *chirp, bool conjugated) {
    for (uint p = 0; p < count; p++) {
        global cx *z = tile[slots[p]];
        Point factor;
        read_entry(factor, chirp->values, &chirp->layout, p);
        EACH_VECTOR(h) z[h] = mul(conjugated ? conjugate(z[h]) : z[h], factor[h]);
    }
}

NOINLINE void pack(global Point *tile, global const uint *slots, uint n, global const real2 *roots) {
    EACH_VECTOR(h) tile[slots[0]][h].im = tile[slots[n]][h].im = 0;
    for (uint k = 0; k <= n / 2; k++) EACH_VECTOR(h) {
        cx a = tile[slots[k]][h], b = tile[slots[n - k]][h];
        tile[slots[k]][h] = conjugate(packed(a, b, broadcast(roots[k])));
        tile[slots[n - k]][h] = conjugate(packed(b, a, broadcast(roots[n - k])));
    }
}

NOINLINE void unpack(global Point *tile, global const uint *slots, uint n, global const real2 *roots) {
    EACH_VECTOR(h) tile[slots[n]][h] = tile[slots[0]][h];
    for (uint k = 0; k <= n / 2; k++) EACH_VECTOR(h) {
        cx a = tile[slots[k]][h], b = tile[slots[n - k]][h];
        tile[slots[k]][h] = unpacked(a, b, broadcast(roots[k]));
        tile[slots[n - k]][h] = unpacked(b, a, broadcast(roots[n - k]));
    }
}

// The source of the tile after this one, if it is whole rows.
INLINE Ahead next_rows(const Pass *pass, global const real *source, uint index) {
    const size_t row = pass->inner == 1 && pass->rest == 1 ? (size_t)pass->source_length * (pass->real_source ? 1 : 2) : 0;
    return (Ahead){source + (index + 1) * LINES * row, source + min((index + 2) * LINES, pass->lines) * row};
}

kernel void fft_lanes(PASS_PARAMETERS, global Point *scratch, global const uint *slots, int streams) {
    const uint worker = get_global_id(0), workers = get_global_size(0);
    const ulong tile_count = (pass.lines + LINES - 1) / LINES;
    global Point *points = scratch + worker * (pass.points + MAX_RADIX + 1);
    global const uint *last_slots = pass.fused ? slots : slots + pass.points + 1;
    Tile tile = {.twiddles = {twiddles}, .filter = {filter}, .source_chirp = {chirp}, .target_chirp = {chirp}};
    for (uint index = tile_count * worker / workers; index < tile_count * (worker + 1) / workers; index++) {
        locate_tile(&tile, &pass, index * LINES);
        read_tile(points, slots, pass.points + pass.packs, source, &tile.source, pass.real_source, sign);
        if (pass.packs) pack(points, slots, pass.points, chirp);
        if (pass.chirp_source) times_chirp(points, slots, tile.source.most, &tile.source_chirp, false);
        Ahead ahead = next_rows(&pass, source, index);
        transform(points, slots, &pass, &tile.twiddles, &tile.filter, return_twiddles, &ahead);
        if (pass.chirp_target) times_chirp(points, last_slots, tile.target.most, &tile.target_chirp, true);
        if (pass.unpacks) unpack(points, last_slots, pass.points, chirp);
        write_tile(target, &tile.target, points, last_slots, scale, streams);
    }
}
