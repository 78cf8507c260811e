// Between bit masks and the lanes of a vector.

// The index of the lowest set bit, of a mask that is not 0.
INLINE int lowest_bit(uint mask) { return 31 - clz(mask & -mask); }

// The bits that are set in any lane.
INLINE uint any_lane(int16 bits) {
    int8 eight = bits.lo | bits.hi;
    int4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}

// Bit i of the result is set if lane i of a vector comparison is true.
INLINE uint lane_bits(int16 truths) {
    return any_lane(truths & (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768));
}

// The same for lanes of one byte, for which x86 has an instruction.
INLINE uint byte_bits(char16 truths) {
#if defined(__clang__) && defined(__x86_64__)
    return __builtin_ia32_pmovmskb128(truths);
#else
    return lane_bits(convert_int16(truths));
#endif
}
