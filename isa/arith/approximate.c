/* The .approx and .full instructions: the machine code that the driver puts around the special function unit. */
#include <math.h>

#include "isa/arith/families.h"
#include "isa/arith/sfu.h"

static uint64_t unit(enum sfu_function function, uint64_t operand)
{
    uint32_t bits = (uint32_t)operand, position = sfu_position(function, bits);
    if (sfu_is_off_table(function, bits))
        return sfu_off_table_result(function, bits);
    struct sfu_sum sum = sfu_interpolate(function, position, *sfu_row_at(function, position), sfu_square(position));
    return sfu_result(function, bits, position, sum);
}

static uint64_t multiply(const struct instruction *instruction, uint64_t a, uint64_t b)
{
    enum type type = instruction->type;
    return finish_float(instruction, type, real_multiply(float_decode(type, a), float_decode(type, b)));
}

static uint64_t multiply_add(enum type type, uint64_t a, uint64_t b, uint64_t c)
{
    struct real product = real_multiply(float_decode(type, a), float_decode(type, b));
    return float_round(type, real_add(product, float_decode(type, c), ROUND_NEAREST_EVEN), ROUND_NEAREST_EVEN);
}

static uint64_t scale(const struct instruction *instruction, uint64_t a, float factor)
{
    return factor == 1 ? a : multiply(instruction, a, f32_bits(factor));
}

/* Brings a divisor to where both it and its reciprocal are normal. div.approx leaves the largest ones, and gives 0. */
static float divisor_factor(const struct instruction *instruction, uint64_t divisor)
{
    bool shrinks = instruction->op == OP_rcp_approx ? !modifier_of(instruction, GROUP_FLUSH)
                                                    : modifier_of(instruction, GROUP_ROUNDING) == MOD_full;
    int32_t magnitude = sfu_magnitude((uint32_t)divisor);
    if (shrinks && magnitude > (int32_t)f32_bits(0x1p126F) && magnitude < F32_INFINITY)
        return 0.25F;
    return float_is_subnormal(TYPE_f32, divisor) ? 0x1p24F : 1;
}

void evaluate_quotient(const struct instruction *instruction, uint64_t a, uint64_t b, uint64_t results[3])
{
    b = flush_if_asked(instruction, TYPE_f32, b);
    float factor = divisor_factor(instruction, b);
    results[1] = scale(instruction, flush_if_asked(instruction, TYPE_f32, a), factor);
    results[2] = unit(SFU_RCP, scale(instruction, b, factor));
    results[0] = multiply(instruction, results[1], results[2]);
}

static uint64_t divide(const struct instruction *instruction, uint64_t a, uint64_t b)
{
    uint64_t results[3];
    evaluate_quotient(instruction, a, b, results);
    return results[0];
}

/* A subnormal result is the square of a normal one. */
static uint64_t power_of_two(const struct instruction *instruction, uint64_t a)
{
    if (a <= f32_bits(-126) || modifier_of(instruction, GROUP_FLUSH))
        return unit(SFU_EX2, a);
    uint64_t root = unit(SFU_EX2, scale(instruction, a, 0.5F));
    return multiply(instruction, root, root);
}

/* A subnormal operand is multiplied by 2^24, and then the result by `factor`, before `term` is added to it. */
static uint64_t of_any_size(const struct instruction *instruction, enum sfu_function function, uint64_t a, float factor,
                            float term)
{
    if (!float_is_subnormal(TYPE_f32, a))
        return unit(function, a);
    return multiply_add(TYPE_f32, unit(function, scale(instruction, a, 0x1p24F)), f32_bits(factor), f32_bits(term));
}

