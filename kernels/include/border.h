// Extends an axis of n samples to any index i, however far outside.

#define BORDER_REFLECT 0  // c b a | a b c d | d c b
#define BORDER_NEAREST 1  // a a a | a b c d | d d d
#define BORDER_WRAP 2     // b c d | a b c d | a b c
#define BORDER_CONSTANT 3 // the caller's value
#define BORDER_MIRROR 4   // d c b | a b c d | c b a

INLINE int positive_mod(int i, int n) {
    int r = i % n;
    return r < 0 ? r + n : r;
}

// The sample that stands for i, or -1 where BORDER_CONSTANT has none.
INLINE int border_index(int i, int n, int mode) {
    if ((uint)i < (uint)n) return i;
    if (mode == BORDER_CONSTANT) return -1;
    if (mode == BORDER_NEAREST || n == 1) return i < 0 ? 0 : n - 1;
    if (mode == BORDER_WRAP) return positive_mod(i, n);
    uint edge = mode == BORDER_REFLECT; // whether the edge sample repeats
    uint period = 2 * (n - 1 + edge);
    uint j = i < 0 ? -i - edge : i;
    if (j >= period) j %= period;
    return j < (uint)n ? j : period - edge - j;
}
