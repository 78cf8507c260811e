// Draws from an engine that can start anywhere. ENGINE names one of the draw_ functions.
//
// Chunks are numbered from the multiple of 4 words at or below the offset. A work-group takes CHUNKS
// consecutive chunks for each of its work-items, interleaved so that their stores coalesce.
// Tunables: CHUNKS and the work-group's size.

#include "sink.h"

#define LANE_OFFSETS CONVERT_LANES(ulong, LANE_NUMBERS)

typedef struct {
    uint2 key;
    // For draw_stored, the stream's words from position 0 on.
    global const uint *words;
    long bytes;
} Source;

INLINE void set_counter(ulong_lanes j, uint_lanes c[2]) {
    c[0] = CONVERT_LANES(uint, j);
    c[1] = CONVERT_LANES(uint, j >> 32);
}

INLINE void draw_philox(Source source, ulong position, uint_lanes w[4]) {
    set_counter(position / 4 + LANE_OFFSETS, w);
    w[2] = w[3] = 0;
    philox_lanes_wide(w, source.key);
}

INLINE void draw_threefry(Source source, ulong position, uint_lanes w[4]) {
    UNROLL for (int k = 0; k < 2; k++) {
        set_counter(position / 2 + k + 2 * LANE_OFFSETS, w + 2 * k);
        threefry_lanes_wide(w + 2 * k, source.key);
    }
}

INLINE void draw_stored(Source source, ulong position, uint_lanes w[4]) {
    run runs[RUNS];
    UNROLL for (int k = 0; k < RUNS; k++) runs[k] = load_run(source.words, position + k * RUN, source.bytes, false);
    to_lanes(runs, w);
}

kernel void draw(SINK_PARAMETERS, ulong key, global const uint *words, long words_bytes) {
    const Sink sink = SINK;
    const Source source = {low_and_high(key), words, words_bytes};
    const ulong end = offset + (bytes + 3) / 4, stride = get_local_size(0) * CHUNK;
    ulong position = offset / 4 * 4 + get_group_id(0) * stride * CHUNKS + get_local_id(0) * CHUNK;
    for (int k = 0; k < CHUNKS && position < end; k++, position += stride) {
        uint_lanes w[4];
        ENGINE(source, position, w);
        emit(sink, position, w);
    }
}
