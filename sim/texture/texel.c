#include "sim/texture/texel.h"

#include <math.h>

#include "isa/arith/float.h"

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_SMALLEST_NORMAL = 0x400, HALF_SHIFT = 13, SRGB_CODES = 256 };
enum { F32_INFINITY = 0x7f800000, F32_FRACTION = 0x7fffff, BIAS_DIFFERENCE = (127 - 15) << 23 };

/* The halves that an H100 gives for each code. They stray from the sRGB curve by up to one part in a hundred. */
static const uint16_t srgb_halves[SRGB_CODES] = {
    0x0000, 0x0d00, 0x1100, 0x1380, 0x1500, 0x1640, 0x1780, 0x1860, 0x1900, 0x19a0, 0x1a40, 0x1ae0, 0x1b80, 0x1c20,
    0x1c80, 0x1ce0, 0x1d50, 0x1dc0, 0x1e30, 0x1eb0, 0x1f30, 0x1fb0, 0x2018, 0x2060, 0x20b0, 0x20f8, 0x2148, 0x21a0,
    0x21f0, 0x2248, 0x22a8, 0x2300, 0x2360, 0x23d0, 0x2418, 0x2450, 0x2488, 0x24c0, 0x24f8, 0x2530, 0x2570, 0x25b0,
    0x25f0, 0x2630, 0x2670, 0x26b8, 0x2700, 0x2748, 0x2790, 0x27e0, 0x2818, 0x2840, 0x2868, 0x2890, 0x28b8, 0x28e0,
    0x2910, 0x2940, 0x2968, 0x2998, 0x29c8, 0x29f8, 0x2a28, 0x2a60, 0x2a90, 0x2ac0, 0x2b00, 0x2b30, 0x2b60, 0x2ba0,
    0x2bd0, 0x2c08, 0x2c28, 0x2c40, 0x2c60, 0x2c80, 0x2ca0, 0x2cc0, 0x2ce0, 0x2d00, 0x2d20, 0x2d48, 0x2d68, 0x2d88,
    0x2db0, 0x2dd0, 0x2df8, 0x2e18, 0x2e40, 0x2e68, 0x2e88, 0x2eb0, 0x2ed8, 0x2f00, 0x2f28, 0x2f50, 0x2f80, 0x2fa0,
    0x2fd0, 0x3000, 0x3010, 0x3028, 0x3040, 0x3058, 0x3070, 0x3088, 0x30a0, 0x30b8, 0x30d0, 0x30e8, 0x3100, 0x3118,
    0x3130, 0x3148, 0x3160, 0x3180, 0x3198, 0x31b0, 0x31d0, 0x31e8, 0x3200, 0x3220, 0x3238, 0x3258, 0x3270, 0x3290,
    0x32b0, 0x32c8, 0x32e8, 0x3308, 0x3328, 0x3340, 0x3360, 0x3380, 0x33a0, 0x33c0, 0x33e0, 0x3400, 0x3410, 0x3420,
    0x3430, 0x3440, 0x3450, 0x3468, 0x3478, 0x3488, 0x3498, 0x34a8, 0x34c0, 0x34d0, 0x34e0, 0x34f0, 0x3508, 0x3518,
    0x3528, 0x3540, 0x3550, 0x3568, 0x3578, 0x3590, 0x35a0, 0x35b0, 0x35c8, 0x35e0, 0x35f0, 0x3608, 0x3618, 0x3630,
    0x3640, 0x3658, 0x3670, 0x3688, 0x3698, 0x36b0, 0x36c8, 0x36d8, 0x36f0, 0x3708, 0x3720, 0x3738, 0x3750, 0x3768,
    0x3780, 0x3790, 0x37b0, 0x37c0, 0x37e0, 0x37f0, 0x3808, 0x3810, 0x3820, 0x3828, 0x3838, 0x3848, 0x3850, 0x3860,
    0x3868, 0x3878, 0x3888, 0x3890, 0x38a0, 0x38b0, 0x38b8, 0x38c8, 0x38d8, 0x38e0, 0x38f0, 0x3900, 0x3908, 0x3918,
    0x3928, 0x3938, 0x3948, 0x3950, 0x3960, 0x3970, 0x3980, 0x3990, 0x3998, 0x39a8, 0x39b8, 0x39c8, 0x39d8, 0x39e8,
    0x39f8, 0x3a08, 0x3a18, 0x3a28, 0x3a38, 0x3a48, 0x3a58, 0x3a68, 0x3a78, 0x3a88, 0x3a98, 0x3aa8, 0x3ab8, 0x3ac8,
    0x3ad8, 0x3ae8, 0x3af8, 0x3b08, 0x3b18, 0x3b28, 0x3b40, 0x3b50, 0x3b60, 0x3b70, 0x3b80, 0x3b90, 0x3ba0, 0x3bb0,
    0x3bd0, 0x3be0, 0x3bf0, 0x3c00};

