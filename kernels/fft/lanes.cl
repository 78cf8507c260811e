// A pass (see pass.h) for CPUs; one program serves every length. A work-item transforms 16 lines at
// once, one in each vector lane, in a tile of its own that stays in the cache.
//
// Launch: any number of work-groups of one work-item, which share the lines evenly. `scratch` has
// a tile of pass.points + MAX_RADIX + 1 points for each; stages.h describes `places`.
// Tunables: the number of work-items, the points of a pass, and whether the target is streamed.

#include "stages.h"

typedef struct {
    Lanes source, target;
    Table twiddles, filter, source_chirp, target_chirp;
} Tile;

INLINE uint16 points_below(uint length, uint16 position, uint step, uint points) {
    if (all(position + (points - 1) * step < length)) return points;
    return min((sub_sat((uint16)length, position) + step - 1) / step, (uint16)points);
}

OUTLINE void locate_tile(Tile *tile, const Pass *shared, uint first) {
    const Pass pass = *shared;
    ROLLED (uint l = 0; l < LANES; l++) {
        Line line = locate(pass, min(first + l, pass.lines - 1));
        tile->source.offset[l] = line.source;
        tile->target.offset[l] = line.target;
        tile->twiddles.lanes.offset[l] = line.k;
        tile->filter.lanes.offset[l] = line.filter;
        tile->source_chirp.lanes.offset[l] = line.source_position;
        tile->target_chirp.lanes.offset[l] = line.target_position;
    }
    const uint lines = pass.lines - first;
    set_counts(&tile->source, lines, points_below(pass.source_length, offsets(&tile->source_chirp.lanes), pass.rest, pass.points + pass.packs));
    set_counts(&tile->target, lines, points_below(pass.target_length, offsets(&tile->target_chirp.lanes), target_step(pass), pass.points + pass.unpacks));
    classify(&tile->source, pass.rest * pass.inner);
    classify(&tile->target, target_step(pass) * pass.inner);
    classify(&tile->twiddles.lanes, pass.done);
    classify(&tile->filter.lanes, filter_step(pass));
    classify(&tile->source_chirp.lanes, pass.rest);
    classify(&tile->target_chirp.lanes, target_step(pass));
}

// The chirp goes on with ones, which leave the padding as it is.
OUTLINE void times_chirp(global cx *tile, global const uint *places, uint count, const Table *chirp, bool conjugated) {
    for (uint p = 0; p < count; p++) {
        cx z = tile[places[p]], factor;
        read_entry(&factor, chirp->values, &chirp->lanes, p);
        tile[places[p]] = mul(conjugated ? conjugate(z) : z, factor);
    }
}

OUTLINE void pack(global cx *tile, global const uint *places, uint n, global const real2 *roots) {
    tile[places[0]].im = tile[places[n]].im = 0;
    for (uint k = 0; k <= n / 2; k++) {
        cx a = tile[places[k]], b = tile[places[n - k]];
        tile[places[k]] = conjugate(packed(a, b, spread(roots[k])));
        tile[places[n - k]] = conjugate(packed(b, a, spread(roots[n - k])));
    }
}

OUTLINE void unpack(global cx *tile, global const uint *places, uint n, global const real2 *roots) {
    tile[places[n]] = tile[places[0]];
    for (uint k = 0; k <= n / 2; k++) {
        cx a = tile[places[k]], b = tile[places[n - k]];
        tile[places[k]] = unpacked(a, b, spread(roots[k]));
        tile[places[n - k]] = unpacked(b, a, spread(roots[n - k]));
    }
}

kernel void fft_lanes(PASS_PARAMETERS, global cx *scratch, global const uint *places, int streams) {
    const uint worker = get_global_id(0), workers = get_global_size(0);
    const ulong tile_count = (pass.lines + LANES - 1) / LANES;
    global cx *points = scratch + worker * (pass.points + MAX_RADIX + 1);
    global const uint *last_places = pass.turns ? places : places + pass.points + 1;
    Tile tile = {.twiddles = {twiddles}, .filter = {filter}, .source_chirp = {chirp}, .target_chirp = {chirp}};
    for (uint index = tile_count * worker / workers; index < tile_count * (worker + 1) / workers; index++) {
        locate_tile(&tile, &pass, index * LANES);
        read_tile(points, places, pass.points + pass.packs, source, &tile.source, pass.real_source, sign);
        if (pass.packs) pack(points, places, pass.points, chirp);
        if (pass.chirp_source) times_chirp(points, places, tile.source.most, &tile.source_chirp, false);
        transform(points, places, &pass, &tile.twiddles, &tile.filter, return_twiddles);
        if (pass.chirp_target) times_chirp(points, last_places, tile.target.most, &tile.target_chirp, true);
        if (pass.unpacks) unpack(points, last_places, pass.points, chirp);
        write_tile(target, &tile.target, points, last_places, scale, streams);
    }
}
