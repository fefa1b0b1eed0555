/* math_overloads.h: the C++ overloads of the math library that clang's headers leave to the toolkit. */

#define SIMTLAB_FLOAT_FORM(Result, name, parameters, ...) \
    static SIMTLAB_DEVICE Result name parameters          \
    {                                                     \
        return name##f(__VA_ARGS__);                      \
    }
#define SIMTLAB_FLOAT_1(name) SIMTLAB_FLOAT_FORM(float, name, (float x), x)
#define SIMTLAB_FLOAT_2(name) SIMTLAB_FLOAT_FORM(float, name, (float x, float y), x, y)

SIMTLAB_FLOAT_1(acosh)
SIMTLAB_FLOAT_1(asinh)
SIMTLAB_FLOAT_1(atanh)
SIMTLAB_FLOAT_1(cbrt)
SIMTLAB_FLOAT_1(cospi)
SIMTLAB_FLOAT_1(erf)
SIMTLAB_FLOAT_1(erfc)
SIMTLAB_FLOAT_1(erfcinv)
SIMTLAB_FLOAT_1(erfinv)
SIMTLAB_FLOAT_1(exp10)
SIMTLAB_FLOAT_1(exp2)
SIMTLAB_FLOAT_1(expm1)
SIMTLAB_FLOAT_1(lgamma)
SIMTLAB_FLOAT_1(log1p)
SIMTLAB_FLOAT_1(log2)
SIMTLAB_FLOAT_1(logb)
SIMTLAB_FLOAT_1(nearbyint)
SIMTLAB_FLOAT_1(normcdf)
SIMTLAB_FLOAT_1(normcdfinv)
SIMTLAB_FLOAT_1(rcbrt)
SIMTLAB_FLOAT_1(rint)
SIMTLAB_FLOAT_1(round)
SIMTLAB_FLOAT_1(rsqrt)
SIMTLAB_FLOAT_1(sinpi)
SIMTLAB_FLOAT_1(tgamma)
SIMTLAB_FLOAT_1(trunc)
SIMTLAB_FLOAT_2(copysign)
SIMTLAB_FLOAT_2(fdim)
SIMTLAB_FLOAT_2(fmax)
SIMTLAB_FLOAT_2(fmin)
SIMTLAB_FLOAT_2(hypot)
SIMTLAB_FLOAT_2(nextafter)
SIMTLAB_FLOAT_2(remainder)
SIMTLAB_FLOAT_FORM(int, ilogb, (float x), x)
SIMTLAB_FLOAT_FORM(long, lrint, (float x), x)
SIMTLAB_FLOAT_FORM(long, lround, (float x), x)
SIMTLAB_FLOAT_FORM(long long, llrint, (float x), x)
SIMTLAB_FLOAT_FORM(long long, llround, (float x), x)
SIMTLAB_FLOAT_FORM(float, fma, (float x, float y, float z), x, y, z)
SIMTLAB_FLOAT_FORM(float, remquo, (float x, float y, int *quotient), x, y, quotient)
SIMTLAB_FLOAT_FORM(float, scalbn, (float x, int n), x, n)
SIMTLAB_FLOAT_FORM(float, scalbln, (float x, long n), x, n)
SIMTLAB_FLOAT_FORM(void, sincos, (float x, float *s, float *c), x, s, c)
SIMTLAB_FLOAT_FORM(void, sincospi, (float x, float *s, float *c), x, s, c)

/* CUDA gives host code these too, and the C library does from glibc 2.42. */
#if !__GLIBC_PREREQ(2, 42)
static inline double rsqrt(double x)
{
    return 1 / sqrt(x);
}

static inline float rsqrtf(float x)
{
    return 1 / sqrt((double)x);
}
#endif

/* min and max, for host code too. The device has clang's for int. Mixed operands convert as in arithmetic. */
#define SIMTLAB_MIN_MAX(where, A, B, least, greatest) \
    static where auto min(A x, B y)->decltype(x + y)  \
    {                                                 \
        return least;                                 \
    }                                                 \
    static where auto max(A x, B y)->decltype(x + y)  \
    {                                                 \
        return greatest;                              \
    }
#define SIMTLAB_INTEGER_MIN_MAX(where, A, B) SIMTLAB_MIN_MAX(where, A, B, x<y ? x : y, x> y ? x : y)
#define SIMTLAB_MIXED_MIN_MAX(T)                             \
    SIMTLAB_INTEGER_MIN_MAX(SIMTLAB_ANYWHERE, T, unsigned T) \
    SIMTLAB_INTEGER_MIN_MAX(SIMTLAB_ANYWHERE, unsigned T, T) \
    SIMTLAB_INTEGER_MIN_MAX(SIMTLAB_ANYWHERE, unsigned T, unsigned T)
#define SIMTLAB_REAL_MIN_MAX(A, B, f) \
    SIMTLAB_MIN_MAX(SIMTLAB_ANYWHERE, A, B, __builtin_fmin##f(x, y), __builtin_fmax##f(x, y))

SIMTLAB_INTEGER_MIN_MAX(inline, int, int)
SIMTLAB_INTEGER_MIN_MAX(SIMTLAB_ANYWHERE, long, long)
SIMTLAB_INTEGER_MIN_MAX(SIMTLAB_ANYWHERE, long long, long long)
SIMTLAB_MIXED_MIN_MAX(int)
SIMTLAB_MIXED_MIN_MAX(long)
SIMTLAB_MIXED_MIN_MAX(long long)
SIMTLAB_REAL_MIN_MAX(float, float, f)
SIMTLAB_REAL_MIN_MAX(float, double, )
SIMTLAB_REAL_MIN_MAX(double, float, )
SIMTLAB_REAL_MIN_MAX(double, double, )
