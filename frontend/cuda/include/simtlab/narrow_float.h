/* narrow_float.h: a 16-bit float and its pair, included once for each kind. The includer defines SIMTLAB_ONE and
 * SIMTLAB_TWO, the types; SIMTLAB_NAME, which puts the kind into a function's name; SIMTLAB_TYPE, PTX's name for it;
 * SIMTLAB_FRACTION_BITS; and SIMTLAB_IS_NATIVE if there are instructions. */

#ifdef SIMTLAB_IS_NATIVE
#define SIMTLAB_EITHER(native, emulated) native
#else
#define SIMTLAB_EITHER(native, emulated) emulated
#endif
#define SIMTLAB_FUNCTION(Result, name, parameters, ...) \
    SIMTLAB_ANYWHERE Result name parameters             \
    {                                                   \
        return __VA_ARGS__;                             \
    }
#define SIMTLAB_PAIR_BITS(x) __simtlab_same_bits<unsigned>(x)
#define SIMTLAB_PTX_ONE(...) __simtlab_same_bits<SIMTLAB_ONE>(SIMTLAB_PTX(unsigned short, "h", __VA_ARGS__))
#define SIMTLAB_PTX_TWO(...) __simtlab_same_bits<SIMTLAB_TWO>(SIMTLAB_PTX(unsigned, "r", __VA_ARGS__))
#define SIMTLAB_NARROWED(x, rounding) \
    __simtlab_same_bits<SIMTLAB_ONE>(__simtlab_narrow(x, SIMTLAB_FRACTION_BITS, __simtlab##rounding))

struct __align__(2) SIMTLAB_ONE
{
    unsigned short __x;

    SIMTLAB_ONE() = default;
    SIMTLAB_ANYWHERE SIMTLAB_ONE(float x);
    SIMTLAB_ANYWHERE SIMTLAB_ONE(double x);
    template <class _Integer, class = decltype(_Integer() % 2)>
    SIMTLAB_ANYWHERE SIMTLAB_ONE(_Integer x) : SIMTLAB_ONE((double)x)
    {
    }
    SIMTLAB_ANYWHERE operator float() const
    {
        return SIMTLAB_EITHER(SIMTLAB_PTX(float, "f", "cvt.f32." SIMTLAB_TYPE " %0, %1;", "h"(__x)),
                              __simtlab_widen(__x, SIMTLAB_FRACTION_BITS));
    }
};

struct __align__(4) SIMTLAB_TWO
{
    SIMTLAB_ONE x, y;

    SIMTLAB_TWO() = default;
    SIMTLAB_ANYWHERE SIMTLAB_TWO(SIMTLAB_ONE x, SIMTLAB_ONE y) : x(x), y(y)
    {
    }
};

/* Conversions */
#define SIMTLAB_FROM_INTEGER(T, before, after, rounding, whole)                                         \
    SIMTLAB_FUNCTION(SIMTLAB_ONE, SIMTLAB_NAME(before, rounding), (T x), SIMTLAB_NARROWED(x, rounding)) \
    SIMTLAB_FUNCTION(T, SIMTLAB_NAME(__, after##rounding), (SIMTLAB_ONE x), __simtlab_saturate<T>(__builtin_##whole(x)))
#define SIMTLAB_CONVERSIONS(rounding, mode, whole)                                                       \
    SIMTLAB_FUNCTION(SIMTLAB_ONE, SIMTLAB_NAME(__float2, rounding), (float x),                           \
                     SIMTLAB_EITHER(SIMTLAB_PTX_ONE("cvt" mode "." SIMTLAB_TYPE ".f32 %0, %1;", "f"(x)), \
                                    SIMTLAB_NARROWED(x, rounding)))                                      \
    SIMTLAB_FROM_INTEGER(short, __short2, 2short, rounding, whole)                                       \
    SIMTLAB_FROM_INTEGER(int, __int2, 2int, rounding, whole)                                             \
    SIMTLAB_FROM_INTEGER(unsigned, __uint2, 2uint, rounding, whole)
SIMTLAB_CONVERSIONS(_rn, ".rn", rintf)
SIMTLAB_CONVERSIONS(_rz, ".rz", truncf)
SIMTLAB_CONVERSIONS(_ru, ".rp", ceilf)
SIMTLAB_CONVERSIONS(_rd, ".rm", floorf)

SIMTLAB_ANYWHERE SIMTLAB_ONE::SIMTLAB_ONE(float x) : SIMTLAB_ONE(SIMTLAB_NAME(__float2, _rn)(x))
{
}

SIMTLAB_ANYWHERE SIMTLAB_ONE::SIMTLAB_ONE(double x)
    : SIMTLAB_ONE(
          SIMTLAB_EITHER(SIMTLAB_PTX_ONE("cvt.rn." SIMTLAB_TYPE ".f64 %0, %1;", "d"(x)), SIMTLAB_NARROWED(x, _rn)))
{
}

SIMTLAB_FUNCTION(SIMTLAB_ONE, SIMTLAB_NAME(__float2, ), (float x), x)
SIMTLAB_FUNCTION(SIMTLAB_ONE, SIMTLAB_NAME(__double2, ), (double x), x)
SIMTLAB_FUNCTION(float, SIMTLAB_NAME(__, 2float), (SIMTLAB_ONE x), x)
SIMTLAB_FUNCTION(short, SIMTLAB_NAME(__, _as_short), (SIMTLAB_ONE x), x.__x)
SIMTLAB_FUNCTION(unsigned short, SIMTLAB_NAME(__, _as_ushort), (SIMTLAB_ONE x), x.__x)
SIMTLAB_FUNCTION(SIMTLAB_ONE, SIMTLAB_NAME(__short_as_, ), (short x), __simtlab_same_bits<SIMTLAB_ONE>(x))
SIMTLAB_FUNCTION(SIMTLAB_ONE, SIMTLAB_NAME(__ushort_as_, ), (unsigned short x), __simtlab_same_bits<SIMTLAB_ONE>(x))
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(make_, 2), (SIMTLAB_ONE x, SIMTLAB_ONE y), {x, y})
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(__halves2, 2), (SIMTLAB_ONE x, SIMTLAB_ONE y), {x, y})
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(__float2, 2_rn), (float x), {x, x})
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(__floats2, 2_rn), (float x, float y), {x, y})
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(__float22, 2_rn), (float2 a), {a.x, a.y})
SIMTLAB_FUNCTION(float2, SIMTLAB_NAME(__, 22float2), (SIMTLAB_TWO a), {a.x, a.y})
SIMTLAB_FUNCTION(float, __low2float, (SIMTLAB_TWO a), a.x)
SIMTLAB_FUNCTION(float, __high2float, (SIMTLAB_TWO a), a.y)
SIMTLAB_FUNCTION(SIMTLAB_ONE, SIMTLAB_NAME(__low2, ), (SIMTLAB_TWO a), a.x)
SIMTLAB_FUNCTION(SIMTLAB_ONE, SIMTLAB_NAME(__high2, ), (SIMTLAB_TWO a), a.y)
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(__low2, 2), (SIMTLAB_TWO a), {a.x, a.x})
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(__high2, 2), (SIMTLAB_TWO a), {a.y, a.y})
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(__lows2, 2), (SIMTLAB_TWO a, SIMTLAB_TWO b), {a.x, b.x})
SIMTLAB_FUNCTION(SIMTLAB_TWO, SIMTLAB_NAME(__highs2, 2), (SIMTLAB_TWO a, SIMTLAB_TWO b), {a.y, b.y})
SIMTLAB_FUNCTION(SIMTLAB_TWO, __lowhigh2highlow, (SIMTLAB_TWO a), {a.y, a.x})

