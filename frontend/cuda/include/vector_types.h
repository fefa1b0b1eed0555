/* vector_types.h: char1 to double4, and make_char1 to make_double4. */
#ifndef SIMTLAB_VECTOR_TYPES_H
#define SIMTLAB_VECTOR_TYPES_H

#include "driver_types.h"
#include "host_defines.h"

#define SIMTLAB_VECTOR(name, T, alignment, ...) \
    typedef struct __align__(alignment) name    \
    {                                           \
        T __VA_ARGS__;                          \
    }                                           \
    name;
#define SIMTLAB_MAKER(name, parameters, ...)            \
    static SIMTLAB_ANYWHERE name make_##name parameters \
    {                                                   \
        name made = {__VA_ARGS__};                      \
        return made;                                    \
    }

/* uint3 is with dim3, in driver_types.h. */
#define SIMTLAB_VECTORS_BUT_3(name, T)                                         \
    SIMTLAB_VECTOR(name##1, T, sizeof(T), x)                                   \
    SIMTLAB_VECTOR(name##2, T, 2 * sizeof(T), x, y)                            \
    SIMTLAB_VECTOR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16, x, y, z, w) \
    SIMTLAB_MAKER(name##1, (T x), x)                                           \
    SIMTLAB_MAKER(name##2, (T x, T y), x, y)                                   \
    SIMTLAB_MAKER(name##3, (T x, T y, T z), x, y, z)                           \
    SIMTLAB_MAKER(name##4, (T x, T y, T z, T w), x, y, z, w)
#define SIMTLAB_VECTORS(name, T) SIMTLAB_VECTOR(name##3, T, sizeof(T), x, y, z) SIMTLAB_VECTORS_BUT_3(name, T)

SIMTLAB_VECTORS(char, signed char)
SIMTLAB_VECTORS(uchar, unsigned char)
SIMTLAB_VECTORS(short, short)
SIMTLAB_VECTORS(ushort, unsigned short)
SIMTLAB_VECTORS(int, int)
SIMTLAB_VECTORS_BUT_3(uint, unsigned)
SIMTLAB_VECTORS(long, long)
SIMTLAB_VECTORS(ulong, unsigned long)
SIMTLAB_VECTORS(longlong, long long)
SIMTLAB_VECTORS(ulonglong, unsigned long long)
SIMTLAB_VECTORS(float, float)
SIMTLAB_VECTORS(double, double)

#endif
