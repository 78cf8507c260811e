// Harris's steps one at a time, through arrays of the input's size. The first three kernels take a
// work-item for each of count pixels; a structure tensor is three such arrays, one after another. They
// treat the input as one long row, which gives wrong values only within MARGIN of an edge, where no
// corner is sought. detect takes a work-group for each tile.
#define LANES 1
#include "response.h"

kernel void gradient_products(global const PIXEL *in, global real *tensor, int count, int width) {
    long i = get_global_id(0);
    if (i >= count) return;
    bool inside = i >= width && i + width < count;
    real dx = inside ? (real)in[i + 1] - (real)in[i - 1] : 0, dy = inside ? (real)in[i + width] - (real)in[i - width] : 0;
    tensor[i] = dx * dx;
    tensor[i + count] = dx * dy;
    tensor[i + 2L * count] = dy * dy;
}

kernel void smooth(global const real *in, global real *out, int count, int stride, constant real *taps) {
    long i = get_global_id(0);
    if (i >= count) return;
    for (long start = 0; start < 3L * count; start += count) {
        real samples[TAPS];
        UNROLL for (int tap = 0; tap < TAPS; tap++)
            samples[tap] = in[start + clamp(i + (long)(tap - BEFORE) * stride, 0L, count - 1L)];
        out[start + i] = weighted_sum(samples, taps);
    }
}

kernel void respond(global const real *tensor, global real *responses, int count, real k) {
    long i = get_global_id(0);
    if (i < count) responses[i] = response_of(tensor[i], tensor[i + count], tensor[i + 2L * count], k);
}

kernel void detect(global const real *responses, real threshold, tiling t, global real *scores,
                   global int *positions, global int *counts) {
    local int count;
    tile area = own_tile(t);
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left + get_local_id(0); x < area.right; x += GROUP) {
            global const real *here = responses + ((area.plane * t.height + y) * t.width + x);
            real neighbours = fmax(here[-1], here[1]);
            for (int dx = -1; dx <= 1; dx++) neighbours = fmax(neighbours, fmax(here[dx - t.width], here[dx + t.width]));
            if (IS_CORNER(*here, neighbours, threshold)) list_corner(t, claim_slot(&count), *here, x, y, scores, positions);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) counts[get_group_id(0)] = count;
}