/* A NaN keeps its payload, unlike in cvt. */
uint32_t widen_half(uint32_t half)
{
    uint32_t sign = (half & HALF_SIGN) << 16, magnitude = half & (HALF_SIGN - 1);
    if (magnitude < HALF_SMALLEST_NORMAL)
        return sign | f32_bits((float)magnitude * 0x1p-24F);
    return sign | (magnitude >= HALF_INFINITY ? F32_INFINITY | magnitude << HALF_SHIFT
                                              : (magnitude << HALF_SHIFT) + BIAS_DIFFERENCE);
}

static uint32_t truncate_to_half(uint32_t bits)
{
    if (!float_is_nan(TYPE_f32, bits))
        return float_round(TYPE_f16, float_decode(TYPE_f32, bits), ROUND_TO_ZERO);
    return (bits >> 16 & HALF_SIGN) | HALF_INFINITY | max_u64((bits & F32_FRACTION) >> HALF_SHIFT, 1);
}

uint32_t widen_srgb(uint32_t code)
{
    return widen_half(srgb_halves[code]);
}

uint32_t normalize(int64_t value, int64_t whole)
{
    return f32_bits(value < -whole ? -1 : (float)value / (float)whole);
}

static int64_t largest_of(enum type type)
{
    return (int64_t)low_bits(type_bits(type) - type_is_signed(type));
}

uint32_t texel_bits(const struct image *image, const char *texel, uint32_t channel)
{
    switch (image->type) {
    case TYPE_u8: return ((const uint8_t *)texel)[channel];
    case TYPE_s8: return (uint32_t)sign_extend(((const uint8_t *)texel)[channel], 8);
    case TYPE_s16: return (uint32_t)((const int16_t *)texel)[channel];
    case TYPE_u16:
    case TYPE_f16: return ((const uint16_t *)texel)[channel];
    default: return ((const uint32_t *)texel)[channel];
    }
}

uint32_t texel_value(const struct image *image, const char *texel, uint32_t channel)
{
    uint32_t bits = texel_bits(image, texel, channel);
    if (image->reading == READ_ELEMENT)
        return image->type == TYPE_f16 ? widen_half(bits) : bits;
    return is_srgb(image, channel) ? widen_srgb(bits) : normalize((int32_t)bits, largest_of(image->type));
}

static uint32_t quantize(const struct image *image, uint32_t channel, uint32_t bits)
{
    double value = f32_from_bits(bits);
    value = isnan(value) ? 0 : fmax(type_is_signed(image->type) ? -1 : 0, fmin(value, 1));
    if (is_srgb(image, channel))
        return (uint32_t)lround(UINT8_MAX * (value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055));
    double steps = (double)((largest_of(image->type) + 1) << GUARD_BITS);
    double magnitude = ceil(floor(fabs(value) * steps) / steps * (double)largest_of(image->type) - 0.5);
    return (uint32_t)(int32_t)copysign(magnitude, value);
}

static void put_value(const struct image *image, char *texel, uint32_t channel, uint32_t value)
{
    uint32_t bytes = type_bytes(image->type);
    uint32_t bits = image->reading != READ_ELEMENT ? quantize(image, channel, value)
                    : image->type == TYPE_f16      ? truncate_to_half(value)
                                                   : value;
    memcpy(texel + (size_t)channel * bytes, &bits, bytes);
}

void texel_store(const struct image *image, char *texel, uint32_t channel, uint32_t value)
{
    int64_t largest = largest_of(image->type);
    if (gives_integers(image))
        value = type_is_signed(image->type) ? clamp_i64((int32_t)value, -largest - 1, largest)
                                            : clamp_i64(value, 0, largest);
    put_value(image, texel, channel, value);
}

void image_set_border(struct image *image, const uint32_t colour[CHANNELS])
{
    for (uint32_t channel = 0; channel < image->channels; channel++)
        put_value(image, image->border, channel, colour[channel]);
}