static uint64_t approximate_single(const struct instruction *instruction, uint64_t a, uint64_t b)
{
    switch (instruction->op) {
    case OP_div_approx: return divide(instruction, a, b);
    case OP_rcp_approx: return divide(instruction, F32_ONE, a);
    case OP_rsqrt: return of_any_size(instruction, SFU_RSQRT, a, 0x1p12F, 0);
    case OP_sqrt_approx: return of_any_size(instruction, SFU_SQRT, a, 0x1p-12F, 0);
    case OP_lg2: return of_any_size(instruction, SFU_LG2, a, 1, -24);
    case OP_ex2: return power_of_two(instruction, a);
    case OP_sin: return unit(SFU_SIN, a);
    case OP_cos: return unit(SFU_COS, a);
    default: return unit(SFU_TANH, a);
    }
}

/* The f32 result is cut short, but overflows to infinity. Only an overflow is ever cut to the largest number. */
static uint64_t approximate_half(const struct instruction *instruction, enum type type, uint64_t a)
{
    uint64_t single = float_round(TYPE_f32, float_decode(type, a), ROUND_NEAREST_EVEN);
    struct real result = float_decode(TYPE_f32, unit(instruction->op == OP_ex2 ? SFU_EX2 : SFU_TANH, single));
    uint64_t bits = float_round(type, result, ROUND_TO_ZERO);
    return bits == float_largest(type) ? bits + 1 : flush_if_asked(instruction, type, bits);
}

/* One step of third order from the unit's estimate. */
static uint64_t refined_rsqrt(const struct instruction *instruction, uint64_t a)
{
    uint64_t estimate = unit(SFU_RSQRT_UPPER, a >> 32) << 32;
    uint64_t square = multiply(instruction, estimate, estimate);
    uint64_t error = multiply_add(TYPE_f64, a, square ^ float_sign(TYPE_f64), f64_bits(1));
    uint64_t series = multiply_add(TYPE_f64, error, f64_bits(0.375), f64_bits(0.5));
    return multiply_add(TYPE_f64, series, multiply(instruction, estimate, error), estimate);
}

static uint64_t approximate_double(const struct instruction *instruction, uint64_t a)
{
    struct real value = float_decode(TYPE_f64, a), one = real_from_integer(1, false);
    if (modifier_of(instruction, GROUP_FLUSH))
        return unit(instruction->op == OP_rsqrt ? SFU_RSQRT_UPPER : SFU_RCP_UPPER, a >> 32) << 32;
    if (value.class == REAL_NAN)
        return a | bit(51);
    /* No GPU has this form. */
    if (instruction->op == OP_rcp_approx)
        return finish_float(instruction, TYPE_f64, real_divide(one, value));
    if (value.class != REAL_FINITE || value.negative)
        return finish_float(instruction, TYPE_f64, real_divide(one, real_square_root(value)));
    if (!float_is_subnormal(TYPE_f64, a))
        return refined_rsqrt(instruction, a);
    uint64_t scaled = refined_rsqrt(instruction, multiply(instruction, a, f64_bits(0x1p54)));
    return multiply(instruction, scaled, f64_bits(0x1p27));
}

uint64_t evaluate_approximate(const struct instruction *instruction, enum type type, uint64_t a, uint64_t b)
{
    if (type == TYPE_f32)
        return approximate_single(instruction, a, b);
    return type == TYPE_f64 ? approximate_double(instruction, a) : approximate_half(instruction, type, a);
}

/* The assembler uses its host's functions of doubles, and leaves NaNs to the unit. */
bool fold_approximate(const struct instruction *instruction, uint64_t operand, uint64_t *result)
{
    float x = f32_from_bits((uint32_t)operand), y;
    switch (instruction->op) {
    case OP_rcp_approx: y = 1 / x; break;
    case OP_rsqrt: y = (float)(1 / sqrt((double)x)); break;
    case OP_sqrt_approx: y = sqrtf(x); break;
    case OP_lg2: y = (float)log2((double)x); break;
    case OP_ex2: y = (float)exp2((double)x); break;
    case OP_sin: y = (float)sin((double)x); break;
    case OP_cos: y = (float)cos((double)x); break;
    default: return false;
    }
    *result = f32_bits(y);
    return instruction->type == TYPE_f32 && isnormal(x) && isnormal(y);
}
