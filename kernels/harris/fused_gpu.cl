// Lists the corners of a tile without leaving the chip. Each of GROUP work-items walks down one
// column of the tile or its halo, ROWS rows between barriers, with the vertical window in registers.
// Neighbouring columns meet in local memory, for the horizontal window and for suppression.
typedef real lanes;
#include "response.h"

typedef struct {
    global const real *pixel; // in row y
    int y;
    real above, here;
} cursor;

// Stores the three products of the gradient at the cursor, and moves it down as far as the plane goes.
INLINE void advance(cursor *c, tiling t, real products[3][TAPS - 1 + ROWS], int row) {
    real below = c->pixel[t.width], dx = c->pixel[1] - c->pixel[-1], dy = below - c->above;
    products[0][row] = dx * dx;
    products[1][row] = dx * dy;
    products[2][row] = dy * dy;
    c->above = c->here;
    c->here = below;
    c->pixel += ++c->y < t.height - 1 ? t.width : 0;
}

INLINE real across(local const real *row, int column, constant real *taps) {
    real samples[TAPS];
#pragma unroll
    for (int i = 0; i < TAPS; i++) samples[i] = row[column - BEFORE + i];
    return weighted_sum(samples, taps);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void detect(global const real *restrict in, constant real *taps, real k, real least, tiling t,
            global real *restrict scores, global int *restrict positions, global int *restrict counts) {
    local real sums[ROWS][3][GROUP], responses[ROWS][GROUP + 2];
    local int count;
    tile area = tile_of_group(t);
    int item = get_local_id(0), x = area.left - 1 - BEFORE + item;
    int column = clamp(item, BEFORE, GROUP - 1 - AFTER);
    bool inside = x >= area.left && x < area.right;
    if (item == 0) count = 0;

    cursor c;
    c.y = area.top - 1 - BEFORE;
    c.pixel = in + ((area.plane * t.height + c.y) * t.width + min(x, t.width - 2));
    c.above = c.pixel[-t.width];
    c.here = c.pixel[0];
    real products[3][TAPS - 1 + ROWS];
#pragma unroll
    for (int row = 0; row < TAPS - 1; row++) advance(&c, t, products, row);

    // Of the row before: its response, the greatest of its three, and its greatest rival so far.
    real candidate = INFINITY, previous = INFINITY, rival = INFINITY;
    for (int y = area.top - 1; y <= area.bottom; y += ROWS) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) advance(&c, t, products, TAPS - 1 + row);
#pragma unroll
        for (int part = 0; part < 3; part++) {
#pragma unroll
            for (int row = 0; row < ROWS; row++) sums[row][part][item] = weighted_sum(products[part] + row, taps);
#pragma unroll
            for (int row = 0; row < TAPS - 1; row++) products[part][row] = products[part][row + ROWS];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        real mine[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            mine[row] = response_of(across(sums[row][0], column, taps), across(sums[row][1], column, taps),
                                    across(sums[row][2], column, taps), k);
            responses[row][item + 1] = mine[row];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            real sides = fmax(responses[row][item], responses[row][item + 2]), three = fmax(sides, mine[row]);
            if (inside && y + row <= area.bottom && IS_CORNER(candidate, fmax(rival, three), least))
                list_corner(t, claim_slot(&count), candidate, x, y + row - 1, scores, positions);
            rival = fmax(previous, sides);
            previous = three;
            candidate = mine[row];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) counts[get_group_id(0)] = count;
}
