// The type lanes holds LANES reals that go through the same arithmetic: 1 on a GPU, 16 on a CPU.

#define UNROLLED _Pragma("unroll")
// For loops that would only lengthen the build.
#define ROLLED _Pragma("unroll 1")

#if LANES == 1
typedef real lanes;
#define UNROLLED_ON_GPU UNROLLED
#define LOAD_LANES(p) (*(p))
#define STORE_LANES(p, v) (*(p) = (v))
#else
#include "vector_memory.h"
typedef real16 lanes;
#define UNROLLED_ON_GPU ROLLED
#define LOAD_LANES(p) LOAD(private, p)
#define STORE_LANES(p, v) STORE(private, p, v)
#endif

INLINE lanes canonical(lanes v) { return CANONICAL(v); }
