// The exact Euclidean distance transform, one axis after another.
//
// rows.h does the last axis. Along each other axis, out[i] is the least of in[j] + (i − j)², in
// units of that axis's spacing. The best j never falls as i rises. So it is first found for every
// BLOCK-th i, from coarse to fine, and a block then searches only between its two ends' best j.
//
// Scratch rows have `pitch` elements, a multiple of LANES, and a work-item takes RUN vectors of a
// line, loading AHEAD candidates at a time. Lanes search the union of their ranges but each counts
// only its own, so LANES changes no bit. The last pass is given a `spacing`, and stores distances
// where the others store their squares.

#include "any_lane.h"
#include "elements.h"

#define BLOCK 16
#define LESSER(a, b) (a < b ? a : b)
#define GREATER(a, b) (a > b ? a : b)

// No cost is NaN, so these agree. Each is one instruction on its device.
#if GPU
#define LEAST(a, b) fmin(a, b)
#else
#define LEAST(a, b) LESSER(a, b)
#endif

typedef VECTOR(REAL) lanes;
typedef VECTOR(WHOLE) positions;

typedef struct { uint line; int first, end; } Piece;

// A work-item's part of lines of `length`, which it walks in steps.
INLINE Piece own_piece(int length, int step) {
    const uint pieces = (length - 1) / (RUN * step) + 1, item = get_global_id(0);
    const int first = item % pieces * (RUN * step);
    return (Piece){item / pieces, first, RUN == 1 ? first + step : min(first + RUN * step, length)};
}

// Stores the lanes that lie within a row of `width`.
INLINE void put(global real *row, int x, int width, lanes values) {
    if (x + LANES <= width) {
        if (GPU && width % LANES == 0) STORE_ALIGNED(REAL, row + x, values);
        else STORE_LOOSE(REAL, row + x, values);
        return;
    }
    const LANE_ARRAY(REAL) each = {values};
    EACH_LANE(l) if (x + l < width) row[x + l] = each.lane[l];
}

#include "rows.h"

// Each lane searches from low to high, and so all of them from first to last.
typedef struct { positions low, high; int first, last; } Range;

// The range between a mark and the next, which is `stride` further on. With no marks it is the whole axis.
INLINE Range range_at(global const WHOLE *marks, long at, long stride, bool has_next, int n) {
    if (!marks) return (Range){(positions)0, (positions)(n - 1), 0, n - 1};
    const positions a = LOAD_ALIGNED(WHOLE, marks + at), b = has_next ? LOAD_ALIGNED(WHOLE, marks + at + stride) : (positions)(n - 1);
    const LANE_ARRAY(WHOLE) low = {LESSER(a, b)}, high = {GREATER(a, b)};
    Range r = {low.all, high.all, n, 0};
    UNROLL for (int l = 0; l < LANES; l++) r.first = min(r.first, (int)low.lane[l]), r.last = max(r.last, (int)high.lane[l]);
    return r;
}

// Element j of each lane's line, or infinity outside its range.
INLINE lanes candidate(global const real *line, long stride, int j, Range r, real rescale) {
    const lanes value = LOAD_ALIGNED(REAL, line + LESSER(GREATER(j, r.first), r.last) * stride) * rescale;
    return r.low <= (WHOLE)j && r.high >= (WHOLE)j ? value : (lanes)INFINITY;
}

// The arrays are planes × n × rows × pitch. A line is (plane, one of `samples` along n, row).
typedef struct { uint plane, sample, row; } Line;

INLINE Line line_of(uint line, uint samples, uint rows) { return (Line){line / rows / samples, line / rows % samples, line % rows}; }

// What lies at one j of a plane is either all finite or all infinite. A work-item flags whether BLOCK of them have any finite.
kernel void find_filled(global const real *restrict in, global uchar *restrict filled, int count, int n, int rows, int pitch) {
    if (get_global_id(0) >= count) return;
    const Line at = line_of(get_global_id(0), (n - 1) / BLOCK + 1, 1);
    real least = INFINITY;
    UNROLL for (int k = 0; k < BLOCK; k++) {
        const real value = in[((long)at.plane * n + min((int)at.sample * BLOCK + k, n - 1)) * rows * pitch];
        least = LEAST(value, least);
    }
    filled[get_global_id(0)] = least < INFINITY;
}

// A search that goes beyond STRETCH candidates passes over infinite ones. Shorter axes have no flags.
#define STRETCH 64

// Whether the range has nothing finite among the BLOCK candidates from j on.
INLINE bool is_empty(global const uchar *filled, uint plane, int n, int j, Range r) {
    filled += (long)plane * ((n - 1) / BLOCK + 1);
    const bool outside = j > r.last || j + BLOCK <= r.first;
    return outside | !(filled[(uint)clamp(j, r.first, r.last) / BLOCK] | filled[(uint)clamp(j + BLOCK - 1, r.first, r.last) / BLOCK]);
}

