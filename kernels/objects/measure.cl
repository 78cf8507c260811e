// Measures objects whose bounds are known. Every sum is an integer, so neither the blocks nor the order
// of the atomic additions can show. Positions count from the corner of the object's box, and intensities
// are steps above an origin, both chosen for the object so that it has 46 bits across its range.
#include "objects.h"

typedef VECTOR(ulong) ulongs;

// The sums of an object, each of three words: the positions, their products zz, zy, zx, yy, yx and xx, the steps,
// and the products of the steps' high and low 24 bits. After them come the low words of a float64 intensity's bounds.
enum { POSITIONS, PRODUCTS = 3, STEPS = 9, HIGH_HIGH, HIGH_LOW, LOW_LOW, SUMS };
enum { NOT_LEAST_LOW = 3 * SUMS, GREATEST_LOW, TOTALS };
#define PRODUCT(i, j) (PRODUCTS + (i) + (j) + ((i) > 0)) // for i ≤ j

// Adds to `count` sums of 96 bits with 32-bit atomics, a word of every sum at a time, so that they overlap.
#define ADD_ALL(count, values, place)                                                                                  \
    UNROLL for (int word = 0; word < 3; word++) {                                                                      \
        uint olds[count];                                                                                              \
        UNROLL for (int i = 0; i < count; i++) olds[i] = (uint)values[i] ? atomic_add(place(i) + word, (uint)values[i]) : 0; \
        UNROLL for (int i = 0; i < count; i++) values[i] = (values[i] >> 32) + ((olds[i] + (ulong)(uint)values[i]) >> 32);   \
    }

INLINE double sum_of(global const uint *totals, int sum) {
    return (totals[3 * sum + 2] * 0x1p32 + totals[3 * sum + 1]) * 0x1p32 + totals[3 * sum];
}

// The value of a key. A float32's is whole in the high word.
INLINE double value_of(uint high, uint low) {
    if ((int)high < 0) high ^= 1u << 31;
    else high = ~high, low = ~low;
    return sizeof(real) == 8 ? as_double(upsample(high, low)) : as_float(high);
}

INLINE double power_of_two(int exponent) { return as_double((ulong)(exponent + 1023) << 52); }

// A value is (origin + steps) / per_unit. The origin is a multiple of 2⁴⁶, so the steps are below 2⁴⁷. It is of no use
// to an object with a value that is not finite.
typedef struct {
    double origin, per_unit;
} scale;

INLINE scale scale_of(global const uint *bounds) {
    double low = value_of(~bounds[NOT_LEAST], 0), high = value_of(bounds[GREATEST], ~0u);
    // The range is below 2 to this power. The last term serves an object of one value.
    int exponent = (as_ulong(high / 2 - low / 2 + fabs(high) * 0x1p-30) >> 52 & 0x7FF) - 1021;
    double per_unit = power_of_two(min(46 - exponent, 1000));
    return (scale){floor(low * per_unit * 0x1p-46) * 0x1p46, per_unit};
}

