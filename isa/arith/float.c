#include "isa/arith/float.h"

#include <math.h>

/* A tf32 here is its 19 bits, not yet moved to the top of a word. */
static const struct format {
    uint32_t exponent_bits, fraction_bits;
} formats[TYPE_COUNT] = {
    [TYPE_e4m3] = {4, 3},  [TYPE_e5m2] = {5, 2}, [TYPE_f16] = {5, 10},  [TYPE_bf16] = {8, 7},
    [TYPE_tf32] = {8, 10}, [TYPE_f32] = {8, 23}, [TYPE_f64] = {11, 52},
};

static int32_t bias_of(enum type type)
{
    return (int32_t)low_bits(formats[type].exponent_bits - 1);
}

uint64_t float_sign(enum type type)
{
    return bit(formats[type].exponent_bits + formats[type].fraction_bits);
}

uint64_t float_one(enum type type)
{
    return (uint64_t)bias_of(type) << formats[type].fraction_bits;
}

/* The pattern just above it is infinity; e4m3 has none, and its only NaN there. */
uint64_t float_largest(enum type type)
{
    return float_sign(type) - (type == TYPE_e4m3 ? 1 : bit(formats[type].fraction_bits)) - 1;
}

uint64_t float_nan(enum type type)
{
    return type == TYPE_f64 ? F64_DEFAULT_NAN : float_sign(type) - 1;
}

bool float_is_nan(enum type type, uint64_t bits)
{
    return (bits & (float_sign(type) - 1)) > float_largest(type) + (type != TYPE_e4m3);
}

bool float_is_subnormal(enum type type, uint64_t bits)
{
    uint64_t magnitude = bits & (float_sign(type) - 1);
    return magnitude && magnitude < bit(formats[type].fraction_bits);
}

struct real float_decode(enum type type, uint64_t bits)
{
    uint32_t fraction_bits = formats[type].fraction_bits;
    uint64_t magnitude = bits & (float_sign(type) - 1), field = magnitude >> fraction_bits;
    struct real value = {.negative = bits & float_sign(type)};
    if (magnitude > float_largest(type)) {
        value.class = float_is_nan(type, bits) ? REAL_NAN : REAL_INFINITE;
    } else if (magnitude) {
        value.class = REAL_FINITE;
        value.exponent = (int32_t)max_u64(field, 1) - bias_of(type) - (int32_t)fraction_bits;
        value.significand = (magnitude & low_bits(fraction_bits)) | (field ? bit(fraction_bits) : 0);
    }
    return value;
}

double float_to_double(enum type type, uint64_t bits)
{
    if (type == TYPE_f32)
        return f32_from_bits((uint32_t)bits);
    return f64_from_bits(type == TYPE_f64 ? bits : float_round(TYPE_f64, float_decode(type, bits), ROUND_NEAREST_EVEN));
}

static int32_t top_bit(uint128 value)
{
    return (int32_t)(value >> 64 ? 64 + highest_bit((uint64_t)(value >> 64)) : highest_bit((uint64_t)value));
}

/* Bits that fall off leave the lowest one set. */
static uint128 shift_right_sticky(uint128 value, int32_t count)
{
    if (count >= 128)
        return value != 0;
    return value >> count | ((value & (((uint128)1 << count) - 1)) != 0);
}

/* The value in units of 2^exponent, which must fit in 126 bits. */
static uint128 round_to_unit(struct real value, int32_t exponent, enum rounding rounding)
{
    int32_t shift = exponent - value.exponent - 2;
    uint128 quarters = shift < 0 ? value.significand << -shift : shift_right_sticky(value.significand, shift);
    uint128 whole = quarters >> 2;
    uint32_t rest = quarters & 3;
    switch (rounding) {
    case ROUND_NEAREST_EVEN: return whole + (rest + (whole & 1) > 2);
    case ROUND_NEAREST_AWAY: return whole + (rest >= 2);
    case ROUND_DOWN: return whole + (rest && value.negative);
    case ROUND_UP: return whole + (rest && !value.negative);
    default: return whole;
    }
}

