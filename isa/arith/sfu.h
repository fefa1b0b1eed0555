/* sfu.h: the H100's special function unit, bit for bit.
 * It reduces an operand to a position, which is a row of a table and 17 bits x within the row; sums
 * c0 + c1 * x + c2 * x^2 in fixed point; and cuts the sum to a float. Except in tanh, subnormals count as zero.
 * What a PTX instruction does around the unit is approximate.c's business.
 * Everything is inline and free of branches, so that a loop over lanes vectorises once its function is known. */
#ifndef ISA_ARITH_SFU_H
#define ISA_ARITH_SFU_H

#include "isa/arith/float.h"

enum sfu_function {
    SFU_RCP,
    SFU_RSQRT,
    SFU_SQRT,
    SFU_EX2,
    SFU_LG2,
    SFU_SIN,
    SFU_TANH,
    SFU_TABLES,
    SFU_COS = SFU_TABLES,
    SFU_RCP_UPPER, /* these two take and give the upper word of a double */
    SFU_RSQRT_UPPER,
};

/* The bits of fraction in an operand's word. */
enum sfu_format { SFU_F32 = 23, SFU_F64_UPPER = 20 };

enum { SFU_X_BITS = 17, SFU_SQUARER_ROWS = 7, SFU_TANH_BINADES = 11 };
enum { SFU_LOW_BITS = 12, SFU_LOW_MASK = (1 << SFU_LOW_BITS) - 1 };
enum { F32_SMALLEST_NORMAL = 0x00800000, F32_ONE = 0x3f800000, F32_INFINITY = 0x7f800000, F32_MAGNITUDE = 0x7fffffff };

struct sfu_row {
    _Alignas(uint64_t) uint32_t c0; /* without its low bits, which are the table's bias */
    uint32_t c2_c1;                 /* two halves, of which c1 has no sign */
};
#define SFU_ROW(c0, c1, c2)             \
    {                                   \
        c0, (uint32_t)(c2) << 16 | (c1) \
    }

struct sfu_table {
    int32_t bias;
    struct sfu_row rows[128];
};

/* In tanh's table each binade from 2^-8 to 8 has rows of its own, and its own number of bits after the point. */
struct sfu_binade {
    uint32_t first_row, row_bits, point;
};

/* A sum has up to 41 bits. It is kept in two words, as a vector holds twice as many of those. */
struct sfu_sum {
    uint32_t high, low;
};

extern const struct sfu_table sfu_tables[SFU_TABLES];
extern const struct sfu_binade sfu_tanh_binades[SFU_TANH_BINADES];

ALWAYS_INLINE enum sfu_function sfu_table_of(enum sfu_function function)
{
    switch (function) {
    case SFU_COS: return SFU_SIN;
    case SFU_RCP_UPPER: return SFU_RCP;
    case SFU_RSQRT_UPPER: return SFU_RSQRT;
    default: return function;
    }
}

ALWAYS_INLINE enum sfu_format sfu_format_of(enum sfu_function function)
{
    return function == SFU_RCP_UPPER || function == SFU_RSQRT_UPPER ? SFU_F64_UPPER : SFU_F32;
}

ALWAYS_INLINE int32_t sfu_infinity(enum sfu_format format)
{
    return F32_MAGNITUDE >> format << format;
}

ALWAYS_INLINE int32_t sfu_one(enum sfu_format format)
{
    return F32_MAGNITUDE >> 1 >> format << format;
}

ALWAYS_INLINE int32_t sfu_magnitude(uint32_t bits)
{
    return (int32_t)(bits & F32_MAGNITUDE);
}

ALWAYS_INLINE uint32_t sfu_sign(uint32_t bits)
{
    return bits & ~(uint32_t)F32_MAGNITUDE;
}

ALWAYS_INLINE uint32_t sfu_fraction(uint32_t bits)
{
    return bits & (F32_SMALLEST_NORMAL - 1);
}

