/* float.h: IEEE arithmetic for every PTX float format and rounding direction, in integers alone.
 * Operations give an exact value, which float_round turns into bits; so there is one rounding and one rule for it.
 * What an instruction does about NaNs, flushing and saturation is evaluate.h's business. */
#ifndef ISA_ARITH_FLOAT_H
#define ISA_ARITH_FLOAT_H

#include <string.h>

#include "isa/bits.h"
#include "isa/types.h"

enum rounding { ROUND_NEAREST_EVEN, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP, ROUND_NEAREST_AWAY };

enum real_class { REAL_ZERO, REAL_FINITE, REAL_INFINITE, REAL_NAN };

/* significand * 2^exponent. An inexact one has at least 60 bits, of which the lowest is set. */
struct real {
    enum real_class class;
    bool negative;
    int32_t exponent;
    uint128 significand;
};

enum { F32_CANONICAL_NAN = 0x7fffffff };
#define F64_DEFAULT_NAN 0xfff8000000000000U

struct real float_decode(enum type type, uint64_t bits);
uint64_t float_round(enum type type, struct real value, enum rounding rounding);

uint64_t float_sign(enum type type);
uint64_t float_one(enum type type);
uint64_t float_largest(enum type type);
uint64_t float_nan(enum type type);
bool float_is_nan(enum type type, uint64_t bits);
bool float_is_subnormal(enum type type, uint64_t bits);
double float_to_double(enum type type, uint64_t bits);

struct real real_from_integer(uint64_t value, bool is_signed);
/* Operands come from float_decode, except that the first of real_add may be a product. */
struct real real_add(struct real a, struct real b, enum rounding rounding);
struct real real_multiply(struct real a, struct real b);
struct real real_divide(struct real a, struct real b);
struct real real_square_root(struct real a);
struct real real_to_integral(struct real a, enum rounding rounding);

static inline float f32_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double f64_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
