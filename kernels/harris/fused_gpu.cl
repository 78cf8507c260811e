// Lists the corners of a tile with no intermediate array in global memory.
// Each of GROUP work-items walks down COLUMNS adjacent columns of the tile or its halo, ROWS rows between
// barriers, with the vertical window in registers. Neighbouring work-items exchange values in local
// memory, for the horizontal window and for non-maximum suppression. Tiles share work-groups as packed.h describes.
#define LANES 1
#include "response.h"

// The horizontal window spans this many work-items on each side. Those at the ends of a group read
// past their row in local memory, and their results are never used.
#define REACH ((AFTER + COLUMNS - 1) / COLUMNS)

#define ITEMS (GROUP * PACK)
#define PAIRS (COLUMNS / 2)
#define BLOCKS (ROWS / 2 * PAIRS)
// With ALIGNED, rows and tiles begin at even columns, and pixels are read in pairs.
#define READ_WIDTH (ALIGNED ? 2 : 1)
#define READS ((COLUMNS + 2) / READ_WIDTH)

// Reads stop at the plane's last row and column. What they give beyond those is never used.
typedef struct {
    global const PIXEL *plane;
    uint row, last_row, columns[READS]; // offsets, from the column before the work-item's own
} cursor;

// Reads a row and moves the cursor down.
INLINE void read_row(cursor *c, tiling t, real row[COLUMNS + 2]) {
    UNROLL for (int k = 0; k < READS; k++) {
        global const PIXEL *from = c->plane + (c->row + c->columns[k]);
#if ALIGNED
        CONCAT(PIXEL, 2) pair = *(global const CONCAT(PIXEL, 2) *)from;
        row[2 * k] = pair.x, row[2 * k + 1] = pair.y;
#else
        row[k] = *from;
#endif
    }
    c->row = min(c->row + t.width, c->last_row);
}

// Stores the three products of the gradient in the middle one of three rows.
INLINE void multiply(real rows[3][COLUMNS + 2], real products[3][COLUMNS][TAPS - 1 + ROWS], int row) {
    UNROLL for (int k = 0; k < COLUMNS; k++) {
        real dx = rows[1][k + 2] - rows[1][k], dy = rows[2][k + 1] - rows[0][k + 1];
        products[0][k][row] = dx * dx;
        products[1][k][row] = dx * dy;
        products[2][k][row] = dy * dy;
    }
}

// The horizontal window. Column k of this work-item is own[k], and pair k of the work-item n further
// on is shared[k·ITEMS + n].
INLINE void across(real *smooth, const real *own, local const real2 *shared, constant real *taps) {
    real samples[(2 * REACH + 1) * COLUMNS];
    UNROLL for (int i = 0; i < (2 * REACH + 1) * PAIRS; i++) {
        int neighbour = i / PAIRS - REACH, k = i % PAIRS;
        real2 pair = neighbour ? shared[k * ITEMS + neighbour] : (real2)(own[2 * k], own[2 * k + 1]);
        samples[2 * i] = pair.x, samples[2 * i + 1] = pair.y;
    }
    UNROLL for (int k = 0; k < COLUMNS; k++) smooth[k] = weighted_sum(samples + REACH * COLUMNS - BEFORE + k, taps);
}