ALWAYS_INLINE int32_t sfu_clamp(int32_t value, int32_t least, int32_t greatest)
{
    value = value < least ? least : value;
    return value > greatest ? greatest : value;
}

/* Range reduction. */

/* An operand of ex2, with 23 bits after the point. Unless that is a whole number, negation inverts its bits. */
ALWAYS_INLINE uint32_t sfu_fixed_point(uint32_t bits)
{
    int32_t held = sfu_clamp(sfu_magnitude(bits), (127 - 24) << SFU_F32, (127 + 7) << SFU_F32);
    uint32_t fixed = (sfu_fraction((uint32_t)held) | F32_SMALLEST_NORMAL) << 7 >> (127 + 7 - (held >> SFU_F32));
    return sfu_sign(bits) ? ~fixed + !sfu_fraction(fixed) : fixed;
}

/* The sine's angle without its sign, in quarter turns with 23 bits after the point. The multiplication by 1 / 2 pi
 * is a machine instruction of its own, which rounds to a float towards zero. */
ALWAYS_INLINE uint32_t sfu_quarters(enum sfu_function function, uint32_t radians)
{
    enum { TURNS_PER_RADIAN = 0xa2f983 }; /* in units of 2^-26 */
    uint32_t product = (uint32_t)((uint64_t)(sfu_fraction(radians) | F32_SMALLEST_NORMAL) * TURNS_PER_RADIAN >> 23);
    int32_t shift = (sfu_magnitude(radians) >> SFU_F32) - 128;
    uint32_t fixed = (product & ~(product >> 24)) >> sfu_clamp(-shift, 0, 31) << sfu_clamp(shift, 0, 31);
    return fixed + (function == SFU_COS ? F32_SMALLEST_NORMAL : 0);
}

/* The table covers a quarter turn, and odd quarters run through it backwards. */
ALWAYS_INLINE uint32_t sfu_sine_position(uint32_t quarters)
{
    return sfu_fraction(quarters & F32_SMALLEST_NORMAL ? ~quarters : quarters);
}

ALWAYS_INLINE int32_t sfu_tanh_binade(uint32_t bits)
{
    return (sfu_magnitude(bits) >> SFU_F32) - (127 - 8);
}

ALWAYS_INLINE uint32_t sfu_tanh_position(uint32_t bits)
{
    const struct sfu_binade *binade = &sfu_tanh_binades[sfu_clamp(sfu_tanh_binade(bits), 0, SFU_TANH_BINADES - 1)];
    return (binade->first_row << SFU_X_BITS) + (sfu_fraction(bits) << binade->row_bits >> (SFU_F32 - SFU_X_BITS));
}

ALWAYS_INLINE uint32_t sfu_position(enum sfu_function function, uint32_t bits)
{
    uint32_t aligned = bits << (SFU_F32 - sfu_format_of(function));
    switch (sfu_table_of(function)) {
    case SFU_RCP: return sfu_fraction(aligned) << 1;
    case SFU_RSQRT:
    case SFU_SQRT: return aligned & (2 * F32_SMALLEST_NORMAL - 1); /* rows for [2, 4), then for [1, 2) */
    case SFU_EX2: return sfu_fraction(sfu_fixed_point(bits));
    case SFU_LG2: return sfu_fraction(bits);
    case SFU_TANH: return sfu_tanh_position(bits);
    default: return sfu_sine_position(sfu_quarters(function, bits));
    }
}

/* Interpolation. */

ALWAYS_INLINE const struct sfu_row *sfu_row_at(enum sfu_function function, uint32_t position)
{
    return &sfu_tables[sfu_table_of(function)].rows[position >> SFU_X_BITS];
}

/* About x * x >> 19: the squarer has no partial products in the columns below that. Those of the upper 8 bits with
 * each other all count; each of these bits meets only the leading ones of the rest. */
