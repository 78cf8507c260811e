// The passes over whole frames. VOLUME says that a frame has three axes. A shift is three reals: z, y and x.
//
// Launch: stack.h's tiles over the target. Tunables: ROWS, and the spread of a tile.

#include "stack.h"

// The images are [outer][channels][inner], and a frame is the channels at one place of the other two.
typedef struct {
    int count, channels, inner;
} Frames;

INLINE int first_image(Frames frames, int frame) { return frame / frames.inner * frames.channels * frames.inner + frame % frames.inner; }

// Sums the frames from `first` on over their channels, and over blocks of up to 4 samples a side.
kernel void bin(Tiles tiles, global const real *restrict in, global real *restrict out, Box image, Box binned, Frames frames, int first,
                int4 block) {
    Tile tile;
    if (!find_tile(tiles, &tile)) return;
    const int start = first_image(frames, min(first + tile.image, frames.count - 1));
    for (int y = tile.y; y < min(tile.y + ROWS, binned.height); y++) {
        for (int x = tile.left; x < tile.right; x += SPREAD ? tiles.across : 1) {
            real sum = 0;
            NO_UNROLL for (int c = 0; c < frames.channels; c++) {
                NO_UNROLL for (int z = 0; z < (VOLUME ? block.s0 : 1); z++) {
                    global const real *corner = in + row_offset(image, start + c * frames.inner, tile.z * block.s0 + z, y * block.s1) + x * block.s2;
                    UNROLL for (int j = 0; j < 4; j++) {
                        real line = 0;
                        UNROLL for (int k = 0; k < 4; k++) line += j < block.s1 && k < block.s2 ? corner[j * image.width + k] : 0;
                        sum += line;
                    }
                }
            }
            out[row_offset(binned, tile.image, tile.z, y) + x] = sum;
        }
    }
}

// The window over the part of an axis that two frames share. Each end rises over a quarter of that part.
INLINE lanes window(lanes position, int n, real shift) {
    const real length = n - fabs(shift), rate = 4 / (length > 1 ? length : 1);
    const lanes before = position + ((real)0.5f - (shift > 0 ? shift : 0)), after = length - before;
    lanes rise = (before < after ? before : after) * rate;
    rise = rise > 0 ? (rise < 1 ? rise : (lanes)1) : (lanes)0;
    return rise * rise * fma((lanes)-2, rise, (lanes)3);
}

// Writes the Laplacian of each frame from `first` on, under the window for its shift times scale, with zeros
// to fill the box. Without shifts the window covers the whole frame. A single frame stands for all.
kernel void edges(Tiles tiles, global const real *restrict in, global real *restrict out, Box image, Box box, Frames frames, int first,
                  global const real *restrict shifts, real4 scale) {
    Tile tile;
    if (!find_tile(tiles, &tile)) return;
    real shift[3] = {0, 0, 0};
    if (shifts) shift[0] = scale.s0 * shifts[3 * tile.image], shift[1] = scale.s1 * shifts[3 * tile.image + 1], shift[2] = scale.s2 * shifts[3 * tile.image + 2];
    const int frame = min(first + tile.image, frames.count - 1), z = min(tile.z, image.depth - 1);
    const int plane = image.height * image.width, behind = z > 0 ? -plane : 0, ahead = z + 1 < image.depth ? plane : 0;
    in += row_offset(image, first_image(frames, frame), z, 0);
    int rows[ROWS + 2];
    lanes down[ROWS];
    UNROLL for (int r = 0; r < ROWS + 2; r++) rows[r] = clamp(tile.y + r - 1, 0, image.height - 1) * image.width;
    const lanes deep = VOLUME ? window((real)tile.z, image.depth, shift[0]) : (lanes)1;
    EACH_ROW(r) down[r] = window((real)(tile.y + r), image.height, shift[1]) * deep;
    out += row_offset(box, tile.image, tile.z, tile.y);
    EACH_COLUMN(x, tile) {
        const Column left = column_at(x - 1, image.width, BORDER_NEAREST), right = column_at(x + 1, image.width, BORDER_NEAREST);
        const Column middle = column_at(x, image.width, BORDER_NEAREST);
        lanes sums[ROWS];
        EACH_ROW(r) sums[r] = 0;
        global const real *channel = in;
        NO_UNROLL for (int c = 0; c < frames.channels; c++, channel += (long)frames.inner * plane * image.depth) {
            lanes column[ROWS + 2];
            UNROLL for (int r = 0; r < ROWS + 2; r++) column[r] = load_column(channel + rows[r], middle);
            EACH_ROW(r) {
                global const real *row = channel + rows[r + 1];
                const lanes own = column[r + 1];
                sums[r] += ((load_column(row, left) - own) + (load_column(row, right) - own)) + ((column[r] - own) + (column[r + 2] - own));
                if (VOLUME) sums[r] += (load_column(row + behind, middle) - own) + (load_column(row + ahead, middle) - own);
            }
        }
        const lanes across = window((real)x + LANE_OFFSETS, image.width, shift[2]);
        EACH_ROW(r) {
            if (tile.y + r < box.height) store_column(out + r * box.width, x, box.width, sums[r] * (across * down[r]));
        }
    }
}

