// A pass (see pass.h) for CPUs; one program serves every length. A work-item transforms 16 lines at
// once, one in each vector lane, between two tiles of its own that stay in the cache.
//
// Launch: any number of work-groups of one work-item, which share the lines evenly. `scratch` has
// two tiles of pass.points points for each.
// Tunables: the number of work-items, and the points of a pass.

#include "lanes.h"

// The butterflies k, k + span, … of a stage, which share the twiddles w.
#define SWEEP(r)                                                                     \
    if (IS_RADIX(radix, r)) {                                                        \
        for (uint j = k; j < count; j += span, to += span * r) {                     \
            cx v[r];                                                                 \
            UNROLLED (int q = 0; q < r; q++) v[q] = from[j + q * count];             \
            if (span * done > 1) UNROLLED (int q = 1; q < r; q++) v[q] = mul(v[q], w[q]); \
            dft##r(v);                                                               \
            UNROLLED (int q = 0; q < r; q++) to[q * span] = v[q];                    \
        }                                                                            \
    }

static __attribute__((noinline)) void stage(global cx *restrict target, global const cx *restrict from, uint points, uint radix, uint span,
                  uint done, global const real2 *twiddles, const Lanes *twiddle_lanes) {
    const uint count = points / radix;
    for (uint k = 0; k < span; k++) {
        cx w[MAX_RADIX];
        for (uint q = 1; q < radix; q++) w[q] = look_up(twiddles, twiddle_lanes, q * span + k);
        global cx *to = target + k;
        EACH_RADIX(SWEEP)
    }
}

// Leaves the result in tiles[0].
static void transform(global cx **tiles, Pass pass, bool returning, global const real2 *twiddles, const Lanes *lanes) {
    for (uint s = 0, span = 1; s < pass.stages; s++) {
        uint radix = RADIX_AT(pass.radices, returning ? pass.stages - 1 - s : s);
        global cx *from = tiles[0];
        stage(tiles[1], from, pass.points, radix, span, returning ? 1 : pass.done, twiddles, lanes);
        tiles[0] = tiles[1];
        tiles[1] = from;
        span *= radix;
    }
}

typedef struct {
    Lanes source, target, twiddles, filter, source_chirp, target_chirp;
} Tile;

INLINE uint points_below(uint length, uint position, uint step, uint points) {
    if (position + (points - 1) * step < length) return points;
    return position < length ? (length - position + step - 1) / step : 0;
}

static void locate_tile(Tile *tile, Pass pass, uint first) {
    for (uint l = 0; l < LANES; l++) {
        Line line = locate(pass, min(first + l, pass.lines - 1));
        bool exists = first + l < pass.lines;
        tile->source.offset[l] = line.source;
        tile->source.count[l] = exists ? points_below(pass.source_length, line.source_position, pass.rest, pass.points) : 0;
        tile->target.offset[l] = line.target;
        tile->target.count[l] = exists ? points_below(pass.target_length, line.target_position, target_step(pass), pass.points) : 0;
        tile->twiddles.offset[l] = line.k;
        tile->filter.offset[l] = line.filter;
        tile->source_chirp.offset[l] = line.source_position;
        tile->target_chirp.offset[l] = line.target_position;
    }
    count_extremes(&tile->source);
    count_extremes(&tile->target);
    classify(&tile->source, pass.rest * pass.inner);
    classify(&tile->target, target_step(pass) * pass.inner);
    classify(&tile->twiddles, pass.done);
    classify(&tile->filter, filter_step(pass));
    classify(&tile->source_chirp, pass.rest);
    classify(&tile->target_chirp, target_step(pass));
}

kernel void fft_lanes(PASS_PARAMETERS, global cx *scratch) {
    const uint worker = get_global_id(0), workers = get_global_size(0);
    const ulong tile_count = (pass.lines + LANES - 1) / LANES;
    global cx *tiles[2] = {scratch + 2 * worker * pass.points, scratch + (2 * worker + 1) * pass.points};
    const Lanes uniform = {.step = 1, .same = true};
    for (uint index = tile_count * worker / workers; index < tile_count * (worker + 1) / workers; index++) {
        Tile tile;
        locate_tile(&tile, pass, index * LANES);
        read_tile(tiles[0], pass.points, source, &tile.source, pass.real_source, sign);
        // The chirp goes on with ones, which leave the padding as it is.
        for (uint p = 0; pass.chirp_source && p < tile.source.most; p++) {
            tiles[0][p] = mul(tiles[0][p], look_up(chirp, &tile.source_chirp, p));
        }
        transform(tiles, pass, false, twiddles, &tile.twiddles);
        if (pass.turns) {
            for (uint p = 0; p < pass.points; p++) tiles[0][p] = conjugate(mul(tiles[0][p], look_up(filter, &tile.filter, p)));
            transform(tiles, pass, true, return_twiddles, &uniform);
        }
        for (uint p = 0; pass.chirp_target && p < tile.target.most; p++) {
            tiles[0][p] = mul(conjugate(tiles[0][p]), look_up(chirp, &tile.target_chirp, p));
        }
        write_tile(target, &tile.target, tiles[0], scale);
    }
}
