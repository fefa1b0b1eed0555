#include "sim/texture/image.h"

#include <math.h>

enum { ROW_ALIGNMENT = 32, FARTHEST_LEVEL = 64 };

uint64_t image_pitch(uint32_t width, uint32_t texel_bytes)
{
    return round_up((uint64_t)width * texel_bytes, ROW_ALIGNMENT);
}

struct image_level image_level(struct image_layout layout, uint32_t level)
{
    uint64_t offset = 0;
    for (uint32_t i = 0; i < level; i++) {
        offset += texel_offset(&layout, 0, 0, (uint64_t)layout.size[2] * layout.slices);
        for (uint32_t axis = 0; axis < AXES; axis++)
            layout.size[axis] = max_u64(layout.size[axis] / 2, 1);
        layout.pitch = image_pitch(layout.size[0], layout.texel_bytes);
    }
    return (struct image_level){offset, layout};
}

int16_t fixed_level(float level)
{
    return (int16_t)(isnan(level) ? 0 : fmaxf(-FARTHEST_LEVEL, fminf(level, FARTHEST_LEVEL)) * WHOLE);
}

static bool has_sound_texels(const struct image *image)
{
    uint64_t small_integers = bit(TYPE_u8) | bit(TYPE_s8) | bit(TYPE_u16) | bit(TYPE_s16);
    uint64_t allowed = image->reading == READ_SRGB ? bit(TYPE_u8)
                       : image->reading == READ_NORMALIZED
                           ? small_integers
                           : small_integers | bit(TYPE_u32) | bit(TYPE_s32) | bit(TYPE_f16) | bit(TYPE_f32);
    return image->reading < READING_COUNT && image->type < TYPE_COUNT && allowed & bit(image->type) &&
           image->channels <= CHANNELS && is_power_of_two(image->channels) &&
           image->layout.texel_bytes == image->channels * type_bytes(image->type);
}

bool image_is_sound(const struct image *image)
{
    const struct image_layout *layout = &image->layout;
    for (uint32_t axis = image->shape == SHAPE_BUFFER; axis < AXES; axis++)
        if (layout->size[axis] - 1 >= MAX_IMAGE_SIZE || image->modes[axis] >= ADDRESS_MODE_COUNT)
            return false;
    return image->shape < SHAPE_COUNT && image->layers && image->levels - 1U < MAX_LEVELS && has_sound_texels(image) &&
           (image->address | layout->pitch) % MAX_TEXEL_BYTES == 0;
}
