// One work-item transposes a tile of a plane that has only CHANNELS columns or, with JOINS, rows. The channels
// follow one another without a gap on that side, so whole vectors are read and written on both.

#include "elements.h"
#include "tiles.h"

// Where element i of a channel is: on the side where channels alternate, and on the side where they lie apart.
#define MIXED(channel, i) ((i) * CHANNELS + (channel))
#define APART(channel, i) ((channel) * pitch + (i))

kernel void transpose(global const ELEMENT *restrict in, global ELEMENT *restrict out, constant axis *restrict table, int rank,
                      long height, long width, long in_pitch, long out_pitch) {
    tile t;
    find_tile(&t, table, rank, height, width);
    const long pitch = JOINS ? in_pitch : out_pitch;
    const int count = JOINS ? t.columns : t.rows;
    in += t.in, out += t.out;
    int i = 0;
    NO_UNROLL for (; i + LANES <= count; i += LANES) {
        LANE_ARRAY(ELEMENT) from[CHANNELS];
        UNROLL for (int c = 0; c < CHANNELS; c++) LOAD_LOOSE(ELEMENT, from[c].all, in + (JOINS ? APART(c, i) : MIXED(c * LANES, i)));
        UNROLL for (int c = 0; c < CHANNELS; c++) {
#define SOURCE(l) (JOINS ? (c * LANES + l) % CHANNELS * LANES + (c * LANES + l) / CHANNELS : MIXED(c, l))
#define LANE(l) from[SOURCE(l) / LANES].lane[SOURCE(l) % LANES]
#define FOUR(l) LANE(l), LANE(l + 1), LANE(l + 2), LANE(l + 3)
            const VECTOR(ELEMENT) to = (VECTOR(ELEMENT))(FOUR(0), FOUR(4), FOUR(8), FOUR(12));
            global ELEMENT *at = out + (JOINS ? MIXED(c * LANES, i) : APART(c, i));
            if (STREAMING) STORE_ALIGNED(ELEMENT, at, to);
            else STORE_LOOSE(ELEMENT, at, to);
        }
    }
    NO_UNROLL for (; i < count; i++)
        for (int c = 0; c < CHANNELS; c++) out[JOINS ? MIXED(c, i) : APART(c, i)] = in[JOINS ? APART(c, i) : MIXED(c, i)];
}