kernel __attribute__((reqd_work_group_size(GROUP, PACK, 1)))
void detect(global const PIXEL *restrict in, constant real *taps, real k, real threshold, tiling t,
            global real *restrict scores, global int *restrict positions, global int *restrict counts) {
    local real2 shared_sums[ROWS * 3 * PAIRS * ITEMS + 2 * REACH];
    local real ends[ROWS][2][ITEMS + 2];
    local int tile_counts[PACK];
    local int *count = tile_counts + tile_in_group();
    const tile area = own_tile(t);
    const int item = tile_in_group() * GROUP + get_local_id(0), x = area.left - 1 - BEFORE + COLUMNS * get_local_id(0);
#define SHARED_SUMS(row, part) (shared_sums + REACH + item + (3 * row + part) * PAIRS * ITEMS)
    if (get_local_id(0) == 0) *count = 0;
    scores += segment_of(t, tile_number()), positions += segment_of(t, tile_number());
    real thresholds[COLUMNS]; // infinite for a column outside the tile, so that it has no corners
    UNROLL for (int c = 0; c < COLUMNS; c++) thresholds[c] = x + c >= area.left && x + c < area.right ? threshold : INFINITY;

    cursor next = {in + area.plane * t.height * t.width, (area.top - 2 - BEFORE) * t.width, (t.height - 1) * t.width};
    UNROLL for (int i = 0; i < READS; i++) next.columns[i] = min(x - 1 + i * READ_WIDTH, t.width - READ_WIDTH);
    real first[TAPS + 1][COLUMNS + 2], rows[2 + ROWS][COLUMNS + 2], products[3][COLUMNS][TAPS - 1 + ROWS];
    UNROLL for (int row = 0; row < TAPS + 1; row++) read_row(&next, t, first[row]);
    UNROLL for (int row = 0; row < ROWS; row++) read_row(&next, t, rows[2 + row]);
    UNROLL for (int row = 0; row < TAPS - 1; row++) multiply(first + row, products, row);
    UNROLL for (int row = 0; row < 2; row++)
        UNROLL for (int c = 0; c < COLUMNS + 2; c++) rows[row][c] = first[TAPS - 1 + row][c];

    // For each column of the row before: its response, the greatest of that and its two side neighbours,
    // and the greatest of its neighbours so far.
    real candidate[COLUMNS], previous[COLUMNS], neighbours[COLUMNS];
    UNROLL for (int c = 0; c < COLUMNS; c++) candidate[c] = previous[c] = neighbours[c] = INFINITY;
    NO_UNROLL for (int y = area.top - 1; y <= area.bottom; y += ROWS) {
        real sums[ROWS][3][COLUMNS], responses[ROWS][COLUMNS + 2];
        UNROLL for (int row = 0; row < ROWS; row++) {
            multiply(rows + row, products, TAPS - 1 + row);
            UNROLL for (int part = 0; part < 3; part++) {
                real *own = sums[row][part];
                UNROLL for (int c = 0; c < COLUMNS; c++) own[c] = weighted_sum(products[part][c] + row, taps);
                UNROLL for (int i = 0; i < PAIRS; i++) SHARED_SUMS(row, part)[i * ITEMS] = (real2)(own[2 * i], own[2 * i + 1]);
            }
        }
        UNROLL for (int part = 0; part < 3; part++)
            UNROLL for (int c = 0; c < COLUMNS; c++)
                UNROLL for (int row = 0; row < TAPS - 1; row++) products[part][c][row] = products[part][c][row + ROWS];
        UNROLL for (int row = 0; row < 2; row++)
            UNROLL for (int c = 0; c < COLUMNS + 2; c++) rows[row][c] = rows[ROWS + row][c];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int row = 0; row < ROWS; row++) {
            real smooth[3][COLUMNS];
            UNROLL for (int part = 0; part < 3; part++) across(smooth[part], sums[row][part], SHARED_SUMS(row, part), taps);
            UNROLL for (int c = 0; c < COLUMNS; c++)
                responses[row][c + 1] = response_of(smooth[0][c], smooth[1][c], smooth[2][c], k);
            ends[row][0][item + 1] = responses[row][1];
            ends[row][1][item + 1] = responses[row][COLUMNS];
        }
        // The next rows arrive during the suppression. Reading them earlier would take more registers.
        UNROLL for (int row = 0; row < ROWS; row++) read_row(&next, t, rows[2 + row]);
        barrier(CLK_LOCAL_MEM_FENCE);
        // A 2×2 block holds one corner at most.
        real score[BLOCKS];
        int offset[BLOCKS];
        UNROLL for (int b = 0; b < BLOCKS; b++) offset[b] = 0, score[b] = INFINITY;
        UNROLL for (int row = 0; row < ROWS; row++) {
            real *here = responses[row];
            here[0] = ends[row][1][item];
            here[COLUMNS + 1] = ends[row][0][item + 2];
            UNROLL for (int c = 0; c < COLUMNS; c++) {
                const int b = row / 2 * PAIRS + c / 2;
                real sides = fmax(here[c], here[c + 2]), three = fmax(sides, here[c + 1]);
                bool found = (candidate[c] > fmax(neighbours[c], three)) & (candidate[c] >= thresholds[c]);
                score[b] = found ? candidate[c] : score[b];
                offset[b] = found ? row * t.width + c : offset[b];
                neighbours[c] = fmax(previous[c], sides);
                previous[c] = three;
                candidate[c] = here[c + 1];
            }
        }
        const int origin = (y - 1) * t.width + x, end = (area.bottom - y + 1) * t.width;
        bool listed[BLOCKS];
        int corners = 0;
        UNROLL for (int b = 0; b < BLOCKS; b++) corners += listed[b] = (score[b] < INFINITY) & (offset[b] < end);
        if (corners == 0) continue;
        uint slot = atomic_add(count, corners);
        UNROLL for (int b = 0; b < BLOCKS; b++)
            if (listed[b]) scores[slot] = fabs(score[b]), positions[slot++] = origin + offset[b];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0 && area.left < area.right) counts[tile_number()] = *count;
}
