// The difference of two arrays by itself, with a work-group for each chunk.
#include "difference.h"

kernel void difference(global const GOT *restrict got, global const WANT *restrict want, long count,
                       double difference_scale, double want_scale, global double *restrict chunks) {
    local double columns[FIELDS][COLUMNS];
    add_up_chunk(got, want, count, get_group_id(0), difference_scale, want_scale, columns, chunks);
}
