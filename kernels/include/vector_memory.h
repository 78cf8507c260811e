// Whole vectors of 16 reals to and from a CPU's memory.

// vload16 may go lane by lane, where this type makes one unaligned access.
typedef real16 __attribute__((aligned(sizeof(real)))) loose16;
#define LOAD(space, pointer) (*(space const loose16 *)(pointer))
#define STORE(space, pointer, value) (*(space loose16 *)(pointer) = (value))

// STREAM writes an aligned vector past the caches. Without the cast, a loose16 would go in eight pieces.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define STREAM(pointer, value) __builtin_nontemporal_store((real16)(value), (global real16 *)(pointer))
#define PREFETCH(pointer) __builtin_prefetch((const void *)(size_t)(pointer), 0, 2)
#else
#define STREAM(pointer, value) STORE(global, pointer, value)
#define PREFETCH(pointer) (void)0
#endif
