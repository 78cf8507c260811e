// Packs the foreground of count pixels of type PIXEL into bits, 16 a work-item, whatever the rows.
// Work-items past the end write zeros up to `shorts`. With `invert` it packs the background.
#include "lane_bits.h"

// For a scalar or a vector, in the type that the input is computed in.
#define IS_FOREGROUND(value) (thresholded ? (value) > threshold : (value) != 0)

kernel void pack(global const PIXEL *restrict in, global ushort *restrict bits, int count, int shorts,
                 int thresholded, real threshold, int invert) {
    long i = get_global_id(0);
    if (i >= shorts) return;
    if (16 * i + 16 > count) {
        uint tail = 0;
        for (long pixel = count - 1; pixel >= 16 * i; pixel--)
            tail = 2 * tail + (IS_FOREGROUND((real)in[pixel]) ^ invert);
        bits[i] = tail;
        return;
    }
    CONCAT(PIXEL, 16) pixels = ((global const CONCAT(PIXEL, 16) *)in)[i];
    if (sizeof(PIXEL) == 1 && !thresholded) bits[i] = byte_bits(convert_char16(pixels != (PIXEL)0)) ^ -invert;
    else bits[i] = lane_bits(convert_int16(IS_FOREGROUND(CONCAT(CONCAT(convert_, REAL), 16)(pixels)))) ^ -invert;
}
