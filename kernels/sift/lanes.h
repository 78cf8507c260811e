// A work-item handles LANES neighbouring pixels of a row at once: 1 on a GPU, 16 on a CPU.
// A load may run past the end of its row, into memory that the pyramid always has.
#include "lane_bits.h"

#if LANES == 1
#define VECTOR(type) type
#define LOAD(p) (*(p))
#define TRUE_LANES(condition) (condition)
#define ANY_LANE(bits) (bits)
#define LANE_NUMBERS 0
#else
#define VECTOR(type) CONCAT(type, 16)
// vload16 may go lane by lane, where this type makes one unaligned access.
typedef real16 __attribute__((aligned(sizeof(real)))) loose16;
#define LOAD(p) (*(global const loose16 *)(p))
#define TRUE_LANES(condition) lane_bits(condition)
#define ANY_LANE(bits) any_lane(bits)
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#endif

typedef VECTOR(REAL) realv;
typedef VECTOR(float) floatv;
typedef VECTOR(int) intv;

// Lane i of a variable.
#define LANE(values, i) ((const int *)&(values))[i]

#define TO_FLOATS(values) CONCAT(convert_, VECTOR(float))(values)
#define TO_REALS(values) CONCAT(convert_, VECTOR(REAL))(values)
#define TO_INTS(values) CONCAT(convert_, VECTOR(int))(values)
