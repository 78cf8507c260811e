// A loop that unrolls, so that the arrays it indexes stay in registers.
#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < count; k++)
