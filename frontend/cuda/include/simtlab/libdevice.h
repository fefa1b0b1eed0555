/* libdevice.h: the __nv_* functions that clang's headers are written in. Each is one PTX instruction, a line of
 * arithmetic, or a function of libclc. The Bessel functions and erfcx are left undefined. */

#define SIMTLAB_NV(Result, name, parameters, ...)           \
    extern "C" SIMTLAB_DEVICE Result __nv_##name parameters \
    {                                                       \
        return __VA_ARGS__;                                 \
    }

/* An instruction as an expression, which the optimiser can neither fuse nor round differently. */
#define SIMTLAB_PTX(Result, kind, text, ...)            \
    ({                                                  \
        Result result;                                  \
        __asm__(text : "=" kind(result) : __VA_ARGS__); \
        result;                                         \
    })
#define SIMTLAB_PTX_1(R, r, name, instruction, A, a) \
    SIMTLAB_NV(R, name, (A x), SIMTLAB_PTX(R, r, instruction " %0, %1;", a(x)))
#define SIMTLAB_PTX_2(T, t, name, instruction) \
    SIMTLAB_NV(T, name, (T x, T y), SIMTLAB_PTX(T, t, instruction " %0, %1, %2;", t(x), t(y)))
#define SIMTLAB_PTX_3(T, t, name, instruction) \
    SIMTLAB_NV(T, name, (T x, T y, T z), SIMTLAB_PTX(T, t, instruction " %0, %1, %2, %3;", t(x), t(y), t(z)))