/* Arithmetic. A float has bits enough that rounding twice does no harm, except in a fused multiply-add. */
#define SIMTLAB_OPERATORS(T, sign, function)                                     \
    SIMTLAB_FUNCTION(T, operator sign, (const T &a, const T &b), function(a, b)) \
    SIMTLAB_FUNCTION(T &, operator sign##=, (T & a, const T &b), a = function(a, b))
#define SIMTLAB_ARITHMETIC(name, sign)                                                                              \
    SIMTLAB_FUNCTION(SIMTLAB_ONE, __h##name, (SIMTLAB_ONE a, SIMTLAB_ONE b),                                        \
                     SIMTLAB_EITHER(SIMTLAB_PTX_ONE(#name "." SIMTLAB_TYPE " %0, %1, %2;", "h"(a.__x), "h"(b.__x)), \
                                    (float)a sign(float) b))                                                        \
    SIMTLAB_FUNCTION(SIMTLAB_TWO, __h##name##2, (SIMTLAB_TWO a, SIMTLAB_TWO b),                                     \
                     SIMTLAB_EITHER(SIMTLAB_PTX_TWO(#name "." SIMTLAB_TYPE "x2 %0, %1, %2;",                        \
                                                    "r"(SIMTLAB_PAIR_BITS(a)), "r"(SIMTLAB_PAIR_BITS(b))),          \
                                    SIMTLAB_TWO(__h##name(a.x, b.x), __h##name(a.y, b.y))))                         \
    SIMTLAB_OPERATORS(SIMTLAB_ONE, sign, __h##name)                                                                 \
    SIMTLAB_OPERATORS(SIMTLAB_TWO, sign, __h##name##2)
SIMTLAB_ARITHMETIC(add, +)
SIMTLAB_ARITHMETIC(sub, -)
SIMTLAB_ARITHMETIC(mul, *)

SIMTLAB_FUNCTION(SIMTLAB_ONE, __hfma, (SIMTLAB_ONE a, SIMTLAB_ONE b, SIMTLAB_ONE c),
                 SIMTLAB_EITHER(SIMTLAB_PTX_ONE("fma.rn." SIMTLAB_TYPE " %0, %1, %2, %3;", "h"(a.__x), "h"(b.__x),
                                                "h"(c.__x)),
                                (double)(float)a *(float)b + (float)c))
SIMTLAB_FUNCTION(SIMTLAB_TWO, __hfma2, (SIMTLAB_TWO a, SIMTLAB_TWO b, SIMTLAB_TWO c),
                 SIMTLAB_EITHER(SIMTLAB_PTX_TWO("fma.rn." SIMTLAB_TYPE "x2 %0, %1, %2, %3;", "r"(SIMTLAB_PAIR_BITS(a)),
                                                "r"(SIMTLAB_PAIR_BITS(b)), "r"(SIMTLAB_PAIR_BITS(c))),
                                SIMTLAB_TWO(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y))))

/* These are worked out in float, one element at a time. */
#define SIMTLAB_BINARY(one, two, ...)                                                        \
    SIMTLAB_FUNCTION(SIMTLAB_ONE, one, (SIMTLAB_ONE a, SIMTLAB_ONE b), (float)(__VA_ARGS__)) \
    SIMTLAB_FUNCTION(SIMTLAB_TWO, two, (SIMTLAB_TWO a, SIMTLAB_TWO b), {one(a.x, b.x), one(a.y, b.y)})
#define SIMTLAB_UNARY(one, two, ...)                                 \
    SIMTLAB_FUNCTION(SIMTLAB_ONE, one, (SIMTLAB_ONE a), __VA_ARGS__) \
    SIMTLAB_FUNCTION(SIMTLAB_TWO, two, (SIMTLAB_TWO a), {one(a.x), one(a.y)})
#define SIMTLAB_AS_FLOAT(name) SIMTLAB_UNARY(h##name, h2##name, name##f(a))
SIMTLAB_BINARY(__hdiv, __h2div, (float)a / (float)b)
SIMTLAB_BINARY(__hmin, __hmin2, __builtin_fminf(a, b))
SIMTLAB_BINARY(__hmax, __hmax2, __builtin_fmaxf(a, b))
SIMTLAB_UNARY(__hneg, __hneg2, SIMTLAB_NAME(__ushort_as_, )(a.__x ^ 0x8000))
SIMTLAB_UNARY(__habs, __habs2, SIMTLAB_NAME(__ushort_as_, )(a.__x & 0x7fff))
SIMTLAB_UNARY(hrcp, h2rcp, 1 / (float)a)
SIMTLAB_UNARY(hrsqrt, h2rsqrt, 1 / sqrtf(a))
SIMTLAB_AS_FLOAT(sqrt)
SIMTLAB_AS_FLOAT(exp)
SIMTLAB_AS_FLOAT(exp2)
SIMTLAB_AS_FLOAT(exp10)
SIMTLAB_AS_FLOAT(log)
SIMTLAB_AS_FLOAT(log2)
SIMTLAB_AS_FLOAT(log10)
SIMTLAB_AS_FLOAT(sin)
SIMTLAB_AS_FLOAT(cos)
SIMTLAB_AS_FLOAT(tanh)
SIMTLAB_AS_FLOAT(floor)
SIMTLAB_AS_FLOAT(ceil)
SIMTLAB_AS_FLOAT(trunc)
SIMTLAB_AS_FLOAT(rint)
SIMTLAB_OPERATORS(SIMTLAB_ONE, /, __hdiv)
SIMTLAB_OPERATORS(SIMTLAB_TWO, /, __h2div)
SIMTLAB_FUNCTION(SIMTLAB_ONE, operator-, (const SIMTLAB_ONE &a), __hneg(a))
SIMTLAB_FUNCTION(SIMTLAB_TWO, operator-, (const SIMTLAB_TWO &a), __hneg2(a))
SIMTLAB_FUNCTION(bool, __hisnan, (SIMTLAB_ONE a), __builtin_isnan((float)a))
SIMTLAB_FUNCTION(int, __hisinf, (SIMTLAB_ONE a), __builtin_isinf_sign((float)a))

/* The operators that compare are float's own. */
#define SIMTLAB_COMPARISON(name, ...)                                              \
    SIMTLAB_FUNCTION(bool, __h##name, (SIMTLAB_ONE a, SIMTLAB_ONE b), __VA_ARGS__) \
    SIMTLAB_FUNCTION(SIMTLAB_TWO, __h##name##2, (SIMTLAB_TWO a, SIMTLAB_TWO b),    \
                     {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)})     \
    SIMTLAB_FUNCTION(bool, __hb##name##2, (SIMTLAB_TWO a, SIMTLAB_TWO b), __h##name(a.x, b.x) && __h##name(a.y, b.y))
SIMTLAB_COMPARISON(eq, a == b)
SIMTLAB_COMPARISON(ne, a<b || a> b)
SIMTLAB_COMPARISON(lt, a < b)
SIMTLAB_COMPARISON(le, a <= b)
SIMTLAB_COMPARISON(gt, a > b)
SIMTLAB_COMPARISON(ge, a >= b)

#ifdef __CUDA__
#define SIMTLAB_SHUFFLE(T, Bits, name, Lane)                                                                      \
    SIMTLAB_DEVICE T name(unsigned mask, T value, Lane lane, int width = warpSize)                                \
    {                                                                                                             \
        return __simtlab_same_bits<T>((Bits)name(mask, (unsigned)__simtlab_same_bits<Bits>(value), lane, width)); \
    }
#define SIMTLAB_MOVES(T, Bits, kind, type, sum)                                                      \
    SIMTLAB_SHUFFLE(T, Bits, __shfl_sync, int)                                                       \
    SIMTLAB_SHUFFLE(T, Bits, __shfl_up_sync, unsigned)                                               \
    SIMTLAB_SHUFFLE(T, Bits, __shfl_down_sync, unsigned)                                             \
    SIMTLAB_SHUFFLE(T, Bits, __shfl_xor_sync, int)                                                   \
    SIMTLAB_DEVICE T __ldg(const T *address)                                                         \
    {                                                                                                \
        return __simtlab_same_bits<T>(__ldg((const Bits *)address));                                 \
    }                                                                                                \
    SIMTLAB_DEVICE T atomicAdd(T *address, T value)                                                  \
    {                                                                                                \
        Bits old = SIMTLAB_EITHER(__simtlab_same_bits<Bits>(value), *(volatile Bits *)address);      \
        SIMTLAB_EITHER(                                                                              \
            __asm__ volatile("atom.add.noftz." type " %0, [%1], %0;"                                 \
                             : "+" kind(old)                                                         \
                             : "l"(address)                                                          \
                             : "memory"),                                                            \
            for (Bits expected = ~old; old != expected;) {                                           \
                expected = old;                                                                      \
                old = atomicCAS((Bits *)address, expected,                                           \
                                __simtlab_same_bits<Bits>(sum(__simtlab_same_bits<T>(old), value))); \
            });                                                                                      \
        return __simtlab_same_bits<T>(old);                                                          \
    }
SIMTLAB_MOVES(SIMTLAB_ONE, unsigned short, "h", SIMTLAB_TYPE, __hadd)
SIMTLAB_MOVES(SIMTLAB_TWO, unsigned, "r", SIMTLAB_TYPE "x2", __hadd2)
#endif

#undef SIMTLAB_ONE
#undef SIMTLAB_TWO
#undef SIMTLAB_NAME
#undef SIMTLAB_TYPE
#undef SIMTLAB_FRACTION_BITS
#undef SIMTLAB_IS_NATIVE
#undef SIMTLAB_EITHER
