/* Float instructions: their rules for NaNs, flushing and saturation. */
#include "isa/arith/families.h"

enum rounding rounding_of(const struct instruction *instruction)
{
    switch (modifier_of(instruction, GROUP_ROUNDING)) {
    case MOD_rz:
    case MOD_rzi: return ROUND_TO_ZERO;
    case MOD_rm:
    case MOD_rmi: return ROUND_DOWN;
    case MOD_rp:
    case MOD_rpi: return ROUND_UP;
    case MOD_rna: return ROUND_NEAREST_AWAY;
    default: return ROUND_NEAREST_EVEN;
    }
}

uint64_t flush_subnormal(enum type type, uint64_t bits)
{
    return float_is_subnormal(type, bits) ? bits & float_sign(type) : bits;
}

/* In a conversion .ftz concerns only f32, and doubles never heed it. */
uint64_t flush_if_asked(const struct instruction *instruction, enum type type, uint64_t bits)
{
    if (!modifier_of(instruction, GROUP_FLUSH) || (kind_of(instruction) == KIND_CONVERT && type != TYPE_f32) ||
        type == TYPE_f64)
        return bits;
    return flush_subnormal(type, bits);
}

/* A result is flushed if it would be below the smallest normal when rounded with an unlimited exponent. */
static uint64_t round_and_flush(const struct instruction *instruction, enum type type, struct real value)
{
    uint64_t bits = float_round(type, value, rounding_of(instruction));
    if (!modifier_of(instruction, GROUP_FLUSH) || value.class != REAL_FINITE ||
        !float_is_subnormal(type, (bits & (float_sign(type) - 1)) - 1))
        return flush_if_asked(instruction, type, bits);
    value.exponent++;
    uint64_t doubled = float_round(type, value, rounding_of(instruction));
    uint64_t magnitude = bits & (float_sign(type) - 1);
    bool tiny = float_is_subnormal(type, bits) || (doubled & (float_sign(type) - 1)) < 2 * magnitude;
    bool heeded = flush_if_asked(instruction, type, 1) == 0;
    return tiny && heeded ? bits & float_sign(type) : bits;
}

uint64_t finish_float(const struct instruction *instruction, enum type type, struct real value)
{
    uint64_t bits = round_and_flush(instruction, type, value), sign = bits & float_sign(type);
    enum modifier limit = modifier_of(instruction, GROUP_LIMIT);
    if (limit == MOD_sat)
        return sign || value.class == REAL_NAN ? 0 : min_u64(bits, float_one(type));
    if (value.class == REAL_NAN)
        return bits;
    if (sign && modifier_of(instruction, GROUP_RELU))
        return 0;
    return limit == MOD_satfinite ? sign | min_u64(bits ^ sign, float_largest(type)) : bits;
}

static uint64_t choose_extreme(const struct instruction *instruction, enum type type, uint64_t a, uint64_t b)
{
    uint64_t sign = float_sign(type), forced_sign = 0;
    if (modifier_of(instruction, GROUP_MODE) == MOD_xorsign) {
        forced_sign = (a ^ b) & sign;
        a &= ~sign;
        b &= ~sign;
    }
    uint32_t nans = float_is_nan(type, a) + float_is_nan(type, b);
    if (nans == 2 || (nans && modifier_of(instruction, GROUP_NAN)))
        return float_nan(type);
    if (nans)
        return (float_is_nan(type, a) ? b : a) | forced_sign;
    bool a_is_less = (a ^ b) & sign ? a & sign : (a < b) != ((a & sign) != 0);
    return (a_is_less == (instruction->op == OP_fmin) ? a : b) | forced_sign;
}

static struct real exact_result(const struct instruction *instruction, enum type type, const uint64_t *in)
{
    struct real a = float_decode(type, in[0]), b = float_decode(type, in[1]);
    enum rounding rounding = rounding_of(instruction);
    switch (instruction->op) {
    case OP_fadd: return real_add(a, b, rounding);
    case OP_fsub: return real_add(a, float_decode(type, in[1] ^ float_sign(type)), rounding);
    case OP_fmul:
    case OP_fmul_keeping: return real_multiply(a, b);
    case OP_fmul_scaled: return real_multiply(real_multiply(a, b), float_decode(type, in[2]));
    case OP_fdiv: return real_divide(a, b);
    case OP_rcp: return real_divide(real_from_integer(1, false), a);
    case OP_sqrt: return real_square_root(a);
    default: break;
    }
    struct real c = float_decode(type, in[2]);
    a.negative ^= instruction->op == OP_fused_nadd || instruction->op == OP_fused_nsub;
    c.negative ^= instruction->op == OP_fused_sub || instruction->op == OP_fused_nsub;
    return real_add(real_multiply(a, b), c, rounding);
}

/* The manual has no directed rounding for these, but the assembler accepts it. It ignores it for a pair. For a single
 * bf16 it takes the bits for f16, rounds to f32 as asked, and then to the nearest f16. */
static uint64_t directed_bf16_fma(const struct instruction *instruction, const uint64_t *in)
{
    struct instruction nearest = *instruction;
    nearest.modifiers[GROUP_ROUNDING] = MOD_rn;
    if (type_is_pair(instruction->type))
        return finish_float(&nearest, TYPE_bf16, exact_result(&nearest, TYPE_bf16, in));
    uint64_t wide = float_round(TYPE_f32, exact_result(instruction, TYPE_f16, in), rounding_of(instruction));
    return float_round(TYPE_f16, float_decode(TYPE_f32, wide), ROUND_NEAREST_EVEN);
}

/* What a tensor copy puts in place of an element that is out of bounds. */
static bool is_out_of_bounds_nan(uint64_t bits)
{
    return (bits & 0x7fff) == 0x7ff7;
}

uint64_t evaluate_float(const struct instruction *instruction, enum type type, const uint64_t *in)
{
    uint64_t sign = float_sign(type), x[3];
    for (uint32_t i = 0; i < 3; i++)
        x[i] = flush_if_asked(instruction, type, in[i]);
    if (modifier_of(instruction, GROUP_MODE) == MOD_oob && (is_out_of_bounds_nan(x[0]) || is_out_of_bounds_nan(x[1])))
        return 0;
    if (type == TYPE_bf16 && instruction->op == OP_fma && modifier_of(instruction, GROUP_ROUNDING) != MOD_rn)
        return directed_bf16_fma(instruction, x);
    if (kind_of(instruction) == KIND_SFU)
        return evaluate_approximate(instruction, type, x[0], x[1]);
    if (instruction->op == OP_copysign)
        return (x[0] & sign) | (x[1] & ~sign);
    if (instruction->op == OP_fmin || instruction->op == OP_fmax)
        return choose_extreme(instruction, type, x[0], x[1]);
    /* Doubles pass a NaN operand on, made quiet; the other types have one NaN for every result. */
    for (uint32_t i = 0; type == TYPE_f64 && i < 3; i++)
        if (float_is_nan(type, x[i]))
            return x[i] | bit(51);
    if (instruction->op == OP_fabs || instruction->op == OP_fneg)
        return float_is_nan(type, x[0]) ? float_nan(type) : instruction->op == OP_fabs ? x[0] & ~sign : x[0] ^ sign;
    return finish_float(instruction, type, exact_result(instruction, type, x));
}
