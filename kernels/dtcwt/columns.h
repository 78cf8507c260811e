// How the GPU schedules assign columns to work-items, and move them to and from memory.

#include "bank.h"

// A strip is a few rows of one plane. The strips of all planes are laid side by side in one long row,
// each span columns wide with its halo. A work-group takes the next piece of that row, so that narrow
// images keep it as busy as wide ones.
typedef struct {
    bool used;
    int plane, first_y; // of the strip, in blocks
    int column;         // in the strip and its halo
} StripColumn;

INLINE StripColumn strip_column(size_t along, uint span, uint strips, uint height, Axis y) {
    uint strip = along / span, plane_strips = (y.blocks + height - 1) / height;
    StripColumn at = {strip < strips, strip / plane_strips, strip % plane_strips * height, (uint)along - strip * span};
    return at;
}

// Reflects consecutive positions into an axis of n samples, with one division for all: *phase begins
// as the first position modulo 2n.
INLINE int next_reflected(int *phase, int n) {
    int i = *phase;
    *phase = i + 1 == 2 * n ? 0 : i + 1;
    return min(i, 2 * n - 1 - i);
}

// Loads count samples of a column from position on. The column has n samples. It is padded to the
// length padded by repeating its edge samples, lead of them in front, and reflected beyond that.
INLINE void load_column(global const real *top, int pitch, int position, int n, int lead, int padded, int count, real *column) {
    int first = position - lead;
    if (first >= 0 && first <= n - count) {
        UNROLL for (int k = 0; k < count; k++) column[k] = top[(size_t)(first + k) * pitch];
        return;
    }
    // fine_index or coarse_index of each.
    int phase = positive_mod(position, 2 * padded);
    UNROLL for (int k = 0; k < count; k++) column[k] = top[(size_t)clamp(next_reflected(&phase, padded) - lead, 0, n - 1) * pitch];
}

// Stores a block as row[first] and on, leaving out what falls beyond the row's n samples.
INLINE void store_block(const real *block, global real *row, int first, int n) {
    real run[4];
    UNROLL for (int i = 0; i < STEP_OUT; i++) run[i] = canonical(block[i]);
    if (first >= 0 && first <= n - STEP_OUT && (size_t)(row + first) % (STEP_OUT * sizeof(real)) == 0) {
        if (STEP_OUT == 2) *(global real2 *)(row + first) = (real2)(run[0], run[1]);
        else *(global real4 *)(row + first) = (real4)(run[0], run[1], run[2], run[3]);
        return;
    }
    UNROLL for (int i = 0; i < STEP_OUT; i++)
        if ((uint)(first + i) < (uint)n) row[first + i] = run[i];
}
