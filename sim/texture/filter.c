/* Blends a footprint's texels in fixed point, as the hardware does. */
#include "isa/arith/float.h"
#include "sim/texture/sampling.h"
#include "sim/texture/texel.h"

enum { HALF_PRECISION = 11, SRGB_PRECISION = 8, SRGB_SEGMENT = 8, EXPONENT_STEP = 4 };
enum { F32_BIAS = 127, F32_SPECIAL = 255, HALF_LOWEST = F32_BIAS - 14, MAX_SHIFT = 63 };

/* significand * 2^(exponent - F32_BIAS - fraction bits), where the fraction's length depends on the stage. */
struct number {
    int64_t significand;
    uint32_t exponent;
};

/* Gives f32 bits. An sRGB code takes the exponent of the last code of its segment, and a half has a lowest one. */
static uint32_t read_float(const struct image *image, const char *texel, uint32_t channel, uint32_t *exponent)
{
    uint32_t bits = texel_value(image, texel, channel), leader = bits;
    if (is_srgb(image, channel))
        leader = widen_srgb(texel_bits(image, texel, channel) | (SRGB_SEGMENT - 1));
    *exponent = max_u64(leader >> (F32_PRECISION - 1) & F32_SPECIAL, image->type == TYPE_f32 ? 0 : HALF_LOWEST);
    return bits;
}

/* Each value is cut toward zero to `kept` bits of the exponent's, and given back with `width` bits. */
static struct number weigh_quad(const struct tap *taps, const uint32_t *values, const uint32_t *exponents,
                                uint32_t kept, uint32_t width)
{
    struct number sum = {0};
    for (uint32_t i = 0; i < QUAD; i++)
        if (taps[i].weight)
            sum.exponent = max_u64(sum.exponent, exponents[i]);
    for (uint32_t i = 0; i < QUAD; i++) {
        uint32_t exponent = values[i] >> (F32_PRECISION - 1) & F32_SPECIAL;
        if (!taps[i].weight || !exponent)
            continue;
        uint64_t significand = (values[i] & low_bits(F32_PRECISION - 1)) | bit(F32_PRECISION - 1);
        uint64_t cut = significand << kept >> min_u64(F32_PRECISION + sum.exponent - exponent, MAX_SHIFT);
        int64_t product = (int64_t)(cut << (width - kept)) * taps[i].weight;
        sum.significand += values[i] >> 31 ? -product : product;
    }
    return sum;
}

/* The accumulator's exponent moves in steps, and what falls off its end is rounded down. */
static struct number accumulate(struct number total, struct number quad)
{
    uint32_t exponent = max_u64(total.exponent, quad.exponent | (EXPONENT_STEP - 1));
    return (struct number){(total.significand >> min_u64(exponent - total.exponent, MAX_SHIFT)) +
                               (quad.significand >> min_u64(exponent - quad.exponent, MAX_SHIFT)),
                           exponent};
}

static uint32_t round_total(struct number total, uint32_t width, bool to_half)
{
    bool negative = total.significand < 0;
    struct real value = {REAL_FINITE, negative, (int32_t)(total.exponent + 1 - F32_BIAS - width - FRACTION_BITS),
                         (uint64_t)(negative ? -total.significand : total.significand)};
    if (to_half)
        return widen_half(float_round(TYPE_f16, value, ROUND_NEAREST_AWAY));
    uint32_t bits = float_round(TYPE_f32, value, ROUND_NEAREST_AWAY);
    return float_is_subnormal(TYPE_f32, bits) ? bits & float_sign(TYPE_f32) : bits;
}

static uint32_t filter_floats(const struct image *image, const struct footprint *footprint, const char *const *texels,
                              uint32_t channel)
{
    bool is_half = image->type != TYPE_f32;
    uint32_t precision = is_half ? HALF_PRECISION : F32_PRECISION;
    uint32_t kept = is_srgb(image, channel) ? SRGB_PRECISION : precision + GUARD_BITS, width = kept + EXPONENT_STEP - 1;
    uint32_t values[MAX_TAPS], exponents[MAX_TAPS], common_sign = float_sign(TYPE_f32);
    float special = 0;
    for (uint32_t i = 0; i < footprint->count; i++) {
        values[i] = read_float(image, texels[i], channel, &exponents[i]);
        if (footprint->taps[i].counts) {
            common_sign &= values[i] >> (F32_PRECISION - 1) & F32_SPECIAL ? 0 : values[i];
            special += exponents[i] == F32_SPECIAL ? f32_from_bits(values[i]) : 0;
        }
    }
    if (float_is_nan(TYPE_f32, f32_bits(special)))
        return is_half ? widen_half(float_nan(TYPE_f16)) : F32_CANONICAL_NAN;
    if (special != 0)
        return f32_bits(special);
    struct number total = {0};
    for (uint32_t i = 0; i + QUAD <= footprint->count; i += QUAD)
        total = accumulate(total, weigh_quad(footprint->taps + i, values + i, exponents + i, kept, width));
    return total.significand ? round_total(total, width, is_half) : common_sign;
}

/* Eight-bit channels come out with 16 bits too. */
static uint32_t filter_integers(const struct image *image, const struct footprint *footprint, const char *const *texels,
                                uint32_t channel)
{
    int64_t sum = 0;
    for (uint32_t i = 0; i < footprint->count; i++) {
        uint32_t bits = texel_bits(image, texels[i], channel);
        sum += (type_is_signed(image->type) ? sign_extend(bits, 32) : bits) * footprint->taps[i].weight;
    }
    if (gives_integers(image))
        return (uint32_t)((sum + (type_bits(image->type) == 32 ? 0 : WHOLE / 2)) >> FRACTION_BITS);
    /* Close to sum * INT16_MAX / (INT8_MAX * WHOLE). */
    if (image->type == TYPE_s8)
        return normalize(sum + ((sum + (sum >> 12) * 16 + 64) >> 7), INT16_MAX);
    if (image->type == TYPE_u8)
        sum *= UINT16_MAX / UINT8_MAX;
    return normalize((sum + WHOLE / 2) >> FRACTION_BITS, image->type == TYPE_s16 ? INT16_MAX : UINT16_MAX);
}

uint32_t filter_channel(const struct image *image, const struct footprint *footprint, const char *const *texels,
                        uint32_t channel)
{
    if (footprint->count == 1)
        return texel_value(image, texels[0], channel);
    if (type_is_float(image->type) || is_srgb(image, channel))
        return filter_floats(image, footprint, texels, channel);
    return filter_integers(image, footprint, texels, channel);
}
