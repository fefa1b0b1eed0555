/* texel.h: the bits of a texel's channels, to and from the 32-bit values that a kernel sees. */
#ifndef SIM_TEXTURE_TEXEL_H
#define SIM_TEXTURE_TEXEL_H

#include "sim/texture/image.h"

/* As stored; a signed integer is sign-extended. */
uint32_t texel_bits(const struct image *image, const char *texel, uint32_t channel);
/* As an unfiltered fetch gives it. */
uint32_t texel_value(const struct image *image, const char *texel, uint32_t channel);

/* What a formatted store writes for a kernel's value. */
void texel_store(const struct image *image, char *texel, uint32_t channel, uint32_t value);
/* Each of the colour's words is a float, or an integer if the texture gives integers. */
void image_set_border(struct image *image, const uint32_t colour[CHANNELS]);

/* The f32 bits of a half, or of an sRGB code in linear light. */
uint32_t widen_half(uint32_t half);
uint32_t widen_srgb(uint32_t code);

/* The f32 bits of an integer as a part of `whole`, no lower than -1. */
uint32_t normalize(int64_t value, int64_t whole);

static inline bool is_srgb(const struct image *image, uint32_t channel)
{
    /* The last of two or four channels is alpha. */
    return image->reading == READ_SRGB && (channel == 0 || channel + 1 < image->channels);
}

static inline bool gives_integers(const struct image *image)
{
    return image->reading == READ_ELEMENT && !type_is_float(image->type);
}

#endif
