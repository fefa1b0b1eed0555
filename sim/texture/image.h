/* image.h: what a texture or surface object is: a descriptor in device memory, whose address is the object's handle.
 * A kernel can overwrite one like any other memory, so it is checked at every use and trusted for nothing.
 * Texels lie in rows, slice after slice and level after level. */
#ifndef SIM_TEXTURE_IMAGE_H
#define SIM_TEXTURE_IMAGE_H

#include "isa/bits.h"
#include "isa/image.h"

enum { TEXTURE_TAG = 0x78657473, SURFACE_TAG = 0x66727573 };
enum { MAX_TEXEL_BYTES = 16, MAX_IMAGE_SIZE = 1 << 17, MAX_LEVELS = 18, CUBE_FACES = 6 };

/* Weights, and positions between texels or levels, have this many bits. */
enum { FRACTION_BITS = 8, WHOLE = 1 << FRACTION_BITS };

/* What a float keeps beyond its format's own precision when it is cut to fixed point. */
enum { GUARD_BITS = 4 };

enum image_shape {
    SHAPE_BUFFER, /* one row, which only integer coordinates reach */
    SHAPE_FLAT,   /* 1D or 2D, with layers or without */
    SHAPE_SOLID,
    SHAPE_CUBE,
    SHAPE_COUNT
};

enum address_mode { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER, ADDRESS_MODE_COUNT };

/* What an 8- or 16-bit integer is read as. */
enum reading { READ_ELEMENT, READ_NORMALIZED, READ_SRGB, READING_COUNT };

struct image_layout {
    uint64_t pitch;      /* of the first level */
    uint32_t size[AXES]; /* in texels; 1 along an axis that it lacks */
    uint32_t slices;     /* layers times faces; 1 for a solid */
    uint32_t texel_bytes;
};

struct image_level {
    uint64_t offset; /* from the first level */
    struct image_layout layout;
};

struct image {
    uint32_t tag;
    uint8_t shape, type, channels, reading; /* enum image_shape; enum type, of a channel; 1, 2 or 4; enum reading */
    uint64_t address;
    struct image_layout layout;
    uint32_t first_layer, layers; /* a layer of a cubemap has six slices */
    uint8_t levels, is_layered;
    uint8_t axes; /* of a slice: 2 for a cubemap, and for a 1D array as a texture without layers */
    /* How a texture is sampled */
    uint8_t modes[AXES]; /* enum address_mode */
    uint8_t is_normalized, filters_texels, filters_levels, is_seamless;
    int16_t level_bias, lowest_level, highest_level; /* with FRACTION_BITS */
    _Alignas(uint32_t) char border[MAX_TEXEL_BYTES]; /* as a texel */
};

/* The pitch of rows that the simulator lays out itself. */
uint64_t image_pitch(uint32_t width, uint32_t texel_bytes);
/* The level after the last one starts where the whole image ends. */
struct image_level image_level(struct image_layout layout, uint32_t level);
/* A level of detail with FRACTION_BITS, as the hardware cuts it. */
int16_t fixed_level(float level);

bool image_is_sound(const struct image *image);

static inline uint64_t texel_offset(const struct image_layout *layout, uint64_t x, uint64_t y, uint64_t slice)
{
    return (slice * layout->size[1] + y) * layout->pitch + x * layout->texel_bytes;
}

static inline int64_t clamp_i64(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

#endif
