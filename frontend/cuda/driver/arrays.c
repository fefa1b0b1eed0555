/* Making, describing and destroying arrays, with mipmaps or without. */
#include "frontend/cuda/driver/arrays.h"

enum { KNOWN_FLAGS = 15, PACKED_FORMAT = 0x50, FIRST_COMPRESSED_FORMAT = 0x91, LAST_VIDEO_FORMAT = 0xb5 };

static enum type plain_type(CUarray_format format)
{
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8: return TYPE_u8;
    case CU_AD_FORMAT_UNSIGNED_INT16: return TYPE_u16;
    case CU_AD_FORMAT_UNSIGNED_INT32: return TYPE_u32;
    case CU_AD_FORMAT_SIGNED_INT8: return TYPE_s8;
    case CU_AD_FORMAT_SIGNED_INT16: return TYPE_s16;
    case CU_AD_FORMAT_SIGNED_INT32: return TYPE_s32;
    case CU_AD_FORMAT_HALF: return TYPE_f16;
    case CU_AD_FORMAT_FLOAT: return TYPE_f32;
    default: return TYPE_none;
    }
}

CUresult set_format(struct driver *driver, struct image *image, CUarray_format format, uint32_t channels)
{
    static const enum type normalized_types[] = {TYPE_u8, TYPE_u16, TYPE_s8, TYPE_s16};
    uint32_t code = format, normalized = code - CU_AD_FORMAT_UNORM_INT8X1;
    if (code == PACKED_FORMAT || (code >= FIRST_COMPRESSED_FORMAT && code <= LAST_VIDEO_FORMAT))
        return REFUSE(driver, DIAG_UNSUPPORTED,
                      "format 0x%x is packed, compressed or for video, which is not supported", code);
    image->type = plain_type(format);
    image->reading = READ_ELEMENT;
    if (normalized < 3 * COUNT_OF(normalized_types) && channels == bit(normalized % 3)) {
        image->type = normalized_types[normalized / 3];
        image->reading = READ_NORMALIZED;
    }
    REQUIRE(image->type && channels <= CHANNELS && is_power_of_two(channels), CUDA_ERROR_INVALID_VALUE);
    image->channels = (uint8_t)channels;
    image->layout.texel_bytes = channels * type_bytes(image->type);
    return CUDA_SUCCESS;
}

