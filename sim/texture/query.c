/* txq and suq. The answers that name a format or a mode are PTX's, which takes them from OpenCL. */
#include "sim/texture/instructions.h"

enum { ORDER_R = 0x10b0, ORDER_RG = 0x10b2, ORDER_RGBA = 0x10b5 };

static uint32_t data_type(const struct image *image)
{
    static const uint16_t elements[TYPE_COUNT] = {
        [TYPE_s8] = 0x10d7,  [TYPE_s16] = 0x10d8, [TYPE_s32] = 0x10d9, [TYPE_u8] = 0x10da,
        [TYPE_u16] = 0x10db, [TYPE_u32] = 0x10dc, [TYPE_f16] = 0x10dd, [TYPE_f32] = 0x10de};
    static const uint16_t normalized[TYPE_COUNT] = {
        [TYPE_s8] = 0x10d0, [TYPE_s16] = 0x10d1, [TYPE_u8] = 0x10d2, [TYPE_u16] = 0x10d3};
    return (image->reading == READ_ELEMENT ? elements : normalized)[image->type];
}

/* The number of layers follows the last axis. */
static uint32_t size_along(const struct image *image, uint32_t axis, uint32_t level)
{
    if (level >= image->levels)
        return 0;
    if (axis >= image->axes)
        return axis == image->axes && image->is_layered ? image->layers : 0;
    return image_level(image->layout, level).layout.size[axis];
}

static uint32_t answer(const struct image *image, enum modifier query, uint32_t level)
{
    static const uint8_t modes[ADDRESS_MODE_COUNT] = {
        [ADDRESS_WRAP] = 0, [ADDRESS_MIRROR] = 1, [ADDRESS_CLAMP] = 3, [ADDRESS_BORDER] = 4};
    switch (query) {
    case MOD_width: return size_along(image, 0, level);
    case MOD_height: return size_along(image, 1, level);
    case MOD_depth: return size_along(image, 2, level);
    case MOD_array_size: return image->is_layered ? image->layers : 0;
    case MOD_channel_data_type: return data_type(image);
    case MOD_channel_order: return image->channels == 1 ? ORDER_R : image->channels == 2 ? ORDER_RG : ORDER_RGBA;
    case MOD_normalized_coords: return image->is_normalized;
    case MOD_num_mipmap_levels: return image->levels > 1 ? image->levels : 0;
    case MOD_filter_mode: return image->filters_texels;
    case MOD_addr_mode_0:
    case MOD_addr_mode_1:
    case MOD_addr_mode_2: return modes[image->modes[query - MOD_addr_mode_0] % ADDRESS_MODE_COUNT];
    default: return 0; /* nothing has several samples, and a surface is always an array */
    }
}

static bool query(struct lanes *lanes, const struct op *op, uint32_t lane, const struct opened_image *opened)
{
    uint32_t level = read_image_source(lanes, op, IMAGE_QUERIED_LEVEL, lane);
    write_lane(lanes, op->places[0], lane,
               answer(&opened->image, modifier_of(op->instruction, GROUP_OPERATION), level));
    return true;
}

bool query_by_lane(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    return run_on_images(lanes, op, mask, query);
}
