/* The math library against the host's in long double. Prints each function's worst error, in units in the last place.
 */
#include <cmath>
#include <limits>

#include "check.h"

enum { COUNT = 2048 };

typedef long double Exact;

template <class T, class Function> __global__ void apply(Function function, const T *x, const T *y, T *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = function(x[i], y[i]);
}

template <class T> static double error_in_ulps(T got, Exact exact)
{
    typedef std::numeric_limits<T> Limits;
    if (got == (T)exact || !std::isfinite(got) || !std::isfinite((T)exact))
        return got == (T)exact || (got != got && exact != exact) ? 0 : INFINITY;
    return fabsl(got - exact) / fmaxl(ldexpl(Limits::epsilon(), ilogbl(exact)), Limits::denorm_min());
}

/* Half of the inputs are spread evenly, and the others shrink towards 0 by up to 30 powers of two. */
template <class T, class Function>
static double worst_error(Function function, Exact (*exact)(Exact, Exact), double low, double high)
{
    static T *x = (T *)managed(3 * COUNT * sizeof(T)), *y = x + COUNT, *out = y + COUNT;
    for (int i = 0; i < 2 * COUNT; i++)
        x[i] = ldexp(low + (high - low) * uniform(), i % 2 && low <= 0 ? -30 * uniform() : 0);
    apply<<<COUNT / 256, 256>>>(function, x, y, out);
    finish_kernels();
    double worst = 0;
    for (int i = 0; i < COUNT; i++)
        worst = fmax(worst, error_in_ulps(out[i], exact(x[i], y[i])));
    return worst;
}

/* The x at which a falling function has that value. */
static Exact invert(Exact (*function)(Exact), Exact value)
{
    Exact low = -30, high = 30;
    for (int step = 0; step < 120; step++)
        (function((low + high) / 2) > value ? low : high) = (low + high) / 2;
    return low;
}

static Exact sine_of_turns(Exact x)
{
    return sinl(M_PIl * (x - rintl(x))) * (fmodl(rintl(x), 2) ? -1 : 1);
}

#define CHECK(call, exact, low, high, bound)                                \
    {                                                                       \
        auto function = [] __device__(auto x, auto y) { return call; };     \
        auto reference = [](Exact x, Exact y) -> Exact { return exact; };   \
        double single = worst_error<float>(function, reference, low, high); \
        double twice = worst_error<double>(function, reference, low, high); \
        printf("%-20s %6.1f %6.1f\n", #call, single, twice);                \
        EXPECT(single <= (bound) && twice <= (bound), #call);               \
    }
#define UNARY(name, ...) CHECK(name(x), name##l(x), __VA_ARGS__)
#define BINARY(name, ...) CHECK(name(x, y), name##l(x, y), __VA_ARGS__)

/* The bounds are OpenCL's, which libclc is written to, but for tgamma, where it falls short. */
int main()
{
    UNARY(sqrt, 0, 100, 0)
    UNARY(floor, -100, 100, 0)
    UNARY(ceil, -100, 100, 0)
    UNARY(trunc, -100, 100, 0)
    UNARY(round, -100, 100, 0)
    UNARY(rint, -100, 100, 0)
    UNARY(lround, -100, 100, 0)
    UNARY(logb, -100, 100, 0)
    UNARY(cbrt, -100, 100, 2)
    UNARY(exp, -110, 100, 3)
    UNARY(exp2, -160, 140, 3)
    UNARY(exp10, -50, 40, 3)
    UNARY(expm1, -20, 20, 3)
    UNARY(log, -1, 100, 3)
    UNARY(log2, 0, 100, 3)
    UNARY(log10, 0, 100, 3)
    UNARY(log1p, -1, 100, 2)
    UNARY(sin, -1e9, 1e9, 4)
    UNARY(cos, -1e9, 1e9, 4)
    UNARY(tan, -100, 100, 5)
    UNARY(asin, -1.1, 1.1, 4)
    UNARY(acos, -1.1, 1.1, 4)
    UNARY(atan, -100, 100, 5)
    UNARY(sinh, -100, 100, 4)
    UNARY(cosh, -100, 100, 4)
    UNARY(tanh, -20, 20, 5)
    UNARY(asinh, -100, 100, 4)
    UNARY(acosh, 1, 100, 4)
    UNARY(atanh, -1, 1, 5)
    UNARY(erf, -6, 6, 16)
    UNARY(erfc, -6, 9, 16)
    UNARY(lgamma, 3, 100, 16)
    UNARY(tgamma, 0, 30, 256)
    BINARY(pow, 0, 20, 16)
    BINARY(atan2, -10, 10, 6)
    BINARY(hypot, -100, 100, 4)
    BINARY(fmod, -100, 100, 0)
    BINARY(remainder, -100, 100, 0)
    BINARY(fdim, -100, 100, 1)
    BINARY(copysign, -1, 1, 0)
    CHECK(ldexp(x, (int)y), ldexpl(x, (int)y), -170, 170, 0)
    CHECK(pow(x, 5), powl(x, 5), -10, 10, 4)
    CHECK(rsqrt(x), 1 / sqrtl(x), 0, 100, 2)
    CHECK(sinpi(x), sine_of_turns(x), -10, 10, 4)
    CHECK(normcdf(x), erfcl(-x / sqrtl(2)) / 2, -4, 6, 16)
    CHECK(erfinv(x), invert([](Exact z) { return -erfl(z); }, -x), -0.99, 0.99, 16)
    CHECK(erfcinv(x), invert(erfcl, x), 0, 0.9, 16)
    CHECK(normcdfinv(x), -sqrtl(2) * invert(erfcl, 2 * x), 0.55, 1, 16)
    return verdict();
}