ALWAYS_INLINE uint16_t sfu_square(uint32_t position)
{
    uint16_t x = (uint16_t)(position >> 1), upper = x >> 8, lower = x & 0xff, sum = (uint16_t)(upper * upper) >> 1;
#pragma GCC unroll 7
    for (uint32_t i = 0; i < SFU_SQUARER_ROWS; i++)
        sum += (int16_t)(x << i) >> 15 & lower >> (i + 1);
    return sum;
}

ALWAYS_INLINE struct sfu_sum sfu_interpolate(enum sfu_function function, uint32_t position, struct sfu_row row,
                                             int32_t square)
{
    enum sfu_function table = sfu_table_of(function);
    int32_t x = (int32_t)position & ((1 << SFU_X_BITS) - 1), sign = table == SFU_RCP || table == SFU_RSQRT ? -1 : 1;
    int32_t c1 = (int32_t)(row.c2_c1 & 0xffff), c2 = (int32_t)row.c2_c1 >> 16;
    int32_t low = sfu_tables[table].bias + sign * (c1 * (x & SFU_LOW_MASK)) + c2 * square;
    int32_t high = (int32_t)row.c0 + sign * (c1 * (x >> SFU_LOW_BITS)) + (low >> SFU_LOW_BITS);
    return (struct sfu_sum){(uint32_t)high, (uint32_t)low & SFU_LOW_MASK};
}

/* Results. Where a significand is added to an exponent, its leading one raises that exponent. */

ALWAYS_INLINE uint64_t sfu_whole(struct sfu_sum sum)
{
    return (uint64_t)sum.high << SFU_LOW_BITS | sum.low;
}

/* value / 2^point as a float, cut towards zero. A double holds the value exactly, and so serves to normalise it. */
ALWAYS_INLINE uint32_t sfu_normalise(uint64_t value, uint32_t point)
{
    uint32_t bits = (uint32_t)(f64_bits(f64_from_bits(f64_bits(0x1p52) | value) - 0x1p52) >> (52 - SFU_F32));
    return bits ? bits - ((1023 - 127 + point) << SFU_F32) : 0;
}

ALWAYS_INLINE uint32_t sfu_rcp(uint32_t bits, enum sfu_format format, struct sfu_sum sum)
{
    int32_t magnitude = sfu_magnitude(bits), infinity = sfu_infinity(format), unit = 1 << format;
    int32_t result = 2 * (sfu_one(format) - unit) - (magnitude & infinity) + (int32_t)(sum.high >> (27 - format));
    result = magnitude < unit ? infinity : result < unit ? 0 : result;
    return magnitude > infinity ? F32_CANONICAL_NAN : sfu_sign(bits) | (uint32_t)result;
}

/* The power of two at or below the root. */
ALWAYS_INLINE uint32_t sfu_root_exponent(uint32_t bits, enum sfu_format format)
{
    return (bits + (uint32_t)sfu_one(format)) >> 1 & (uint32_t)sfu_infinity(format);
}

/* Powers of four bypass the table. */
ALWAYS_INLINE uint32_t sfu_rsqrt(uint32_t bits, enum sfu_format format, uint32_t position, struct sfu_sum sum)
{
    uint32_t two = 2U << format, significand = position == F32_SMALLEST_NORMAL ? two : sum.high >> (27 - format);
    return 2 * (uint32_t)sfu_one(format) - two - sfu_root_exponent(bits, format) + significand;
}

/* The rows for [2, 4) have one bit less after the point. */
ALWAYS_INLINE uint32_t sfu_sqrt(uint32_t bits, uint32_t position, struct sfu_sum sum)
{
    uint32_t significand = position & F32_SMALLEST_NORMAL ? sum.high >> 5 : sum.high >> 4;
    return sfu_root_exponent(bits, SFU_F32) - F32_SMALLEST_NORMAL + significand;
}

