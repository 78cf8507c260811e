// Where the reduced axis is short and last, a CPU's 16 lanes take one row each, and so read `stride` elements apart.

#include "elements.h"

#if STRIDED
#define FOUR_APART(p, stride) (p)[0], (p)[stride], (p)[2 * (stride)], (p)[3 * (stride)]
INLINE VECTOR(IN) load_lanes(global const IN *p, long stride) {
    return (VECTOR(IN))(FOUR_APART(p, stride), FOUR_APART(p + 4 * stride, stride), FOUR_APART(p + 8 * stride, stride), FOUR_APART(p + 12 * stride, stride));
}
#else
INLINE VECTOR(IN) load_lanes(global const IN *p, long stride) {
    VECTOR(IN) values;
    LOAD_LOOSE(IN, values, p);
    return values;
}
#endif