// Keys's cubic weights for the four samples around -shift, and the offset of the first.
INLINE int cubic(real shift, real *weights) {
    const real whole = floor(-shift), t = -shift - whole, s = 1 - t, one_half = 0.5f;
    weights[0] = -one_half * t * s * s, weights[1] = fma(t * t, fma(3 * one_half, t, -5 * one_half), 1);
    weights[3] = -one_half * s * t * t, weights[2] = fma(s * s, fma(3 * one_half, s, -5 * one_half), 1);
    return shift == shift ? (int)whole - 1 : 0;
}

// Moves each image by its frame's row of the table, which has no z unless VOLUME.
kernel void move(Tiles tiles, global const real *restrict in, global real *restrict out, Box image, Frames frames, int mode,
                 global const real *restrict table) {
    Tile tile;
    if (!find_tile(tiles, &tile)) return;
    table += (long)(tile.image / frames.inner / frames.channels * frames.inner + tile.image % frames.inner) * (2 + VOLUME);
    real wz[4] = {1}, wy[4], wx[4];
    const int dz = VOLUME ? cubic(table[0], wz) : 0, dy = cubic(table[VOLUME], wy), dx = cubic(table[VOLUME + 1], wx);
    int y[ROWS + 3];
    UNROLL for (int r = 0; r < ROWS + 3; r++) y[r] = tile.y + dy + r;
    if (y[0] < 0 || y[ROWS + 2] >= image.height) UNROLL for (int r = 0; r < ROWS + 3; r++) y[r] = border_index(y[r], image.height, mode);
    out += row_offset(image, tile.image, tile.z, tile.y);
    EACH_COLUMN(x, tile) {
        Column columns[4];
        UNROLL for (int k = 0; k < 4; k++) columns[k] = column_at(x + dx + k, image.width, mode);
        lanes sums[ROWS];
        EACH_ROW(r) sums[r] = 0;
        NO_UNROLL for (int j = 0; j < (VOLUME ? 4 : 1); j++) {
            const int z = VOLUME ? border_index(tile.z + dz + j, image.depth, mode) : 0;
            global const real *plane = in + row_offset(image, tile.image, max(z, 0), 0);
            lanes lines[ROWS + 3];
            UNROLL for (int r = 0; r < ROWS + 3; r++) {
                global const real *row = plane + max(y[r], 0) * image.width;
                lanes line = 0;
                UNROLL for (int k = 0; k < 4; k++) line = fma((lanes)wx[k], load_column(row, columns[k]), line);
                lines[r] = z < 0 || y[r] < 0 ? (lanes)0 : line;
            }
            EACH_ROW(r) UNROLL for (int k = 0; k < 4; k++) sums[r] = fma((lanes)(wz[j] * wy[k]), lines[r + k], sums[r]);
        }
        EACH_ROW(r) if (tile.y + r < image.height) store_column(out + r * image.width, x, image.width, sums[r]);
    }
}
