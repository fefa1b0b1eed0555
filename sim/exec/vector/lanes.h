/* lanes.h: what the vector handlers are written with. Each file here is compiled once per instruction set, with
 * VECTOR_BACKEND naming it, and its plain loops over 32 lanes are left to the compiler to vectorise. */
#ifndef SIM_EXEC_VECTOR_LANES_H
#define SIM_EXEC_VECTOR_LANES_H

#include <math.h>

#include "isa/arith/float.h"
#include "sim/exec/handlers.h"

#define JOIN_NAMES(a, b) a##_##b
#define WITH_SUFFIX(a, b) JOIN_NAMES(a, b)
#define FOR_BACKEND(name) WITH_SUFFIX(name, VECTOR_BACKEND)

/* Two slots are either the same or apart, so no turn of such a loop depends on another. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#define FOR_ALL_LANES(i) INDEPENDENT for (size_t i = 0; i < LANES; i++)

#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
static const uint32_t lane_bits[LANES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                          FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

/* All ones, in any width, if the lane is in the mask. */
ALWAYS_INLINE int32_t lane_is_set(uint32_t mask, size_t lane)
{
    return -(int32_t)((mask & lane_bits[lane]) == lane_bits[lane]);
}

/* Sets the masked lanes of an array to `value`, which may use the lane number i. */
#define WRITE_LANES(type, array, mask, value)                                            \
    do {                                                                                 \
        type *written = array;                                                           \
        if ((mask) == ALL_LANES) {                                                       \
            FOR_ALL_LANES (i)                                                            \
                written[i] = value;                                                      \
        } else {                                                                         \
            FOR_ALL_LANES (i)                                                            \
                written[i] ^= (written[i] ^ (type)(value)) & (type)lane_is_set(mask, i); \
        }                                                                                \
    } while (0)

ALWAYS_INLINE uint32_t flush_f32(uint32_t bits)
{
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

ALWAYS_INLINE uint32_t result32(float value)
{
    return isnan(value) ? F32_CANONICAL_NAN : f32_bits(value);
}

ALWAYS_INLINE uint32_t flushed32(float value)
{
    return flush_f32(result32(value));
}

/* It may have been rounded up from a value that is to be flushed. */
ALWAYS_INLINE bool is_smallest_normal(uint32_t bits)
{
    return (bits & 0x7fffffff) == 0x00800000;
}

#endif
