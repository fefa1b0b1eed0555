/* Texture and surface objects. The handle of one is the address of its descriptor (sim/texture/image.h). */
#include <string.h>

#include "frontend/cuda/driver/arrays.h"
#include "sim/texture/texel.h"

#define MOST_BUFFER_BYTES ((uint64_t)1 << 32)
enum { MOST_BUFFER_TEXELS = 1 << 30 };

/* It keeps what the program asked for, to tell it again. */
struct image_object {
    struct object object;
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC sampler;
    CUDA_RESOURCE_VIEW_DESC view;
};

static uint64_t most_buffer_texels(const struct image *image)
{
    return min_u64(MOST_BUFFER_TEXELS, MOST_BUFFER_BYTES / image->layout.texel_bytes);
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format format, uint32_t channels, CUdevice device)
{
    ENTER(NEED_INIT);
    struct image image;
    REQUIRE(device == 0, CUDA_ERROR_INVALID_DEVICE);
    TRY(set_format(driver, &image, format, channels));
    return GIVE(width, most_buffer_texels(&image));
}

static bool memory_suits(const CUDA_RESOURCE_DESC *resource)
{
    CUdeviceptr address = resource->res.linear.devPtr;
    uint64_t pitch = resource->res.pitch2D.pitchInBytes;
    if (resource->resType != CU_RESOURCE_TYPE_LINEAR && resource->resType != CU_RESOURCE_TYPE_PITCH2D)
        return true;
    if (!address || address & (texture_limit(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT) - 1))
        return false;
    return resource->resType == CU_RESOURCE_TYPE_LINEAR ||
           (!(pitch & (texture_limit(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) - 1)) &&
            pitch <= texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH) &&
            resource->res.pitch2D.width <= texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH) &&
            resource->res.pitch2D.height <= texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT));
}

/* As on a GPU, the memory need not be there until a kernel reads it. Rows without texels are an empty buffer. */
static CUresult image_of_memory(struct driver *driver, const CUDA_RESOURCE_DESC *resource, struct image *image)
{
    *image = (struct image){.shape = SHAPE_BUFFER,
                            .address = resource->res.linear.devPtr,
                            .layout = {.size = {0, 1, 1}, .slices = 1},
                            .layers = 1,
                            .levels = 1,
                            .axes = 1};
    TRY(set_format(driver, image, resource->res.linear.format, resource->res.linear.numChannels));
    if (resource->resType == CU_RESOURCE_TYPE_LINEAR) {
        uint64_t texels = resource->res.linear.sizeInBytes / image->layout.texel_bytes;
        REQUIRE(texels <= most_buffer_texels(image) && image->reading == READ_ELEMENT, CUDA_ERROR_INVALID_VALUE);
        image->layout.size[0] = texels;
    } else if (resource->res.pitch2D.width && resource->res.pitch2D.height) {
        image->shape = SHAPE_FLAT;
        image->layout.size[0] = resource->res.pitch2D.width;
        image->layout.size[1] = resource->res.pitch2D.height;
        image->layout.pitch = resource->res.pitch2D.pitchInBytes;
    }
    return CUDA_SUCCESS;
}

