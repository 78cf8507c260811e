// What a pass computes, whatever its schedule.
//
// The data is [outer][length][inner]. A transform of length N is a series of Stockham stages, and
// a pass is a run of them whose radices multiply to `points`. With `done` the product of the radices
// before the pass, and rest = N / points, line (outer, j, i) of the pass
//
//   reads   position j + p·rest,
//   writes  position (j - k)·points + k + p·done,   for k = j mod done and each p below points.
//
// A stage of radix r after stages whose radices multiply to S multiplies input q of the butterfly
// whose index is K mod S by twiddles[q·S + K], unless it is the very first. That holds wherever a
// pass ends, so the grouping of stages changes no bit.
//
// Reading pads with zeros, conjugates by `sign` and may multiply by a chirp; writing may
// conjugate and multiply by the chirp, then scales and cuts. A fused pass ends one transform,
// multiplies by `filter`, conjugates, and begins another (done = 1) with its radices reversed.
//
// A pass over whole rows may pack a half spectrum as it reads, and conjugate that, or unpack one as
// it writes (see half.h). Then `chirp` holds the roots.

#include "butterflies.h"
#include "half.h"

typedef struct {
    uint lines, points, done, rest, inner;
    uint source_length, target_length;
    uint source_inner; // more than inner if the source has unused columns
    uint per_filter; // the number of values of outer that share a filter
    uint repeat;     // the number of values of i that share an entry of it
    uint stages, radices; // four bits a stage
    uint real_source, chirp_source, fused, chirp_target, packs, unpacks;
} Pass;

#define RADIX_AT(radices, stage) ((int)((radices) >> 4 * (stage) & 15) + 1)

#define PASS_PARAMETERS                                                                     \
    global const real *source, global real2 *target, global const real2 *restrict twiddles, \
    global const real2 *restrict return_twiddles, global const real2 *restrict filter,      \
    global const real2 *restrict chirp, real sign, real2 scale, Pass pass

// Where point 0 of a line lies: positions along the axis, and offsets in elements.
typedef struct {
    uint k, source_position, target_position, source, target, filter;
} Line;

INLINE uint source_stride(Pass pass) { return pass.rest * pass.source_inner; }
INLINE uint target_step(Pass pass) { return pass.fused ? 1 : pass.done; }
INLINE uint filter_step(Pass pass) { return pass.rest * (pass.inner / pass.repeat); }

INLINE Line locate(Pass pass, uint index) {
    uint i = index % pass.inner, j = index / pass.inner % pass.rest, outer = index / pass.inner / pass.rest;
    Line line;
    line.k = j % pass.done;
    line.source_position = j;
    line.target_position = pass.fused ? j * pass.points : (j - line.k) * pass.points + line.k;
    line.source = (outer * pass.source_length + j) * pass.source_inner + i;
    line.target = (outer * pass.target_length + line.target_position) * pass.inner + i;
    line.filter = 0;
    if (pass.fused) {
        uint position = outer / pass.per_filter * pass.rest * pass.points + j;
        line.filter = position * (pass.inner / pass.repeat) + i / pass.repeat;
    }
    return line;
}

INLINE real2 read_point(global const real *source, size_t offset, bool real_source, real sign) {
    if (real_source) return (real2)(source[offset], 0);
    real2 z = ((global const real2 *)source)[offset];
    return (real2)(z.x, z.y * sign);
}
