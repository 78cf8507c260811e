// The distance along each row to its nearest background pixel.

#include "lane_bits.h"

// Beyond any pixel, even after a side has been taken from it.
#define FAR (1 << 30)

// Packs each row into words, with a bit set for each background pixel.
kernel void pack(global const IN *restrict in, global uint *restrict bits, int rows, int width, int words) {
    const Piece piece = own_piece(words, 1);
    if (piece.line >= rows) return;
    for (int word = piece.first; word < piece.end; word++) {
        const long at = (long)piece.line * width + word * 32;
        uint background = 0;
        const int rest = width - word * 32;
        if (at + 32 > (long)rows * width) {
            NO_UNROLL for (int i = 0; i < min(rest, 32); i++) background |= (uint)(in[at + i] == 0) << i;
        } else {
            typedef CONCAT(IN, 16) sixteen;
            global const sixteen *aligned = (global const sixteen *)(in + (at & -16));
            const sixteen low = at % 16 == 0 ? aligned[0] : vload16(0, in + at), high = at % 16 == 0 ? aligned[1] : vload16(1, in + at);
            background = byte_bits(convert_char16(low == (sixteen)0)) | byte_bits(convert_char16(high == (sixteen)0)) << 16;
            if (rest < 32) background &= (1u << rest) - 1;
        }
        bits[(long)piece.line * words + word] = background;
    }
}

// Finds the nearest background pixel before each word, and after it. A work-item takes a row one way.
// Rows of one word need no links.
kernel void link_words(global const uint *restrict bits, global int *restrict links, int rows, int words) {
    const long row = get_global_id(0) / 2;
    const int backwards = get_global_id(0) % 2;
    if (row >= rows) return;
    bits += row * words, links += 2 * row * words + backwards;
    int nearest = backwards ? FAR : -FAR;
    for (int start = 0; start < words; start += 8) {
        uint batch[8];
        UNROLL for (int k = 0; k < 8; k++) batch[k] = bits[clamp(backwards ? words - 1 - start - k : start + k, 0, words - 1)];
        UNROLL for (int k = 0; k < 8; k++) {
            const int word = backwards ? words - 1 - start - k : start + k;
            if (start + k < words) links[2 * word] = nearest;
            if (batch[k] != 0) nearest = word * 32 + 31 - clz(backwards ? batch[k] & -batch[k] : batch[k]);
        }
    }
}

// The index of the highest set bit, from a float's exponent, since many CPUs have no clz for vectors.
// Clearing the bit below it keeps the conversion from rounding up.
INLINE VECTOR(int) highest_bit(VECTOR(uint) mask) { return (CONCAT(as_, VECTOR(int))(CONVERT(float, mask & ~(mask >> 1))) >> 23) - 127; }

kernel void along_rows(global const uint *restrict bits, global const int2 *restrict links, global real *restrict out, int rows, int words,
                       int pitch, int out_pitch, real spacing) {
    const Piece piece = own_piece(pitch, LANES);
    if (piece.line >= rows) return;
    LANE_ARRAY(int) numbers;
    EACH_LANE(l) numbers.lane[l] = l;
    for (int x = piece.first; x < piece.end; x += LANES) {
        const long word = (long)piece.line * words + min(x / 32, words - 1);
        const int2 link = words > 1 ? links[word] : (int2)(-FAR, FAR);
        const VECTOR(int) own = x + numbers.all;
        const VECTOR(uint) bit = CONVERT(uint, own & 31), before = (VECTOR(uint))bits[word] << (31 - bit), after = (VECTOR(uint))bits[word] >> bit;
        const VECTOR(int) left = before != 0 ? 31 - highest_bit(before) : own - link.x;
        const VECTOR(int) right = after != 0 ? highest_bit(after & -after) : link.y - own;
        const VECTOR(int) steps = LESSER(left, right);
        const lanes d = CONVERT(WHOLE, steps) > FAR / 2 ? (lanes)INFINITY : CONVERT(REAL, steps);
        put(out + (long)piece.line * out_pitch, x, out_pitch, spacing > 0 ? d * spacing : d * d);
    }
}
