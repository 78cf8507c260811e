// Calls random.h as a user's kernel would.

#include "random.h"

// Each row of `in` is a counter of four words and then a key; Threefry takes the first two pairs.
kernel void engines(global const uint *in, global uint *out) {
    in += 6 * get_global_id(0), out += 6 * get_global_id(0);
    vstore4(philox4x32(vload4(0, in), vload2(2, in)), 0, out);
    vstore2(threefry2x32(vload2(0, in), vload2(1, in)), 2, out);
}

kernel void streams(ulong key, global uint4 *philox, global uint2 *threefry) {
    philox[get_global_id(0)] = philox_words(key, get_global_id(0));
    threefry[get_global_id(0)] = threefry_words(key, get_global_id(0));
}

// Each word stands for every word that a draw is made from.
kernel void distributions(global const uint *in, global double *out) {
    uint w = in[get_global_id(0)];
    float second;
    double wide_second;
    out += 6 * get_global_id(0);
    out[0] = uniform_float(w);
    out[1] = uniform_double(w, w);
    out[2] = normal_float(w, w, &second);
    out[3] = second;
    out[4] = normal_double(upsample(w, w), upsample(w, w), &wide_second);
    out[5] = wide_second;
}
