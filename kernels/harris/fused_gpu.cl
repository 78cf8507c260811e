// Lists the corners of a tile without leaving the chip. Each of GROUP work-items walks down COLUMNS
// adjacent columns of the tile or its halo, ROWS rows between barriers, with the vertical window in
// registers. Neighbouring work-items meet in local memory, for the horizontal window and for suppression.
typedef real lanes;
#include "each.h"
#include "response.h"

// Work-items at the ends of a group read this far into whatever lies beside, for results that go unused.
#define REACH ((AFTER + COLUMNS - 1) / COLUMNS)

typedef struct {
    global const PIXEL *pixels; // of row y, from the column before the work-item's own
    int y, columns_left;
} cursor;

// Moves the cursor down as far as the plane goes.
INLINE void read_row(cursor *c, tiling t, real row[COLUMNS + 2]) {
    EACH(k, COLUMNS + 2) row[k] = k < c->columns_left ? (real)c->pixels[k] : 0;
    c->pixels += ++c->y < t.height ? t.width : 0;
}

// Stores the three products of the gradient in the middle one of three rows.
INLINE void multiply(real rows[3][COLUMNS + 2], real products[3][COLUMNS][TAPS - 1 + ROWS], int row) {
    EACH(k, COLUMNS) {
        real dx = rows[1][k + 2] - rows[1][k], dy = rows[2][k + 1] - rows[0][k + 1];
        products[0][k][row] = dx * dx;
        products[1][k][row] = dx * dy;
        products[2][k][row] = dy * dy;
    }
}

// The work-item's column k is own[k], and also shared[k·GROUP], where the next work-item's follows it.
INLINE void across(real *smooth, const real *own, local const real *shared, constant real *taps) {
    real samples[COLUMNS + TAPS - 1];
    EACH(i, COLUMNS + TAPS - 1) {
        int column = i - BEFORE + REACH * COLUMNS, neighbour = column / COLUMNS - REACH;
        samples[i] = neighbour ? shared[column % COLUMNS * GROUP + neighbour] : own[column % COLUMNS];
    }
    EACH(k, COLUMNS) smooth[k] = weighted_sum(samples + k, taps);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void detect(global const PIXEL *restrict in, constant real *taps, real k, real least, tiling t,
            global real *restrict scores, global int *restrict positions, global int *restrict counts) {
    local real shared_sums[ROWS * 3 * COLUMNS * GROUP + 2 * REACH], ends[ROWS][2][GROUP + 2];
    local int count;
    tile area = tile_of_group(t);
    int item = get_local_id(0), x = area.left - 1 - BEFORE + COLUMNS * item;
#define SHARED_SUMS(row, part) (shared_sums + REACH + item + (3 * row + part) * COLUMNS * GROUP)
    if (item == 0) count = 0;
    real floors[COLUMNS]; // no corner reaches that of a column outside the tile
    EACH(c, COLUMNS) floors[c] = x + c >= area.left && x + c < area.right ? least : INFINITY;

    cursor next = {0, area.top - 2 - BEFORE, t.width - (x - 1)};
    next.pixels = in + ((area.plane * t.height + next.y) * t.width + min(x - 1, t.width - 1));
    real first[TAPS + 1][COLUMNS + 2], rows[2 + ROWS][COLUMNS + 2], products[3][COLUMNS][TAPS - 1 + ROWS];
    EACH(row, TAPS + 1) read_row(&next, t, first[row]);
    EACH(row, TAPS - 1) multiply(first + row, products, row);
    EACH(row, 2) EACH(c, COLUMNS + 2) rows[row][c] = first[TAPS - 1 + row][c];

    // Of the row before: its response, the greatest of its three, and its greatest rival so far.
    real candidate[COLUMNS], previous[COLUMNS], rival[COLUMNS];
    EACH(c, COLUMNS) candidate[c] = previous[c] = rival[c] = INFINITY;
    for (int y = area.top - 1; y <= area.bottom; y += ROWS) {
        EACH(row, ROWS) read_row(&next, t, rows[2 + row]);
        real sums[ROWS][3][COLUMNS], responses[ROWS][COLUMNS + 2];
        EACH(row, ROWS) {
            multiply(rows + row, products, TAPS - 1 + row);
            EACH(part, 3) EACH(c, COLUMNS)
                SHARED_SUMS(row, part)[c * GROUP] = sums[row][part][c] = weighted_sum(products[part][c] + row, taps);
        }
        EACH(part, 3) EACH(c, COLUMNS) EACH(row, TAPS - 1) products[part][c][row] = products[part][c][row + ROWS];
        EACH(row, 2) EACH(c, COLUMNS + 2) rows[row][c] = rows[ROWS + row][c];
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(row, ROWS) {
            real smooth[3][COLUMNS];
            EACH(part, 3) across(smooth[part], sums[row][part], SHARED_SUMS(row, part), taps);
            EACH(c, COLUMNS) responses[row][c + 1] = response_of(smooth[0][c], smooth[1][c], smooth[2][c], k);
            ends[row][0][item + 1] = responses[row][1];
            ends[row][COLUMNS > 1][item + 1] = responses[row][COLUMNS];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        // A 2×2 block holds one corner at most, so its pixels share one branch.
        real score[(COLUMNS + 1) / 2];
        int place[(COLUMNS + 1) / 2];
        EACH(row, ROWS) {
            real *here = responses[row];
            here[0] = ends[row][COLUMNS > 1][item];
            here[COLUMNS + 1] = ends[row][0][item + 2];
            EACH(c, COLUMNS) {
                if (row % 2 == 0 && c % 2 == 0) place[c / 2] = 0, score[c / 2] = INFINITY;
                real sides = fmax(here[c], here[c + 2]), three = fmax(sides, here[c + 1]);
                bool found = (candidate[c] > fmax(rival[c], three)) & (candidate[c] >= floors[c]);
                score[c / 2] = found ? candidate[c] : score[c / 2];
                place[c / 2] = found ? row * COLUMNS + c : place[c / 2];
                rival[c] = fmax(previous[c], sides);
                previous[c] = three;
                candidate[c] = here[c + 1];
            }
            if (row % 2) EACH(b, (COLUMNS + 1) / 2) {
                int corner_y = y - 1 + (uint)place[b] / COLUMNS;
                if (score[b] < INFINITY && corner_y < area.bottom)
                    list_corner(t, claim_slot(&count), score[b], x + (uint)place[b] % COLUMNS, corner_y, scores, positions);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) counts[get_group_id(0)] = count;
}
