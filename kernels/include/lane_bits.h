// Bit i of the result is set if lane i of a vector comparison is true.
INLINE uint lane_bits(int16 truths) {
    int16 bits = truths & (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768);
    int8 eight = bits.lo | bits.hi;
    int4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}