CUresult hidden_allocate(struct driver *driver, const char *name, uint64_t size, const void *contents,
                         uint64_t *address)
{
    struct device *device = driver->runner.device;
    queue_hold_device(driver->queue);
    bool done = device_alloc(device, name, size, address, &driver->diag) &&
                (!contents || device_write(device, *address, contents, size, &driver->diag));
    queue_release_device(driver->queue);
    return done ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

void hidden_free(struct driver *driver, uint64_t address)
{
    queue_hold_device(driver->queue);
    device_free(driver->runner.device, address, &driver->diag);
    queue_release_device(driver->queue);
}

uint64_t texture_limit(CUdevice_attribute attribute)
{
    int32_t value = 0;
    cuDeviceGetAttribute(&value, attribute, 0);
    return (uint64_t)value;
}

#define MOST(name) texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_##name)
#define MOST_FOR_USE(name) \
    min_u64(MOST(TEXTURE##name), flags &CUDA_ARRAY3D_SURFACE_LDST ? MOST(SURFACE##name) : UINT64_MAX)

static bool cubemap_fits(size_t width, size_t faces, uint32_t flags)
{
    if (!(flags & CUDA_ARRAY3D_LAYERED))
        return faces == CUBE_FACES && width <= MOST_FOR_USE(CUBEMAP_WIDTH);
    return faces && faces % CUBE_FACES == 0 && faces <= MOST_FOR_USE(CUBEMAP_LAYERED_LAYERS) &&
           width <= MOST_FOR_USE(CUBEMAP_LAYERED_WIDTH);
}

static bool solid_fits(size_t width, size_t height, size_t depth, uint32_t flags)
{
    return (width <= MOST_FOR_USE(3D_WIDTH) && height <= MOST_FOR_USE(3D_HEIGHT) && depth <= MOST_FOR_USE(3D_DEPTH)) ||
           (!(flags & CUDA_ARRAY3D_SURFACE_LDST) && width <= MOST(TEXTURE3D_WIDTH_ALTERNATE) &&
            height <= MOST(TEXTURE3D_HEIGHT_ALTERNATE) && depth <= MOST(TEXTURE3D_DEPTH_ALTERNATE));
}

static bool fits(const CUDA_ARRAY3D_DESCRIPTOR *shape, bool is_mipmapped)
{
    size_t width = shape->Width, height = shape->Height, depth = shape->Depth;
    uint32_t flags = shape->Flags;
    if (!width || flags > KNOWN_FLAGS)
        return false;
    if (flags & CUDA_ARRAY3D_TEXTURE_GATHER &&
        (!height || depth || width > MOST(TEXTURE2D_GATHER_WIDTH) || height > MOST(TEXTURE2D_GATHER_HEIGHT)))
        return false;
    if (flags & CUDA_ARRAY3D_CUBEMAP)
        return width == height && cubemap_fits(width, depth, flags);
    if (flags & CUDA_ARRAY3D_LAYERED)
        return depth && depth <= MOST_FOR_USE(2D_LAYERED_LAYERS) && width <= MOST_FOR_USE(2D_LAYERED_WIDTH) &&
               height <= MOST_FOR_USE(2D_LAYERED_HEIGHT);
    if (depth)
        return height && solid_fits(width, height, depth, flags);
    if (is_mipmapped)
        return width <= MOST(TEXTURE2D_MIPMAPPED_WIDTH) && height <= MOST(TEXTURE2D_MIPMAPPED_HEIGHT);
    return width <= (height ? MOST_FOR_USE(2D_WIDTH) : MOST_FOR_USE(1D_WIDTH)) && height <= MOST_FOR_USE(2D_HEIGHT);
}

static void lay_out(struct image *image, const CUDA_ARRAY3D_DESCRIPTOR *shape, uint32_t levels)
{
    struct image_layout *layout = &image->layout;
    bool is_cube = shape->Flags & CUDA_ARRAY3D_CUBEMAP;
    image->is_layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
    bool is_solid = shape->Depth && !is_cube && !image->is_layered;
    image->shape = is_cube ? SHAPE_CUBE : is_solid ? SHAPE_SOLID : SHAPE_FLAT;
    image->axes = 1 + (shape->Height > 0) + is_solid;
    layout->size[0] = shape->Width;
    layout->size[1] = max_u64(shape->Height, 1);
    layout->size[2] = is_solid ? shape->Depth : 1;
    layout->slices = is_solid ? 1 : max_u64(shape->Depth, 1);
    layout->pitch = image_pitch(layout->size[0], layout->texel_bytes);
    image->layers = layout->slices / (is_cube ? CUBE_FACES : 1);
    image->levels = clamp_i64(levels, 1, 1 + highest_bit(layout->size[0] | layout->size[1] | layout->size[2]));
}

static void release_array(struct driver *driver, void *object)
{
    CUarray array = object;
    for (uint32_t level = 0; level < MAX_LEVELS; level++)
        if (array->levels[level])
            object_destroy(driver, array->levels[level]);
    hidden_free(driver, array->image.address);
}

static CUresult create(enum object_kind kind, CUarray *handle, const CUDA_ARRAY3D_DESCRIPTOR *shape, uint32_t levels)
{
    bool is_possible = handle && shape && fits(shape, kind == OBJECT_PYRAMID);
    ENTER(NEED_HEALTH);
    struct image image = {0};
    REQUIRE(is_possible, CUDA_ERROR_INVALID_VALUE);
    TRY(set_format(driver, &image, shape->Format, shape->NumChannels));
    TRY(capture_forbid_unsafe(driver));
    lay_out(&image, shape, levels);
    TRY(hidden_allocate(driver, "CUDA array", image_level(image.layout, image.levels).offset, NULL, &image.address));
    CUarray array = object_create(driver, sizeof *array,
                                  (struct object){.kind = kind, .owner = driver->context, .release = release_array});
    if (!array) {
        hidden_free(driver, image.address);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    array->shape = *shape;
    array->image = image;
    *handle = array;
    return CUDA_SUCCESS;
}

static CUresult destroy(enum object_kind kind, const void *handle)
{
    ENTER(NEED_HEALTH);
    TRY(capture_forbid_unsafe(driver));
    TRY(context_synchronize(driver));
    CUarray array = object_find(driver, kind, (uintptr_t)handle);
    REQUIRE(array, CUDA_ERROR_INVALID_HANDLE);
    /* A level lasts as long as its mipmapped array. */
    if (array->object.release)
        object_destroy(driver, array);
    return CUDA_SUCCESS;
}

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    return create(OBJECT_ARRAY, array, shape, 1);
}

CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape)
{
    REQUIRE(shape, CUDA_ERROR_INVALID_VALUE);
    return cuArray3DCreate(
        array, &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0, shape->Format, shape->NumChannels, 0});
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array)
{
    ENTER(NEED_HEALTH);
    REQUIRE(IS_LIVE(driver, ARRAY, array), CUDA_ERROR_INVALID_HANDLE);
    return GIVE(shape, array->shape);
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array)
{
    CUDA_ARRAY3D_DESCRIPTOR full = {0};
    TRY(cuArray3DGetDescriptor(&full, array));
    return GIVE(shape, ((CUDA_ARRAY_DESCRIPTOR){full.Width, full.Height, full.Format, full.NumChannels}));
}

CUresult cuArrayDestroy(CUarray array)
{
    return destroy(OBJECT_ARRAY, array);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *pyramid, const CUDA_ARRAY3D_DESCRIPTOR *shape, uint32_t levels)
{
    return create(OBJECT_PYRAMID, (CUarray *)pyramid, shape, levels);
}

static CUarray create_level(struct driver *driver, const struct CUarray_st *pyramid, uint32_t number)
{
    CUarray array = object_create(driver, sizeof *array, (struct object){.kind = OBJECT_ARRAY});
    if (!array)
        return NULL;
    struct image_level level = image_level(pyramid->image.layout, number);
    array->shape = pyramid->shape;
    array->shape.Width = level.layout.size[0];
    array->shape.Height = pyramid->shape.Height ? level.layout.size[1] : 0;
    array->shape.Depth = pyramid->image.shape == SHAPE_SOLID ? level.layout.size[2] : pyramid->shape.Depth;
    array->image = pyramid->image;
    array->image.address += level.offset;
    array->image.layout = level.layout;
    array->image.levels = 1;
    return array;
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray handle, uint32_t level)
{
    ENTER(NEED_HEALTH);
    CUarray pyramid = object_find(driver, OBJECT_PYRAMID, (uintptr_t)handle);
    REQUIRE(pyramid, CUDA_ERROR_INVALID_HANDLE);
    REQUIRE(level < pyramid->image.levels, CUDA_ERROR_INVALID_VALUE);
    if (!pyramid->levels[level])
        REQUIRE(pyramid->levels[level] = create_level(driver, pyramid, level), CUDA_ERROR_OUT_OF_MEMORY);
    return GIVE(array, pyramid->levels[level]);
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray pyramid)
{
    return destroy(OBJECT_PYRAMID, pyramid);
}

static bool lies_within(uint64_t start, uint64_t length, uint64_t size)
{
    return start <= size && length <= size - start;
}

CUresult array_locate(struct driver *driver, CUarray handle, uint64_t x, uint64_t y, uint64_t z,
                      struct transfer_shape shape, struct region *region)
{
    REQUIRE(IS_LIVE(driver, ARRAY, handle), handle ? CUDA_ERROR_INVALID_HANDLE : CUDA_ERROR_INVALID_VALUE);
    const struct image_layout *layout = &handle->image.layout;
    REQUIRE(lies_within(x, shape.width, (uint64_t)layout->size[0] * layout->texel_bytes) &&
                lies_within(y, shape.height, layout->size[1]) &&
                lies_within(z, shape.depth, (uint64_t)layout->size[2] * layout->slices),
            CUDA_ERROR_INVALID_VALUE);
    *region = (struct region){.address = handle->image.address + texel_offset(layout, 0, y, z) + x,
                              .pitch = layout->pitch,
                              .slice_pitch = texel_offset(layout, 0, 0, 1)};
    return CUDA_SUCCESS;
}