uint64_t float_round(enum type type, struct real value, enum rounding rounding)
{
    uint64_t sign = value.negative ? float_sign(type) : 0, largest = float_largest(type);
    switch (value.class) {
    case REAL_ZERO: return sign;
    case REAL_INFINITE: return sign | (largest + 1);
    case REAL_NAN: return float_nan(type);
    default: break;
    }
    int32_t fraction_bits = (int32_t)formats[type].fraction_bits, lowest = 1 - bias_of(type);
    int32_t top = value.exponent + top_bit(value.significand);
    if (top < lowest)
        top = lowest;
    /* The leading 1 adds to the exponent field, which also takes care of a carry out of the fraction. */
    uint128 magnitude =
        ((uint128)(top - lowest) << fraction_bits) + round_to_unit(value, top - fraction_bits, rounding);
    if (magnitude <= largest)
        return sign | (uint64_t)magnitude;
    bool towards_zero = rounding == ROUND_TO_ZERO || rounding == (value.negative ? ROUND_UP : ROUND_DOWN);
    return sign | (towards_zero ? largest : largest + 1);
}

struct real real_from_integer(uint64_t value, bool is_signed)
{
    bool negative = is_signed && (int64_t)value < 0;
    return (struct real){value ? REAL_FINITE : REAL_ZERO, negative, 0, negative ? -value : value};
}

static struct real with_top_bit(struct real value, int32_t position)
{
    int32_t shift = position - top_bit(value.significand);
    value.significand <<= shift;
    value.exponent -= shift;
    return value;
}

struct real real_add(struct real a, struct real b, enum rounding rounding)
{
    const struct real cancelled = {REAL_ZERO, .negative = rounding == ROUND_DOWN};
    bool opposite = a.negative != b.negative;
    if (opposite && a.class == b.class && a.class != REAL_FINITE)
        return a.class == REAL_ZERO ? cancelled : (struct real){.class = REAL_NAN};
    if (a.class != REAL_FINITE || b.class != REAL_FINITE)
        return a.class > b.class ? a : b;
    a = with_top_bit(a, 125);
    b = with_top_bit(b, 125);
    bool swap = b.exponent > a.exponent || (b.exponent == a.exponent && b.significand > a.significand);
    struct real larger = swap ? b : a, smaller = swap ? a : b;
    uint128 aligned = shift_right_sticky(smaller.significand, larger.exponent - smaller.exponent);
    larger.significand = opposite ? larger.significand - aligned : larger.significand + aligned;
    return larger.significand ? larger : cancelled;
}

struct real real_multiply(struct real a, struct real b)
{
    struct real product = {a.class > b.class ? a.class : b.class, a.negative != b.negative, a.exponent + b.exponent,
                           a.significand * b.significand};
    if (a.class == REAL_ZERO || b.class == REAL_ZERO)
        product.class = product.class >= REAL_INFINITE ? REAL_NAN : REAL_ZERO;
    return product;
}

struct real real_divide(struct real a, struct real b)
{
    struct real quotient = {.negative = a.negative != b.negative};
    if (a.class == REAL_NAN || b.class == REAL_NAN || (a.class == b.class && a.class != REAL_FINITE)) {
        quotient.class = REAL_NAN;
    } else if (a.class != b.class) {
        quotient.class = a.class > b.class ? REAL_INFINITE : REAL_ZERO;
    } else {
        a = with_top_bit(a, 125);
        b = with_top_bit(b, 62);
        quotient.class = REAL_FINITE;
        quotient.exponent = a.exponent - b.exponent;
        quotient.significand = a.significand / b.significand | (a.significand % b.significand != 0);
    }
    return quotient;
}

struct real real_square_root(struct real a)
{
    if (a.negative && a.class != REAL_ZERO)
        a.class = REAL_NAN;
    if (a.class != REAL_FINITE)
        return a;
    a = with_top_bit(a, 122);
    if (a.exponent & 1)
        a = with_top_bit(a, 123);
    /* One Newton step from the host's 53-bit estimate lands on the root or just above it. */
    uint128 root = (uint64_t)sqrt((double)a.significand);
    root = (root + a.significand / root) / 2;
    while (root * root > a.significand)
        root--;
    return (struct real){REAL_FINITE, false, a.exponent / 2, root | (root * root != a.significand)};
}

struct real real_to_integral(struct real a, enum rounding rounding)
{
    if (a.class != REAL_FINITE || a.exponent >= 0)
        return a;
    uint128 whole = round_to_unit(a, 0, rounding);
    return (struct real){whole ? REAL_FINITE : REAL_ZERO, a.negative, 0, whole};
}