// Marks the best j for every `step`-th i, searching outwards from i until nothing nearer can follow.
kernel void mark_nearest(global const real *restrict in, global const WHOLE *restrict coarser, global WHOLE *restrict marks,
                         global const uchar *restrict filled, int lines, int n, int rows, int pitch, int step, real rescale) {
    const Piece piece = own_piece(pitch, LANES);
    if (piece.line >= lines) return;
    const int samples = (n - 1) / step + 1, parents = (samples - 1) / BLOCK + 1;
    const Line at = line_of(piece.line, samples, rows);
    const int i = at.sample * step, parent = at.sample / BLOCK;
    const long stride = (long)rows * pitch;
    for (int x = piece.first; x < piece.end; x += LANES) {
        const long column = (long)at.row * pitch + x;
        const Range r = range_at(coarser, ((long)at.plane * parents + parent) * stride + column, stride, parent + 1 < parents, n);
        global const real *line = in + (long)at.plane * n * stride + column;
        lanes least = INFINITY;
        positions best = i;
        const int reach = max(i - r.first, r.last - i);
        NO_UNROLL for (int d = max(0, max(r.first - i, i - r.last)); d <= reach && ANY(least > (real)d * (real)d); d += AHEAD) {
            while (d >= STRETCH && d <= reach && is_empty(filled, at.plane, n, i + d, r) & is_empty(filled, at.plane, n, i - d - BLOCK + 1, r)) d += BLOCK;
            UNROLL for (int k = 0; k < 2 * AHEAD; k++) {
                const int j = k % 2 ? i + d + k / 2 : i - d - k / 2;
                const real offset = (real)d + k / 2;
                const lanes cost = candidate(line, stride, j, r, rescale) + offset * offset;
                best = cost < least ? (positions)j : best;
                least = LEAST(cost, least);
            }
        }
        STORE_ALIGNED(WHOLE, marks + (long)piece.line * pitch + x, best);
    }
}

// Lowers the BLOCK results from i on by the AHEAD candidates from j on.
INLINE void take_candidates(lanes *least, global const real *line, long stride, int i, int j, Range r, real rescale) {
    const lanes to_first = (real)(i - j);
    lanes values[AHEAD];
    UNROLL for (int a = 0; a < AHEAD; a++) values[a] = candidate(line, stride, j + a, r, rescale);
    UNROLL for (int k = 0; k < BLOCK; k++) {
        UNROLL for (int a = 0; a < AHEAD; a++) {
            const lanes offset = to_first + (real)(k - a), cost = values[a] + offset * offset;
            least[k] = LEAST(cost, least[k]);
        }
    }
}

// Gives BLOCK results along the axis from each candidate that is loaded.
kernel void along_columns(global const real *restrict in, global const WHOLE *restrict marks, global real *restrict out,
                          global const uchar *restrict filled, int lines, int n, int rows, int pitch, int out_pitch, real rescale, real spacing) {
    const Piece piece = own_piece(pitch, LANES);
    if (piece.line >= lines) return;
    const int blocks = (n - 1) / BLOCK + 1;
    const Line at = line_of(piece.line, blocks, rows);
    const int i = at.sample * BLOCK;
    const long stride = (long)rows * pitch;
    for (int x = piece.first; x < piece.end; x += LANES) {
        const Range r = range_at(marks, (long)piece.line * pitch + x, stride, at.sample + 1 < blocks, n);
        global const real *line = in + (long)at.plane * n * stride + (long)at.row * pitch + x;
        lanes least[BLOCK];
        UNROLL for (int k = 0; k < BLOCK; k++) least[k] = INFINITY;
        if (r.last - r.first < STRETCH) {
            NO_UNROLL for (int j = r.first; j <= r.last; j += AHEAD) take_candidates(least, line, stride, i, j, r, rescale);
        } else {
            NO_UNROLL for (int j = r.first & -BLOCK; j <= r.last; j += BLOCK)
                if (filled[at.plane * blocks + (uint)j / BLOCK])
                    NO_UNROLL for (int a = 0; a < BLOCK; a += AHEAD) take_candidates(least, line, stride, i, j + a, r, rescale);
        }
        global real *row = out + (((long)at.plane * n + i) * rows + at.row) * out_pitch;
        const long out_stride = (long)rows * out_pitch;
        if (spacing > 0) UNROLL for (int k = 0; k < BLOCK; k++) least[k] = sqrt(least[k]) * spacing;
        if (GPU && i + BLOCK <= n && out_pitch % LANES == 0) UNROLL for (int k = 0; k < BLOCK; k++) STORE_ALIGNED(REAL, row + x + k * out_stride, least[k]);
        else UNROLL for (int k = 0; k < BLOCK; k++) if (i + k < n) put(row + k * out_stride, x, out_pitch, least[k]);
    }
}
