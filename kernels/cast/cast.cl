// Converts elements from FROM to TO, RUN a work-item. FROM and TO name the type of a part;
// FROM_PARTS and TO_PARTS are 2 for complex data. TO_INTEGER rounds and saturates.

INLINE TO converted(FROM value) {
#if TO_INTEGER && FROM_INTEGER
    return CONCAT(CONCAT(convert_, TO), _sat)(value);
#elif TO_INTEGER
    if (sizeof(TO) < sizeof(int)) {
        // Unlike the built-in functions, these steps vectorise on CPUs.
        const bool is_signed = (TO)-1 < 0;
        const int most = is_signed ? (sizeof(TO) == 1 ? CHAR_MAX : SHRT_MAX) : (TO)-1, least = is_signed ? -most - 1 : 0;
        FROM held = value > most ? most : value < least ? least : value == value ? value : 0;
        int whole = (int)held;
        return whole + (int)(2 * (held - whole));
    }
    // Drivers disagree on a saturated NaN.
    return value == value ? CONCAT(CONCAT(convert_, TO), _sat)(round(value)) : (TO)0;
#else
    TO result = (TO)value;
    return CANONICAL(result);
#endif
}

kernel void cast(global const FROM *restrict in, global TO *restrict out, long count) {
    long first = get_global_id(0) * RUN;
    for (long i = first; i < min(first + RUN, count); i++) {
        out[i * TO_PARTS] = converted(in[i * FROM_PARTS]);
#if TO_PARTS == 2
        out[2 * i + 1] = FROM_PARTS == 2 ? converted(in[2 * i + 1]) : (TO)0;
#endif
    }
}
