// Values of type IN as unsigned keys in the same order, and the percentile between two of them.
// KEY has at least 32 bits, of which the low 8 × sizeof(IN) are used.

#include "elements.h"

typedef VECTOR(KEY) keys;
typedef VECTOR(REAL) lanes;

#define LAST_KEY (~(KEY)0)
#define KEY_BITS (8 * (int)sizeof(IN))
#define SIGN_BIT ((KEY)1 << (KEY_BITS - 1))
#define AS(type, values) CONCAT(as_, VECTOR(type))(values)

#if INTEGERS
#define BIAS ((IN)-1 < 0 ? SIGN_BIT : 0)
#define GREATEST ((IN)(2 * SIGN_BIT - 1 - BIAS))
INLINE keys key_of(VECTOR(IN) values) { return CONVERT(KEY, values) + BIAS; }
INLINE VECTOR(IN) value_of(keys k) { return CONVERT(IN, k - BIAS); }
INLINE keys nans_in(VECTOR(IN) values) { return 0; }
#else
#define GREATEST ((IN)INFINITY)
// Flipping all of a negative float, and the sign of any other, makes its bits order as it does.
INLINE keys key_of(VECTOR(IN) values) { return AS(KEY, values) ^ (-(AS(KEY, values) >> (KEY_BITS - 1)) | SIGN_BIT); }
INLINE VECTOR(IN) value_of(keys k) { return AS(IN, k >= SIGN_BIT ? k ^ SIGN_BIT : ~k); }
INLINE keys nans_in(VECTOR(IN) values) { return CONVERT(KEY, values != values); }
#endif

// A value of weight 0 has no effect, even if it is infinite. The result is NaN where `nans` is not 0.
INLINE lanes percentile(keys lower, keys upper, keys nans, real weight) {
    const lanes a = CONVERT(REAL, value_of(lower)), b = CONVERT(REAL, value_of(upper));
    lanes result = weight == 0 ? a : a == b ? a : fma((lanes)weight, b, (1 - weight) * a);
#if !INTEGERS
    result = nans != 0 ? (lanes)(real)NAN : result;
#endif
    return CANONICAL(result);
}
