/* cuComplex.h: complex numbers as pairs, with their arithmetic. */
#ifndef SIMTLAB_CUCOMPLEX_H
#define SIMTLAB_CUCOMPLEX_H

#include <math.h>

#include "vector_types.h"

#define SIMTLAB_COMPLEX(Z, T, f)                                       \
    typedef T##2 Z;                                                    \
    static SIMTLAB_ANYWHERE Z make_##Z(T x, T y)                       \
    {                                                                  \
        return make_##T##2(x, y);                                      \
    }                                                                  \
    static SIMTLAB_ANYWHERE T cuCreal##f(Z a)                          \
    {                                                                  \
        return a.x;                                                    \
    }                                                                  \
    static SIMTLAB_ANYWHERE T cuCimag##f(Z a)                          \
    {                                                                  \
        return a.y;                                                    \
    }                                                                  \
    static SIMTLAB_ANYWHERE T cuCabs##f(Z a)                           \
    {                                                                  \
        return hypot##f(a.x, a.y);                                     \
    }                                                                  \
    static SIMTLAB_ANYWHERE Z cuConj##f(Z a)                           \
    {                                                                  \
        return make_##Z(a.x, -a.y);                                    \
    }                                                                  \
    static SIMTLAB_ANYWHERE Z cuCadd##f(Z a, Z b)                      \
    {                                                                  \
        return make_##Z(a.x + b.x, a.y + b.y);                         \
    }                                                                  \
    static SIMTLAB_ANYWHERE Z cuCsub##f(Z a, Z b)                      \
    {                                                                  \
        return make_##Z(a.x - b.x, a.y - b.y);                         \
    }                                                                  \
    static SIMTLAB_ANYWHERE Z cuCmul##f(Z a, Z b)                      \
    {                                                                  \
        return make_##Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); \
    }                                                                  \
    static SIMTLAB_ANYWHERE Z cuCfma##f(Z a, Z b, Z c)                 \
    {                                                                  \
        return cuCadd##f(cuCmul##f(a, b), c);                          \
    }                                                                  \
    static SIMTLAB_ANYWHERE Z cuCdiv##f(Z a, Z b)                      \
    {                                                                  \
        T size = cuCabs##f(b);                                         \
        Z turned = cuCmul##f(a, make_##Z(b.x / size, -b.y / size));    \
        return make_##Z(turned.x / size, turned.y / size);             \
    }

SIMTLAB_COMPLEX(cuFloatComplex, float, f)
SIMTLAB_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
#define make_cuComplex make_cuFloatComplex

#endif
