/* cvt in all its forms. */
#include "isa/arith/families.h"

enum { TF32_SPARE_BITS = 13 };

static uint64_t convert_integer(enum type to, enum type from, uint64_t bits, bool saturating)
{
    int128 value = integer_value(from, bits);
    uint64_t narrowed = (uint64_t)(saturating ? saturate(to, value) : value) & low_bits(type_bits(to));
    return (uint64_t)integer_value(to, narrowed);
}

static uint64_t float_to_integer(const struct instruction *instruction, uint64_t bits)
{
    enum type to = instruction->type, from = instruction->second_type;
    struct real value =
        real_to_integral(float_decode(from, flush_if_asked(instruction, from, bits)), rounding_of(instruction));
    if (value.class == REAL_NAN)
        return from == TYPE_f64 || type_bits(to) == 64 ? (uint64_t)integer_value(to, bit(type_bits(to) - 1)) : 0;
    bool huge = value.class == REAL_INFINITE || value.exponent > 64;
    int128 magnitude = huge ? (int128)1 << 65 : (int128)(value.significand << value.exponent);
    return (uint64_t)saturate(to, value.negative ? -magnitude : magnitude);
}

/* To or from a double, a NaN keeps its sign and the top of its payload. */
static uint64_t convert_nan(enum type to, enum type from, uint64_t bits)
{
    if ((to != TYPE_f64 && from != TYPE_f64) || from == TYPE_f16 || from == TYPE_bf16)
        return float_nan(to);
    uint32_t to_bits = lowest_bit(float_largest(to) + 1), from_bits = lowest_bit(float_largest(from) + 1);
    uint64_t payload = bits << (64 - from_bits) >> (64 - to_bits);
    return (bits & float_sign(from) ? float_sign(to) : 0) | (float_largest(to) + 1) | bit(to_bits - 1) | payload;
}

static uint64_t float_to_float(const struct instruction *instruction, enum type to, enum type from, uint64_t bits)
{
    enum modifier rounding = modifier_of(instruction, GROUP_ROUNDING);
    bool saturating = modifier_of(instruction, GROUP_LIMIT) == MOD_sat;
    bool only_moves = to == TYPE_f32 && !saturating && !modifier_of(instruction, GROUP_FLUSH);
    if (only_moves && (from == TYPE_bf16 || (from == to && !rounding)))
        return from == TYPE_bf16 ? bits << 16 : bits;
    /* An H100 ignores .ftz on the way to f16. */
    struct real value = float_decode(from, to == TYPE_f16 ? bits : flush_if_asked(instruction, from, bits));
    if (value.class == REAL_NAN && !saturating)
        return convert_nan(to, from, bits);
    if (rounding >= MOD_rni && rounding <= MOD_rpi)
        value = real_to_integral(value, rounding_of(instruction));
    return finish_float(instruction, to, value);
}

static uint64_t convert_pair(const struct instruction *instruction, enum type from, uint64_t high, uint64_t low)
{
    enum type to = type_info[instruction->type].element;
    return float_to_float(instruction, to, from, high) << type_bits(to) | float_to_float(instruction, to, from, low);
}

static uint64_t pack_integers(enum type to, const uint64_t *in)
{
    uint32_t bits = type_bits(to);
    uint64_t high = convert_integer(to, TYPE_s32, in[0], true) & low_bits(bits);
    uint64_t low = convert_integer(to, TYPE_s32, in[1], true) & low_bits(bits);
    return (in[2] << bits | high) << bits | low;
}

/* .rna adds half a unit to the bits and drops the rest, whatever they stand for. */
static uint64_t to_tf32(const struct instruction *instruction, uint64_t bits)
{
    if (modifier_of(instruction, GROUP_ROUNDING) == MOD_rna && float_is_nan(TYPE_f32, bits)) {
        uint64_t truncated = bits & ~low_bits(TF32_SPARE_BITS);
        return truncated - (modifier_of(instruction, GROUP_LIMIT) ? bit(TF32_SPARE_BITS) : 0);
    }
    return float_to_float(instruction, TYPE_tf32, TYPE_f32, bits) << TF32_SPARE_BITS;
}

uint64_t evaluate_conversion(const struct instruction *instruction, const uint64_t *in)
{
    enum type to = instruction->type, from = instruction->second_type, element = type_info[from].element;
    switch (instruction->op) {
    case OP_cvt_int: return convert_integer(to, from, in[0], modifier_of(instruction, GROUP_LIMIT));
    case OP_cvt_to_int: return float_to_integer(instruction, in[0]);
    case OP_cvt_from_int:
        return finish_float(instruction, to,
                            real_from_integer((uint64_t)integer_value(from, in[0]), type_is_signed(from)));
    case OP_cvt_float: return float_to_float(instruction, to, from, in[0]);
    case OP_cvt_tf32: return to_tf32(instruction, in[0]);
    case OP_cvt_pair: return convert_pair(instruction, from, in[0], in[1]);
    case OP_cvt_pairs:
        return convert_pair(instruction, element, in[0] >> type_bits(element), in[0] & low_bits(type_bits(element)));
    default: return pack_integers(to, in);
    }
}
