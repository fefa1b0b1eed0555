/* The native_ functions, which are the chip's approximate instructions, and the gaps among libclc's others. */

/* Defines a function for each vector width from that of a scalar. APPLY calls it on one part of every argument. */
#define VECTORISE(type, name, PARAMETERS, APPLY)           \
    BUILTIN type##2 name(PARAMETERS(type##2))              \
    {                                                      \
        return (type##2)(APPLY(name, x), APPLY(name, y));  \
    }                                                      \
    BUILTIN type##3 name(PARAMETERS(type##3))              \
    {                                                      \
        return (type##3)(APPLY(name, xy), APPLY(name, z)); \
    }                                                      \
    BY_HALVES(type##4, name, PARAMETERS, APPLY)            \
    BY_HALVES(type##8, name, PARAMETERS, APPLY)            \
    BY_HALVES(type##16, name, PARAMETERS, APPLY)
#define BY_HALVES(vector, name, PARAMETERS, APPLY)         \
    BUILTIN vector name(PARAMETERS(vector))                \
    {                                                      \
        return (vector)(APPLY(name, lo), APPLY(name, hi)); \
    }
#define ONE(type) type a
#define TWO(type) type a, type b
#define ON_ONE(name, part) name(a.part)
#define ON_TWO(name, part) name(a.part, b.part)

#define FUNCTION(type, name, PARAMETERS, APPLY, value) \
    BUILTIN type name(PARAMETERS(type))                \
    {                                                  \
        return value;                                  \
    }                                                  \
    VECTORISE(type, name, PARAMETERS, APPLY)
#define UNARY(type, name, value) FUNCTION(type, name, ONE, ON_ONE, value)
#define BINARY(type, name, value) FUNCTION(type, name, TWO, ON_TWO, value)

UNARY(float, native_sin, __nvvm_sin_approx_f(a))
UNARY(float, native_cos, __nvvm_cos_approx_f(a))
UNARY(float, native_exp2, __nvvm_ex2_approx_f(a))
UNARY(float, native_log2, __nvvm_lg2_approx_f(a))
UNARY(float, native_sqrt, __nvvm_sqrt_approx_f(a))
UNARY(float, native_rsqrt, __nvvm_rsqrt_approx_f(a))
UNARY(float, native_recip, __nvvm_rcp_approx_ftz_f(a))
BINARY(float, native_divide, __nvvm_div_approx_f(a, b))
UNARY(float, native_tan, native_divide(native_sin(a), native_cos(a)))
UNARY(float, native_exp, native_exp2((float)M_LOG2E * a))
UNARY(float, native_exp10, native_exp2((float)(M_LN10 / M_LN2) * a))
UNARY(float, native_log, native_log2(a) * M_LN2_F)
UNARY(float, native_log10, native_log2(a) * (float)(M_LN2 / M_LN10))
BINARY(float, native_powr, native_exp2(native_log2(a) * b))

/* The instruction is within the 2 ulp that are allowed; libclc takes an exact root and an exact reciprocal. */
UNARY(float, rsqrt, __nvvm_rsqrt_approx_f(a))

#define EACH_WIDTH(X, type) X(type) X(type##2) X(type##3) X(type##4) X(type##8) X(type##16)

#define MAD_HI(type)                            \
    BUILTIN type mad_hi(type a, type b, type c) \
    {                                           \
        return mul_hi(a, b) + c;                \
    }

#define INTEGER_FUNCTIONS(type, wide)                      \
    BINARY(type, mul_hi, (wide)a *b >> 8 * sizeof a)       \
    UNARY(type, ctz, a ? __builtin_ctzl(a) : 8 * sizeof a) \
    EACH_WIDTH(MAD_HI, type)

INTEGER_FUNCTIONS(char, int)
INTEGER_FUNCTIONS(uchar, uint)
INTEGER_FUNCTIONS(short, int)
INTEGER_FUNCTIONS(ushort, uint)
INTEGER_FUNCTIONS(int, long)
INTEGER_FUNCTIONS(uint, ulong)
INTEGER_FUNCTIONS(long, __int128)
INTEGER_FUNCTIONS(ulong, unsigned __int128)

/* Their factors must fit in 24 bits, so one instruction will do; libclc spends two more on cutting them down. */
#define PRODUCTS_OF_24_BITS(type)              \
    BUILTIN type mul24(type a, type b)         \
    {                                          \
        return a * b;                          \
    }                                          \
    BUILTIN type mad24(type a, type b, type c) \
    {                                          \
        return a * b + c;                      \
    }
EACH_WIDTH(PRODUCTS_OF_24_BITS, int)
EACH_WIDTH(PRODUCTS_OF_24_BITS, uint)

#define SMOOTHSTEP_BETWEEN_SCALARS(type, vector)             \
    BUILTIN vector smoothstep(type low, type high, vector x) \
    {                                                        \
        return smoothstep((vector)low, (vector)high, x);     \
    }
SMOOTHSTEP_BETWEEN_SCALARS(double, double2)
SMOOTHSTEP_BETWEEN_SCALARS(double, double3)
SMOOTHSTEP_BETWEEN_SCALARS(double, double4)
SMOOTHSTEP_BETWEEN_SCALARS(double, double8)
SMOOTHSTEP_BETWEEN_SCALARS(double, double16)
