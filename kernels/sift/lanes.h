// A work-item handles LANES neighbouring pixels of a row at once: 1 on a GPU, 16 on a CPU.
// A load may run past the end of its row, into memory that the pyramid always has.

#if LANES == 1
#define VECTOR(type) type
#define LOAD(p) (*(p))
#define STORE(value, p) (*(p) = (value))
#define ANY(condition) (condition)
#define LANE_NUMBERS 0
#else
#define VECTOR(type) CONCAT(type, 16)
#define LOAD(p) vload16(0, p)
#define STORE(value, p) vstore16(value, 0, p)
#define ANY(condition) any_lane(condition)
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

// The built-in any() of some drivers branches on each lane.
INLINE bool any_lane(int16 condition) {
    ulong2 bytes = as_ulong2(convert_char16(condition));
    return bytes.x | bytes.y;
}
#endif

typedef VECTOR(REAL) realv;
typedef VECTOR(float) floatv;
typedef VECTOR(int) intv;

#define TO_FLOATS(values) CONCAT(convert_, VECTOR(float))(values)
#define TO_INTS(values) CONCAT(convert_, VECTOR(int))(values)