/* Arithmetic and conversions with a stated rounding: `suffix` is CUDA's name for it, and `mode` PTX's. */
#define SIMTLAB_ROUNDED_ARITHMETIC(T, t, p, type, suffix, mode) \
    SIMTLAB_PTX_2(T, t, p##add##suffix, "add" mode type)        \
    SIMTLAB_PTX_2(T, t, p##sub##suffix, "sub" mode type)        \
    SIMTLAB_PTX_2(T, t, p##mul##suffix, "mul" mode type)        \
    SIMTLAB_PTX_2(T, t, p##div##suffix, "div" mode type)        \
    SIMTLAB_PTX_1(T, t, p##rcp##suffix, "rcp" mode type, T, t)  \
    SIMTLAB_PTX_1(T, t, p##sqrt##suffix, "sqrt" mode type, T, t)
#define SIMTLAB_ROUNDED_INTEGER(I, i, name, type, suffix, mode)                         \
    SIMTLAB_PTX_1(I, i, float2##name##suffix, "cvt" mode "i" type ".f32", float, "f")   \
    SIMTLAB_PTX_1(I, i, double2##name##suffix, "cvt" mode "i" type ".f64", double, "d") \
    SIMTLAB_PTX_1(float, "f", name##2float##suffix, "cvt" mode ".f32" type, I, i)       \
    SIMTLAB_PTX_1(double, "d", name##2double##suffix, "cvt" mode ".f64" type, I, i)
#define SIMTLAB_ROUNDED(suffix, mode)                                                   \
    SIMTLAB_ROUNDED_ARITHMETIC(float, "f", f, ".f32", suffix, mode)                     \
    SIMTLAB_ROUNDED_ARITHMETIC(double, "d", d, ".f64", suffix, mode)                    \
    SIMTLAB_PTX_3(float, "f", fmaf##suffix, "fma" mode ".f32")                          \
    SIMTLAB_PTX_3(float, "f", fmaf_ieee##suffix, "fma" mode ".f32")                     \
    SIMTLAB_PTX_3(double, "d", fma##suffix, "fma" mode ".f64")                          \
    SIMTLAB_PTX_1(float, "f", double2float##suffix, "cvt" mode ".f32.f64", double, "d") \
    SIMTLAB_ROUNDED_INTEGER(int, "r", int, ".s32", suffix, mode)                        \
    SIMTLAB_ROUNDED_INTEGER(unsigned, "r", uint, ".u32", suffix, mode)                  \
    SIMTLAB_ROUNDED_INTEGER(long long, "l", ll, ".s64", suffix, mode)                   \
    SIMTLAB_ROUNDED_INTEGER(unsigned long long, "l", ull, ".u64", suffix, mode)

SIMTLAB_ROUNDED(_rn, ".rn")
SIMTLAB_ROUNDED(_rz, ".rz")
SIMTLAB_ROUNDED(_ru, ".rp")
SIMTLAB_ROUNDED(_rd, ".rm")

/* Integers and bits */
#define SIMTLAB_EXTREMES(p, T)                       \
    SIMTLAB_NV(T, p##min, (T x, T y), x < y ? x : y) \
    SIMTLAB_NV(T, p##max, (T x, T y), x > y ? x : y)
SIMTLAB_EXTREMES(, int)
SIMTLAB_EXTREMES(u, unsigned)
SIMTLAB_EXTREMES(ll, long long)
SIMTLAB_EXTREMES(ull, unsigned long long)
SIMTLAB_NV(int, abs, (int x), __builtin_abs(x))
SIMTLAB_NV(long long, llabs, (long long x), __builtin_llabs(x))
SIMTLAB_NV(int, clz, (int x), x ? __builtin_clz(x) : 32)
SIMTLAB_NV(int, clzll, (long long x), x ? __builtin_clzll(x) : 64)
SIMTLAB_NV(int, ffs, (int x), __builtin_ffs(x))
SIMTLAB_NV(int, ffsll, (long long x), __builtin_ffsll(x))
SIMTLAB_NV(int, popc, (unsigned x), __builtin_popcount(x))
SIMTLAB_NV(int, popcll, (unsigned long long x), __builtin_popcountll(x))
SIMTLAB_NV(int, brev, (int x), __builtin_bitreverse32(x))
SIMTLAB_NV(long long, brevll, (long long x), __builtin_bitreverse64(x))
SIMTLAB_NV(int, byte_perm, (int x, int y, int selector), __nvvm_prmt(x, y, selector & 0x7777))
SIMTLAB_NV(int, hadd, (int x, int y), ((long long)x + y) >> 1)
SIMTLAB_NV(int, rhadd, (int x, int y), ((long long)x + y + 1) >> 1)
SIMTLAB_NV(int, uhadd, (unsigned x, unsigned y), ((long long)x + y) >> 1)
SIMTLAB_NV(unsigned, urhadd, (unsigned x, unsigned y), ((long long)x + y + 1) >> 1)
SIMTLAB_PTX_2(int, "r", mul24, "mul24.lo.s32")
SIMTLAB_PTX_2(unsigned, "r", umul24, "mul24.lo.u32")
SIMTLAB_PTX_2(int, "r", mulhi, "mul.hi.s32")
SIMTLAB_PTX_2(unsigned, "r", umulhi, "mul.hi.u32")
SIMTLAB_PTX_2(long long, "l", mul64hi, "mul.hi.s64")
SIMTLAB_PTX_2(unsigned long long, "l", umul64hi, "mul.hi.u64")
SIMTLAB_PTX_3(int, "r", sad, "sad.s32")
SIMTLAB_PTX_3(unsigned, "r", usad, "sad.u32")

#define SIMTLAB_SAME_BITS(To, name, From) SIMTLAB_NV(To, name, (From x), __builtin_bit_cast(To, x))
SIMTLAB_SAME_BITS(int, float_as_int, float)
SIMTLAB_SAME_BITS(unsigned, float_as_uint, float)
SIMTLAB_SAME_BITS(float, int_as_float, int)
SIMTLAB_SAME_BITS(float, uint_as_float, unsigned)
SIMTLAB_SAME_BITS(unsigned long long, double_as_longlong, double)
SIMTLAB_SAME_BITS(double, longlong_as_double, long long)
SIMTLAB_NV(int, double2hiint, (double x), __nvvm_d2i_hi(x))
SIMTLAB_NV(int, double2loint, (double x), __nvvm_d2i_lo(x))
SIMTLAB_NV(double, hiloint2double, (int high, int low), __nvvm_lohi_i2d(low, high))

/* The fast intrinsics */
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
#define SIMTLAB_FLUSH ".ftz"
#else
#define SIMTLAB_FLUSH ""
#endif
#define SIMTLAB_APPROXIMATE(name, operation) \
    SIMTLAB_PTX_1(float, "f", name, operation ".approx" SIMTLAB_FLUSH ".f32", float, "f")
SIMTLAB_APPROXIMATE(fast_sinf, "sin")
SIMTLAB_APPROXIMATE(fast_cosf, "cos")
SIMTLAB_APPROXIMATE(fast_log2f, "lg2")
SIMTLAB_APPROXIMATE(exp2f, "ex2")
SIMTLAB_APPROXIMATE(rsqrtf, "rsqrt")
SIMTLAB_PTX_1(double, "d", rsqrt, "rsqrt.approx.f64", double, "d")
SIMTLAB_PTX_1(float, "f", saturatef, "cvt.sat.f32.f32", float, "f")
SIMTLAB_PTX_2(float, "f", fast_fdividef, "div.approx" SIMTLAB_FLUSH ".f32")
SIMTLAB_NV(float, frsqrt_rn, (float x), 1 / __builtin_sqrt(x))
SIMTLAB_NV(float, fast_expf, (float x), __nv_exp2f(x *(float)M_LOG2E))
SIMTLAB_NV(float, fast_exp10f, (float x), __nv_exp2f(x *(float)(M_LN10 / M_LN2)))
SIMTLAB_NV(float, fast_logf, (float x), __nv_fast_log2f(x) * (float)M_LN2)
SIMTLAB_NV(float, fast_log10f, (float x), __nv_fast_log2f(x) * (float)(M_LN2 / M_LN10))
SIMTLAB_NV(float, fast_powf, (float x, float y), __nv_exp2f(y *__nv_fast_log2f(x)))
SIMTLAB_NV(float, fast_tanf, (float x), __nv_fast_fdividef(__nv_fast_sinf(x), __nv_fast_cosf(x)))
SIMTLAB_NV(void, fast_sincosf, (float x, float *s, float *c), *s = __nv_fast_sinf(x), *c = __nv_fast_cosf(x), void())

/* libclc's names are mangled as C++ overloads: `symbol` is the name after its length, and `t` the type's letter. */
#define SIMTLAB_CLC(Result, name, symbol, parameters) \
    extern "C" __device__ Result __clc_for_##name parameters __asm__("_Z" symbol);
#define SIMTLAB_CLC_1(T, f, t, name, length)      \
    SIMTLAB_CLC(T, name##f, #length #name t, (T)) \
    SIMTLAB_NV(T, name##f, (T x), __clc_for_##name##f(x))
#define SIMTLAB_CLC_2(T, f, t, name, length, Second, second)     \
    SIMTLAB_CLC(T, name##f, #length #name t second, (T, Second)) \
    SIMTLAB_NV(T, name##f, (T x, Second y), __clc_for_##name##f(x, y))
#define SIMTLAB_BUILTIN(T, f, name) SIMTLAB_NV(T, name##f, (T x), __builtin_##name##f(x))

#define SIMTLAB_MATHEMATICS(T, f, t)                                                                                   \
    SIMTLAB_BUILTIN(T, f, fabs)                                                                                        \
    SIMTLAB_BUILTIN(T, f, sqrt)                                                                                        \
    SIMTLAB_BUILTIN(T, f, floor)                                                                                       \
    SIMTLAB_BUILTIN(T, f, ceil)                                                                                        \
    SIMTLAB_BUILTIN(T, f, trunc)                                                                                       \
    SIMTLAB_BUILTIN(T, f, round)                                                                                       \
    SIMTLAB_BUILTIN(T, f, rint)                                                                                        \
    SIMTLAB_BUILTIN(T, f, nearbyint)                                                                                   \
    SIMTLAB_NV(T, fmin##f, (T x, T y), __builtin_fmin##f(x, y))                                                        \
    SIMTLAB_NV(T, fmax##f, (T x, T y), __builtin_fmax##f(x, y))                                                        \
    SIMTLAB_NV(T, copysign##f, (T x, T y), __builtin_copysign##f(x, y))                                                \
    SIMTLAB_NV(T, fma##f, (T x, T y, T z), __builtin_fma##f(x, y, z))                                                  \
    SIMTLAB_NV(T, fdim##f, (T x, T y), x <= y ? 0 : x - y)                                                             \
    SIMTLAB_NV(long long, llrint##f, (T x), __builtin_rint##f(x))                                                      \
    SIMTLAB_NV(long long, llround##f, (T x), __builtin_round##f(x))                                                    \
    SIMTLAB_CLC_1(T, f, t, acos, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, acosh, 5)                                                                                   \
    SIMTLAB_CLC_1(T, f, t, asin, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, asinh, 5)                                                                                   \
    SIMTLAB_CLC_1(T, f, t, atan, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, atanh, 5)                                                                                   \
    SIMTLAB_CLC_1(T, f, t, cbrt, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, cos, 3)                                                                                     \
    SIMTLAB_CLC_1(T, f, t, cosh, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, cospi, 5)                                                                                   \
    SIMTLAB_CLC_1(T, f, t, erf, 3)                                                                                     \
    SIMTLAB_CLC_1(T, f, t, erfc, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, expm1, 5)                                                                                   \
    SIMTLAB_CLC_1(T, f, t, lgamma, 6)                                                                                  \
    SIMTLAB_CLC_1(T, f, t, log, 3)                                                                                     \
    SIMTLAB_CLC_1(T, f, t, log1p, 5)                                                                                   \
    SIMTLAB_CLC_1(T, f, t, log2, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, logb, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, sin, 3)                                                                                     \
    SIMTLAB_CLC_1(T, f, t, sinh, 4)                                                                                    \
    SIMTLAB_CLC_1(T, f, t, sinpi, 5)                                                                                   \
    SIMTLAB_CLC_1(T, f, t, tanh, 4)                                                                                    \
    SIMTLAB_CLC_2(T, f, t, atan2, 5, T, t)                                                                             \
    SIMTLAB_CLC_2(T, f, t, fmod, 4, T, t)                                                                              \
    SIMTLAB_CLC_2(T, f, t, hypot, 5, T, t)                                                                             \
    SIMTLAB_CLC_2(T, f, t, nextafter, 9, T, t)                                                                         \
    SIMTLAB_CLC_2(T, f, t, remainder, 9, T, t)                                                                         \
    SIMTLAB_CLC_2(T, f, t, frexp, 5, int *, "Pi")                                                                      \
    SIMTLAB_CLC_2(T, f, t, modf, 4, T *, "P" t)                                                                        \
    SIMTLAB_CLC(int, ilogb##f, "5ilogb" t, (T))                                                                        \
    SIMTLAB_NV(int, ilogb##f, (T x), __clc_for_ilogb##f(x))                                                            \
    SIMTLAB_CLC(T, remquo##f, "6remquo" t t "Pi", (T, T, int *))                                                       \
    SIMTLAB_NV(T, remquo##f, (T x, T y, int *quotient), __clc_for_remquo##f(x, y, quotient))                           \
    SIMTLAB_NV(T, powi##f, (T x, int n), __simtlab_power(x, n))                                                        \
    SIMTLAB_NV(T, scalbn##f, (T x, int n), __nv_ldexp##f(x, n))                                                        \
    SIMTLAB_NV(void, sincos##f, (T x, T * s, T * c), *s = __nv_sin##f(x), *c = __nv_cos##f(x), void())                 \
    SIMTLAB_NV(void, sincospi##f, (T x, T * s, T * c), *s = __nv_sinpi##f(x), *c = __nv_cospi##f(x), void())           \
    SIMTLAB_NV(T, rcbrt##f, (T x), 1 / __nv_cbrt##f(x))                                                                \
    SIMTLAB_NV(T, rhypot##f, (T x, T y), 1 / __nv_hypot##f(x, y))                                                      \
    SIMTLAB_NV(T, norm3d##f, (T x, T y, T z), __nv_hypot##f(__nv_hypot##f(x, y), z))                                   \
    SIMTLAB_NV(T, norm4d##f, (T x, T y, T z, T w), __nv_hypot##f(__nv_hypot##f(x, y), __nv_hypot##f(z, w)))            \
    SIMTLAB_NV(T, rnorm3d##f, (T x, T y, T z), 1 / __nv_norm3d##f(x, y, z))                                            \
    SIMTLAB_NV(T, rnorm4d##f, (T x, T y, T z, T w), 1 / __nv_norm4d##f(x, y, z, w))                                    \
    SIMTLAB_NV(T, normcdf##f, (T x), __nv_erfc(x * -M_SQRT1_2) / 2)                                                    \
    SIMTLAB_NV(T, erfinv##f, (T x),                                                                                    \
               __builtin_copysign(__simtlab_solve_erf(__builtin_fabs(x), 1 - __builtin_fabs(x)), x))                   \
    SIMTLAB_NV(T, erfcinv##f, (T x), x > 1 ? -__simtlab_solve_erf(x - 1.0, 2.0 - x) : __simtlab_solve_erf(1.0 - x, x)) \
    SIMTLAB_NV(T, normcdfinv##f, (T x), -M_SQRT2 *__nv_erfcinv(2.0 * x))

/* --use_fast_math makes these the fast intrinsics; clang's own header sees to the sine, cosine and logarithms. */
#define SIMTLAB_ROUGHENED(T, f, t)   \
    SIMTLAB_CLC_1(T, f, t, exp10, 5) \
    SIMTLAB_CLC_1(T, f, t, log10, 5) \
    SIMTLAB_CLC_1(T, f, t, tan, 3)   \
    SIMTLAB_CLC_2(T, f, t, pow, 3, T, t)

template <class _T> SIMTLAB_DEVICE _T __simtlab_power(_T x, int n)
{
    _T product = 1;
    for (unsigned left = n < 0 ? 0U - n : n; left; left /= 2, x *= x)
        product *= left % 2 ? x : 1;
    return n < 0 ? 1 / product : product;
}

/* The x >= 0 whose erf is `head` and whose erfc is `tail`; the smaller of the two has the digits. A first guess from
 * Winitzki's formula is good to 0.5%, and each of Halley's steps triples the digits. */
__device__ inline double __simtlab_solve_erf(double head, double tail)
{
    if (!(tail > 0))
        return tail == 0 ? __builtin_inf() : __builtin_nan("");
    const double a = 0.147, logarithm = __nv_log(tail * (1 + head)), middle = M_2_PI / a + logarithm / 2;
    double x = head < 1e-3 ? head / M_2_SQRTPI : __nv_sqrt(__nv_sqrt(middle * middle - logarithm / a) - middle);
#pragma nounroll
    for (int step = 0; step < 4; step++) {
        double excess = head < tail ? __nv_erf(x) - head : tail - __nv_erfc(x);
        x -= excess / (M_2_SQRTPI * __nv_exp(-x * x) + x * excess);
    }
    return x;
}

SIMTLAB_MATHEMATICS(float, f, "f")
SIMTLAB_MATHEMATICS(double, , "d")
SIMTLAB_ROUGHENED(double, , "d")
SIMTLAB_CLC_1(double, , "d", exp, 3)
SIMTLAB_CLC_1(double, , "d", exp2, 4)
SIMTLAB_CLC_2(double, , "d", ldexp, 5, int, "i")
SIMTLAB_CLC_1(double, , "d", tgamma, 6)

/* libclc's own would lose digits, or subnormal results. */
SIMTLAB_NV(float, tgammaf, (float x), __nv_tgamma(x))
SIMTLAB_NV(float, ldexpf, (float x, int n), __nv_ldexp(x, n))

/* 2^n times 2^rest, with log2(e) in two parts. 2^n is two factors, as it may be out of range when the result is not. */
SIMTLAB_DEVICE float __simtlab_exp(float x)
{
    const float high = (float)M_LOG2E, low = (float)(M_LOG2E - high);
    const float whole = __builtin_rintf(__builtin_fminf(__builtin_fmaxf(x * high, -160), 160));
    const float rest = __builtin_fmaf(x, low, __builtin_fmaf(x, high, -whole));
    const int n = whole, first = n >> 1;
    return __nv_exp2f(rest) * __nv_int_as_float((127 + first) << 23) * __nv_int_as_float((127 + n - first) << 23);
}

#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
SIMTLAB_NV(float, expf, (float x), __nv_fast_expf(x))
SIMTLAB_NV(float, exp10f, (float x), __nv_fast_exp10f(x))
SIMTLAB_NV(float, log10f, (float x), __nv_fast_log10f(x))
SIMTLAB_NV(float, tanf, (float x), __nv_fast_tanf(x))
SIMTLAB_NV(float, powf, (float x, float y), __nv_fast_powf(x, y))
#else
SIMTLAB_NV(float, expf, (float x), __simtlab_exp(x))
SIMTLAB_ROUGHENED(float, f, "f")
#endif

#define SIMTLAB_CLASSES(T, finite, f)                     \
    SIMTLAB_NV(int, finite, (T x), __builtin_isfinite(x)) \
    SIMTLAB_NV(int, isinf##f, (T x), __builtin_isinf(x))  \
    SIMTLAB_NV(int, isnan##f, (T x), __builtin_isnan(x))  \
    SIMTLAB_NV(int, signbit##f, (T x), __builtin_signbit(x))
SIMTLAB_CLASSES(float, finitef, f)
SIMTLAB_CLASSES(double, isfinited, d)
