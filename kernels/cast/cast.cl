// Converts elements from FROM to TO, one a work-item. FROM and TO name the type of a part;
// FROM_PARTS and TO_PARTS are 2 for complex data. TO_INTEGER rounds and saturates.

INLINE TO converted(FROM value) {
#if TO_INTEGER && FROM_INTEGER
    return CONCAT(CONCAT(convert_, TO), _sat)(value);
#elif TO_INTEGER
    // Drivers disagree on a saturated NaN.
    return value == value ? CONCAT(CONCAT(convert_, TO), _sat)(round(value)) : (TO)0;
#else
    TO result = (TO)value;
    return CANONICAL(result);
#endif
}

kernel void cast(global const FROM *restrict in, global TO *restrict out, long count) {
    long i = get_global_id(0);
    if (i >= count) return;
    out[i * TO_PARTS] = converted(in[i * FROM_PARTS]);
#if TO_PARTS == 2
    out[2 * i + 1] = FROM_PARTS == 2 ? converted(in[2 * i + 1]) : (TO)0;
#endif
}