static CUresult set_view_format(struct driver *driver, struct image *image, CUresourceViewFormat format)
{
    static const CUarray_format formats[] = {
        CU_AD_FORMAT_UNSIGNED_INT8,  CU_AD_FORMAT_SIGNED_INT8,  CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16,
        CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_HALF,           CU_AD_FORMAT_FLOAT};
    uint32_t number = (uint32_t)format - 1, texel_bytes = image->layout.texel_bytes;
    REQUIRE(format, CUDA_ERROR_INVALID_VALUE);
    if (number >= 3 * COUNT_OF(formats))
        return REFUSE(driver, DIAG_UNSUPPORTED, "a view of format 0x%x is compressed, which is not supported", format);
    TRY(set_format(driver, image, formats[number / 3], bit(number % 3)));
    return image->layout.texel_bytes == texel_bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult image_of_array(struct driver *driver, const CUDA_RESOURCE_DESC *resource,
                               const CUDA_RESOURCE_VIEW_DESC *view, struct image *image)
{
    enum object_kind kind = resource->resType == CU_RESOURCE_TYPE_ARRAY ? OBJECT_ARRAY : OBJECT_PYRAMID;
    CUarray array = object_find(driver, kind, (uintptr_t)resource->res.array.hArray);
    REQUIRE(array, CUDA_ERROR_INVALID_HANDLE);
    *image = array->image;
    if (!view)
        return CUDA_SUCCESS;
    TRY(set_view_format(driver, image, view->format));
    REQUIRE(view->width == array->shape.Width && view->height == array->shape.Height &&
                view->depth == array->shape.Depth && view->firstMipmapLevel <= view->lastMipmapLevel &&
                view->lastMipmapLevel < image->levels && view->firstLayer <= view->lastLayer &&
                view->firstLayer < image->layers,
            CUDA_ERROR_INVALID_VALUE);
    struct image_level first = image_level(image->layout, view->firstMipmapLevel);
    image->address += first.offset;
    image->layout = first.layout;
    image->levels = view->lastMipmapLevel - view->firstMipmapLevel + 1;
    image->first_layer = view->firstLayer;
    image->layers = min_u64(view->lastLayer, image->layers - 1) - view->firstLayer + 1;
    return CUDA_SUCCESS;
}

static void set_reading(struct image *image, uint32_t flags)
{
    bool is_small = !type_is_float(image->type) && type_bits(image->type) < 32;
    if (is_small && !(flags & CU_TRSF_READ_AS_INTEGER))
        image->reading = READ_NORMALIZED;
    if (image->reading == READ_NORMALIZED && image->type == TYPE_u8 && flags & CU_TRSF_SRGB)
        image->reading = READ_SRGB;
}

/* Coordinates in a mipmap are normalized whatever the flags say; but without the flag they do not wrap. */
static CUresult set_sampler(struct image *image, const CUDA_TEXTURE_DESC *sampler, bool is_mipmapped)
{
    bool is_normalized = sampler->flags & CU_TRSF_NORMALIZED_COORDINATES;
    uint32_t colour[CHANNELS];
    for (uint32_t axis = 0; axis < AXES; axis++) {
        uint32_t mode = sampler->addressMode[axis];
        REQUIRE(mode < ADDRESS_MODE_COUNT, CUDA_ERROR_INVALID_VALUE);
        image->modes[axis] = is_mipmapped && !is_normalized && mode != ADDRESS_BORDER ? ADDRESS_CLAMP : mode;
    }
    image->is_seamless = (sampler->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0;
    REQUIRE(((uint32_t)sampler->filterMode | (uint32_t)sampler->mipmapFilterMode) <= CU_TR_FILTER_MODE_LINEAR &&
                (!image->is_seamless || image->shape == SHAPE_CUBE),
            CUDA_ERROR_INVALID_VALUE);
    image->is_normalized = is_normalized || is_mipmapped;
    image->filters_texels = sampler->filterMode;
    image->filters_levels = is_mipmapped && sampler->mipmapFilterMode;
    image->level_bias = fixed_level(sampler->mipmapLevelBias);
    image->lowest_level = fixed_level(sampler->minMipmapLevelClamp);
    image->highest_level = fixed_level(sampler->maxMipmapLevelClamp);
    set_reading(image, sampler->flags);
    memcpy(colour, sampler->borderColor, sizeof colour);
    image_set_border(image, colour);
    return CUDA_SUCCESS;
}

static void release_descriptor(struct driver *driver, void *object)
{
    hidden_free(driver, ((const struct object *)object)->handle);
}

static CUresult publish(struct driver *driver, const struct image *image, struct image_object request,
                        CUtexObject *handle)
{
    bool is_texture = image->tag == TEXTURE_TAG;
    struct object model = {
        .kind = is_texture ? OBJECT_TEXTURE : OBJECT_SURFACE, .owner = driver->context, .release = release_descriptor};
    TRY(hidden_allocate(driver, is_texture ? "texture object" : "surface object", sizeof *image, image, &model.handle));
    struct image_object *made = object_create(driver, sizeof *made, model);
    if (!made) {
        hidden_free(driver, model.handle);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    request.object = made->object;
    *made = request;
    *handle = model.handle;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampler,
                           const CUDA_RESOURCE_VIEW_DESC *view)
{
    bool is_possible = texture && resource && sampler && (uint32_t)resource->resType <= CU_RESOURCE_TYPE_PITCH2D &&
                       memory_suits(resource);
    ENTER(NEED_HEALTH);
    struct image image;
    REQUIRE(is_possible, CUDA_ERROR_INVALID_VALUE);
    TRY(resource->resType >= CU_RESOURCE_TYPE_LINEAR ? image_of_memory(driver, resource, &image)
                                                     : image_of_array(driver, resource, view, &image));
    TRY(set_sampler(&image, sampler, resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY));
    image.tag = TEXTURE_TAG;
    if (image.shape == SHAPE_FLAT && !image.is_layered)
        image.axes = 2;
    struct image_object request = {.resource = *resource, .sampler = *sampler};
    if (view)
        request.view = *view;
    return publish(driver, &image, request, texture);
}

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource)
{
    ENTER(NEED_HEALTH);
    struct image image;
    REQUIRE(surface && resource && resource->resType == CU_RESOURCE_TYPE_ARRAY, CUDA_ERROR_INVALID_VALUE);
    TRY(image_of_array(driver, resource, NULL, &image));
    image.tag = SURFACE_TAG;
    /* To a surface, a cube's faces are layers. */
    image.is_layered |= image.shape == SHAPE_CUBE;
    image.layers = image.layout.slices;
    return publish(driver, &image, (struct image_object){.resource = *resource}, surface);
}

/* Kernels that are under way may still use it. The real driver, too, accepts a handle that names nothing. */
static CUresult destroy(enum object_kind kind, CUtexObject handle)
{
    ENTER(NEED_HEALTH);
    TRY(context_synchronize(driver));
    void *object = object_find(driver, kind, handle);
    if (object)
        object_destroy(driver, object);
    return CUDA_SUCCESS;
}

CUresult cuTexObjectDestroy(CUtexObject texture)
{
    return destroy(OBJECT_TEXTURE, texture);
}

CUresult cuSurfObjectDestroy(CUsurfObject surface)
{
    return destroy(OBJECT_SURFACE, surface);
}

#define QUERY(name, Answer, KIND, member)                                               \
    CUresult name(Answer *answer, CUtexObject handle)                                   \
    {                                                                                   \
        ENTER(NEED_HEALTH);                                                             \
        const struct image_object *object = object_find(driver, OBJECT_##KIND, handle); \
        return object ? GIVE(answer, object->member) : CUDA_ERROR_INVALID_VALUE;        \
    }
QUERY(cuTexObjectGetResourceDesc, CUDA_RESOURCE_DESC, TEXTURE, resource)
QUERY(cuTexObjectGetTextureDesc, CUDA_TEXTURE_DESC, TEXTURE, sampler)
QUERY(cuTexObjectGetResourceViewDesc, CUDA_RESOURCE_VIEW_DESC, TEXTURE, view)
QUERY(cuSurfObjectGetResourceDesc, CUDA_RESOURCE_DESC, SURFACE, resource)