ALWAYS_INLINE uint32_t sfu_ex2(uint32_t bits, uint32_t position, struct sfu_sum sum)
{
    int32_t result = (int32_t)(sfu_fixed_point(bits) - position + F32_ONE - F32_SMALLEST_NORMAL + (sum.high >> 3));
    return sfu_magnitude(bits) > F32_INFINITY ? F32_CANONICAL_NAN : result < F32_SMALLEST_NORMAL ? 0 : (uint32_t)result;
}

/* The exponent joins the sum, which keeps 36 bits after the point. Negation inverts its bits. */
ALWAYS_INLINE uint32_t sfu_lg2(uint32_t bits, struct sfu_sum sum)
{
    uint64_t fixed = (sfu_whole(sum) >> 2) + (((uint64_t)(bits >> SFU_F32) - 127) << 36);
    uint32_t result = sfu_sign((uint32_t)(fixed >> 32)) | sfu_normalise(fixed ^ -(fixed >> 63), 36);
    return bits == F32_ONE ? 0 : result;
}

ALWAYS_INLINE uint32_t sfu_sine(enum sfu_function function, uint32_t radians, struct sfu_sum sum)
{
    uint32_t sign = sfu_sign(sfu_quarters(function, radians) << 7 ^ (function == SFU_SIN ? radians : 0));
    uint32_t result = sign | sfu_normalise(sfu_whole(sum), 38);
    return sfu_magnitude(radians) >= F32_INFINITY ? F32_CANONICAL_NAN : result;
}

ALWAYS_INLINE uint32_t sfu_tanh(uint32_t bits, struct sfu_sum sum)
{
    int32_t binade = sfu_tanh_binade(bits);
    uint32_t result = sfu_normalise(sfu_whole(sum), sfu_tanh_binades[sfu_clamp(binade, 0, SFU_TANH_BINADES - 1)].point);
    result = binade < 0 ? bits : sfu_sign(bits) | (binade >= SFU_TANH_BINADES ? F32_ONE : result);
    return sfu_magnitude(bits) > F32_INFINITY ? F32_CANONICAL_NAN : result;
}

ALWAYS_INLINE uint32_t sfu_result(enum sfu_function function, uint32_t bits, uint32_t position, struct sfu_sum sum)
{
    switch (sfu_table_of(function)) {
    case SFU_RCP: return sfu_rcp(bits, sfu_format_of(function), sum);
    case SFU_RSQRT: return sfu_rsqrt(bits, sfu_format_of(function), position, sum);
    case SFU_SQRT: return sfu_sqrt(bits, position, sum);
    case SFU_EX2: return sfu_ex2(bits, position, sum);
    case SFU_LG2: return sfu_lg2(bits, sum);
    case SFU_TANH: return sfu_tanh(bits, sum);
    default: return sfu_sine(function, bits, sum);
    }
}

/* For the roots and the logarithm, sfu_result serves only positive normal operands. */
ALWAYS_INLINE bool sfu_is_off_table(enum sfu_function function, uint32_t bits)
{
    uint32_t unit = 1U << sfu_format_of(function);
    bool limited = function == SFU_SQRT || function == SFU_LG2 || sfu_table_of(function) == SFU_RSQRT;
    return limited && (int32_t)(bits + unit) < (int32_t)(2 * unit);
}

ALWAYS_INLINE uint32_t sfu_off_table_result(enum sfu_function function, uint32_t bits)
{
    uint32_t infinity = (uint32_t)sfu_infinity(sfu_format_of(function));
    uint32_t at_zero = function == SFU_LG2 ? sfu_sign(UINT32_MAX) | infinity : function == SFU_SQRT ? 0 : infinity;
    uint32_t at_infinity = sfu_table_of(function) == SFU_RSQRT ? 0 : infinity;
    return !(bits & infinity) ? sfu_sign(bits) | at_zero : bits == infinity ? at_infinity : F32_CANONICAL_NAN;
}

#endif