// The sums of one piece, whose object has the bounds `own`. It sets the low words of the intensity's bounds in `total` itself.
INLINE void sum_piece(global const int *labels, global const real *intensity, geometry g, block b, uint label, global const uint *own,
                      global uint *total, ulong sums[SUMS]) {
    scale s = scale_of(own);
    ints n = 0, ys = 0, zs = 0, yys = 0, zys = 0, zzs = 0;
    ulongs steps = 0, high_high = 0, high_low = 0, low_low = 0;
    reals least = INFINITY, greatest = -INFINITY;
    for (int z = 0; z < b.planes; z++)
        for (int y = 0; y < b.rows; y += BATCH) {
            ints inside[BATCH], batch_n = 0, batch_ys = 0;
            reals values[BATCH];
            LOAD_ROWS(int, inside, labels, g, b, y, z);
            if (intensity) LOAD_ROWS(REAL, values, intensity, g, b, y, z);
            EACH_ROW(k) {
                inside[k] = lanes_with(label, inside[k], b, y + k);
                batch_n -= inside[k], batch_ys += inside[k] & (y + k), yys += inside[k] & (y + k) * (y + k);
            }
            n += batch_n, ys += batch_ys, zs += batch_n * z, zys += batch_ys * z, zzs += batch_n * (z * z);
            if (intensity && (GPU || FOLD(EITHER, inside[0]))) EACH_ROW(k) {
                if (sizeof(real) == 8) widen(&least, &greatest, values[k], inside[k]);
                // Adding 2⁵² rounds to an integer, and leaves it in the low bits.
                ulongs step = CONCAT(as_, VECTOR(ulong))(CONVERT(double, values[k]) * s.per_unit + (0x1p52 - s.origin)) &
                              CONCAT(as_, VECTOR(ulong))(CONVERT(long, inside[k])) >> 16;
                ulongs high = step >> 24 & 0xFFFFFF, low = step & 0xFFFFFF;
                steps += step, high_high += high * high, high_low += high * low, low_low += low * low;
            }
        }

    ints xs = n * LANE_NUMBERS, zxs = zs * LANE_NUMBERS, yxs = ys * LANE_NUMBERS, xxs = xs * LANE_NUMBERS;
    long count = FOLD(PLUS, n), positions[3] = {FOLD(PLUS, zs), FOLD(PLUS, ys), FOLD(PLUS, xs)};
    long shift[3] = {b.z - (int)~own[NOT_FIRST], b.y - (int)~own[NOT_FIRST + 1], b.x - (int)~own[NOT_FIRST + 2]};
    const ulong in_block[SUMS] = {0, 0, 0, FOLD(PLUS, zzs), FOLD(PLUS, zys), FOLD(PLUS, zxs), FOLD(PLUS, yys), FOLD(PLUS, yxs), FOLD(PLUS, xxs),
                                  FOLD(PLUS, steps), FOLD(PLUS, high_high), FOLD(PLUS, high_low), FOLD(PLUS, low_low)};
    UNROLL for (int i = 0; i < SUMS; i++) sums[i] = in_block[i];
    UNROLL for (int i = 0; i < 3; i++) sums[POSITIONS + i] = positions[i] + count * shift[i];
    UNROLL for (int i = 0; i < 3; i++)
        UNROLL for (int j = 0; j < 3; j++)
            if (j >= i) sums[PRODUCT(i, j)] += positions[i] * shift[j] + sums[POSITIONS + j] * shift[i];
    if (sizeof(real) == 8 && intensity) {
        ulong2 keys = keys_of(least, greatest);
        if (~keys.x >> 32 == own[NOT_LEAST]) atomic_max(&total[NOT_LEAST_LOW], ~(uint)keys.x);
        if (keys.y >> 32 == own[GREATEST]) atomic_max(&total[GREATEST_LOW], (uint)keys.y);
    }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void add_up(global const int *restrict labels, global const real *restrict intensity, geometry g, global const uint *restrict firsts,
            global const uint2 *restrict extras, global const uint *restrict present, global const int *restrict ranks,
            global const uint *restrict bounds, global uint *totals) {
    const uint2 piece = own_piece(g, firsts, extras);
    ulong sums[SUMS] = {0};
    long object = -1;
    if (piece.y) {
        const block b = block_at(g, piece.x);
        object = object_of(g, b.image, piece.y, present, ranks);
        sum_piece(labels, intensity, g, b, piece.y, bounds + object * BOUNDS, totals + object * TOTALS, sums);
    }
#if GROUP >= TEAM
    local ulong pooled[GROUP][SUMS];
    local int objects[GROUP];
    const int item = get_local_id(0), team = item & -TEAM;
    UNROLL for (int sum = 0; sum < SUMS; sum++) pooled[item][sum] = sums[sum];
    objects[item] = object;
    barrier(CLK_LOCAL_MEM_FENCE);
    NO_UNROLL for (int sum = item - team; sum < SUMS; sum += TEAM) {
        ulong runs[TEAM], joined = 0;
        UNROLL for (int k = 0; k < TEAM; k++) {
            joined += pooled[team + k][sum];
            runs[k] = ends_run(objects + team, k) ? joined : 0;
            joined -= runs[k];
        }
#define RUN_SUM(k) totals + (long)objects[team + k] * TOTALS + 3 * sum
        ADD_ALL(TEAM, runs, RUN_SUM)
    }
#else
#define OWN_SUM(sum) totals + object * TOTALS + 3 * sum
    if (object >= 0) ADD_ALL(SUMS, sums, OWN_SUM)
#endif
}

// The eigenvalues of a symmetric matrix, the greatest first, by Jacobi's rotations.
INLINE double3 eigenvalues(double a[3][3]) {
    NO_UNROLL for (int sweep = 0; sweep < 6; sweep++)
        UNROLL for (int r = 0; r < 3; r++) {
            int p = (r + 1) % 3, q = (r + 2) % 3;
            if (a[p][q] == 0) continue;
            double theta = (a[q][q] - a[p][p]) / (2 * a[p][q]), t = (theta < 0 ? -1 : 1) / (fabs(theta) + sqrt(theta * theta + 1));
            double c = 1 / sqrt(t * t + 1), rp = a[r][p], rq = a[r][q];
            a[p][p] -= t * a[p][q], a[q][q] += t * a[p][q], a[p][q] = a[q][p] = 0;
            a[r][p] = a[p][r] = c * (rp - t * rq), a[r][q] = a[q][r] = c * (rq + t * rp);
        }
    double low = fmin(a[0][0], a[1][1]), high = fmax(a[0][0], a[1][1]);
    return (double3)(fmax(high, a[2][2]), fmax(low, fmin(high, a[2][2])), fmin(low, a[2][2]));
}

INLINE void put(global double **cell, double value) { *(*cell)++ = CANONICAL(value); }

// A work-item writes an object's row. The spacing is along z, y and x, and the image spans the last `rank` of those.
kernel void write_rows(global const uint *restrict bounds, global const uint *restrict totals, int count, int rank, int has_plane,
                       int has_intensity, double4 spacing, int columns, global double *restrict table) {
    long object = get_global_id(0);
    if (object >= count) return;
    global const uint *own = bounds + object * BOUNDS, *total = totals + object * TOTALS;
    global double *cell = table + object * columns;
    double n = own[SIZE], step[3] = {spacing.x, spacing.y, spacing.z}, mean[3], covariance[3][3];
    UNROLL for (int i = 0; i < 3; i++) mean[i] = sum_of(total, POSITIONS + i) / n;
    UNROLL for (int i = 0; i < 3; i++)
        UNROLL for (int j = 0; j < 3; j++)
            covariance[i][j] = (sum_of(total, PRODUCT(LESSER(i, j), GREATER(i, j))) / n - mean[i] * mean[j]) * (step[i] * step[j]);

    if (has_plane) put(&cell, own[IMAGE]);
    put(&cell, own[LABEL]);
    put(&cell, n);
    put(&cell, n * (step[0] * step[1] * step[2]));
    UNROLL for (int i = 0; i < 3; i++)
        if (i >= 3 - rank) put(&cell, (~own[NOT_FIRST + i] + mean[i]) * step[i]);
    for (int i = 3 - rank; i < 3; i++) put(&cell, ~own[NOT_FIRST + i]);
    for (int i = 3 - rank; i < 3; i++) put(&cell, own[END + i]);
    double3 spread = eigenvalues(covariance);
    double variances[3] = {spread.x, spread.y, spread.z};
    UNROLL for (int i = 0; i < 3; i++)
        if (i < rank) put(&cell, variances[i] > 0 ? sqrt(4 * (rank + 2) * variances[i]) : 0);
    if (!has_intensity) return;

    double greatest = value_of(own[GREATEST], total[GREATEST_LOW]);
    double least = greatest == greatest ? value_of(~own[NOT_LEAST], ~total[NOT_LEAST_LOW]) : greatest;
    scale s = scale_of(own);
    double steps = sum_of(total, STEPS), squares = (sum_of(total, HIGH_HIGH) * 0x1p24 + 2 * sum_of(total, HIGH_LOW)) * 0x1p24 + sum_of(total, LOW_LOW);
    double sum = steps + n * s.origin, variance = squares / n - (steps / n) * (steps / n);
    bool is_finite = isfinite(least) && isfinite(greatest);
    put(&cell, is_finite ? sum / s.per_unit : least + greatest);
    put(&cell, is_finite ? sum / n / s.per_unit : least + greatest);
    put(&cell, !is_finite ? NAN : variance > 0 && least < greatest ? sqrt(variance) / s.per_unit : 0);
    put(&cell, least);
    put(&cell, greatest);
}
