/* Texture and surface objects. */
#include <string.h>

#include "frontend/cuda/runtime/arrays.h"

/* In both APIs, the members for a buffer are the first of those for pitched memory. */
static status to_driver_resource(const struct cudaResourceDesc *resource, CUDA_RESOURCE_DESC *raw)
{
    REQUIRE(resource && (uint32_t)resource->resType <= cudaResourceTypePitch2D, cudaErrorInvalidValue);
    memset(raw, 0, sizeof *raw);
    raw->resType = (CUresourcetype)resource->resType;
    if (resource->resType < cudaResourceTypeLinear) {
        raw->res.array.hArray = (CUarray)resource->res.array.array;
        return cudaSuccess;
    }
    raw->res.linear.devPtr = as_address(resource->res.linear.devPtr);
    raw->res.linear.sizeInBytes = resource->res.linear.sizeInBytes;
    if (resource->resType == cudaResourceTypePitch2D) {
        raw->res.pitch2D.height = resource->res.pitch2D.height;
        raw->res.pitch2D.pitchInBytes = resource->res.pitch2D.pitchInBytes;
    }
    return to_driver_format(&resource->res.linear.desc, &raw->res.linear.format, &raw->res.linear.numChannels);
}

static status get_resource(struct cudaResourceDesc *resource, CUtexObject object,
                           CUresult (*query)(CUDA_RESOURCE_DESC *raw, CUtexObject object))
{
    CUDA_RESOURCE_DESC raw;
    REQUIRE(resource, cudaErrorInvalidValue);
    TRY(query(&raw, object));
    memset(resource, 0, sizeof *resource);
    resource->resType = (enum cudaResourceType)raw.resType;
    resource->res.array.array = (cudaArray_t)raw.res.array.hArray;
    if (raw.resType >= CU_RESOURCE_TYPE_LINEAR) {
        resource->res.linear.desc = from_driver_format(raw.res.linear.format, raw.res.linear.numChannels);
        resource->res.linear.sizeInBytes = raw.res.linear.sizeInBytes;
    }
    if (raw.resType == CU_RESOURCE_TYPE_PITCH2D) {
        resource->res.pitch2D.height = raw.res.pitch2D.height;
        resource->res.pitch2D.pitchInBytes = raw.res.pitch2D.pitchInBytes;
    }
    return cudaSuccess;
}

static status format_of(const struct cudaResourceDesc *resource, struct cudaChannelFormatDesc *format)
{
    cudaArray_t array = resource->res.array.array;
    if (resource->resType >= cudaResourceTypeLinear) {
        *format = resource->res.linear.desc;
        return cudaSuccess;
    }
    if (resource->resType == cudaResourceTypeMipmappedArray)
        TRY(cudaGetMipmappedArrayLevel(&array, resource->res.mipmap.mipmap, 0));
    return cudaGetChannelDesc(format, array);
}

static bool is_integer(struct cudaChannelFormatDesc format)
{
    return format.f == cudaChannelFormatKindSigned || format.f == cudaChannelFormatKindUnsigned;
}

/* Whether the read mode is the program's to choose. */
static bool is_small_integer(struct cudaChannelFormatDesc format)
{
    return is_integer(format) && format.x < 32;
}

static status to_driver_sampler(const struct cudaTextureDesc *sampler, struct cudaChannelFormatDesc format,
                                CUDA_TEXTURE_DESC *raw)
{
    bool normalizes = sampler->readMode == cudaReadModeNormalizedFloat;
    bool gives_integers = is_integer(format) && !(normalizes && is_small_integer(format));
    REQUIRE(!gives_integers || sampler->filterMode != cudaFilterModeLinear, cudaErrorInvalidFilterSetting);
    REQUIRE(is_small_integer(format) || normalizes == (format.f > cudaChannelFormatKindNone),
            cudaErrorInvalidNormSetting);
    *raw = (CUDA_TEXTURE_DESC){
        .filterMode = (CUfilter_mode)sampler->filterMode,
        .flags = (is_small_integer(format) && !normalizes ? CU_TRSF_READ_AS_INTEGER : 0) |
                 (sampler->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) | (sampler->sRGB ? CU_TRSF_SRGB : 0) |
                 (sampler->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
                 (sampler->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
        .maxAnisotropy = sampler->maxAnisotropy,
        .mipmapFilterMode = (CUfilter_mode)sampler->mipmapFilterMode,
        .mipmapLevelBias = sampler->mipmapLevelBias,
        .minMipmapLevelClamp = sampler->minMipmapLevelClamp,
        .maxMipmapLevelClamp = sampler->maxMipmapLevelClamp};
    memcpy(raw->addressMode, sampler->addressMode, sizeof raw->addressMode);
    memcpy(raw->borderColor, sampler->borderColor, sizeof raw->borderColor);
    return cudaSuccess;
}

static status get_sampler(struct cudaTextureDesc *sampler, CUtexObject texture)
{
    CUDA_TEXTURE_DESC raw;
    struct cudaResourceDesc resource;
    struct cudaChannelFormatDesc format;
    REQUIRE(sampler, cudaErrorInvalidValue);
    TRY(cuTexObjectGetTextureDesc(&raw, texture));
    TRY(get_resource(&resource, texture, cuTexObjectGetResourceDesc));
    TRY(format_of(&resource, &format));
    bool normalizes =
        is_small_integer(format) ? !(raw.flags & CU_TRSF_READ_AS_INTEGER) : format.f > cudaChannelFormatKindNone;
    *sampler = (struct cudaTextureDesc){.filterMode = (enum cudaTextureFilterMode)raw.filterMode,
                                        .readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
                                        .sRGB = (raw.flags & CU_TRSF_SRGB) != 0,
                                        .normalizedCoords = (raw.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
                                        .maxAnisotropy = raw.maxAnisotropy,
                                        .mipmapFilterMode = (enum cudaTextureFilterMode)raw.mipmapFilterMode,
                                        .mipmapLevelBias = raw.mipmapLevelBias,
                                        .minMipmapLevelClamp = raw.minMipmapLevelClamp,
                                        .maxMipmapLevelClamp = raw.maxMipmapLevelClamp,
                                        .disableTrilinearOptimization =
                                            (raw.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0,
                                        .seamlessCubemap = (raw.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0};
    memcpy(sampler->addressMode, raw.addressMode, sizeof raw.addressMode);
    memcpy(sampler->borderColor, raw.borderColor, sizeof raw.borderColor);
    return cudaSuccess;
}

/* The two APIs lay out a view alike, up to the end of its last layer. */
enum { VIEW_BYTES = offsetof(CUDA_RESOURCE_VIEW_DESC, reserved) };

static status get_view(struct cudaResourceViewDesc *view, CUtexObject texture)
{
    CUDA_RESOURCE_VIEW_DESC raw = {0};
    REQUIRE(view, cudaErrorInvalidValue);
    TRY(cuTexObjectGetResourceViewDesc(&raw, texture));
    memcpy(view, &raw, VIEW_BYTES);
    return cudaSuccess;
}

static status create_texture(CUtexObject *texture, const struct cudaResourceDesc *resource,
                             const struct cudaTextureDesc *sampler, const struct cudaResourceViewDesc *view)
{
    CUDA_RESOURCE_DESC raw_resource;
    CUDA_TEXTURE_DESC raw_sampler;
    CUDA_RESOURCE_VIEW_DESC raw_view = {0};
    struct cudaChannelFormatDesc format;
    REQUIRE(sampler, cudaErrorInvalidValue);
    TRY(to_driver_resource(resource, &raw_resource));
    TRY(format_of(resource, &format));
    TRY(to_driver_sampler(sampler, format, &raw_sampler));
    if (view)
        memcpy(&raw_view, view, VIEW_BYTES);
    return cuTexObjectCreate(texture, &raw_resource, &raw_sampler, view ? &raw_view : NULL);
}

static status create_surface(CUsurfObject *surface, const struct cudaResourceDesc *resource)
{
    CUDA_RESOURCE_DESC raw;
    TRY(to_driver_resource(resource, &raw));
    REQUIRE(raw.resType != CU_RESOURCE_TYPE_ARRAY || raw.res.array.hArray, cudaErrorInvalidResourceHandle);
    return cuSurfObjectCreate(surface, &raw);
}

static status get_most_texels(size_t *width, const struct cudaChannelFormatDesc *format, int32_t device)
{
    CUarray_format code;
    uint32_t channels;
    TRY(to_driver_format(format, &code, &channels));
    return cuDeviceGetTexture1DLinearMaxWidth(width, code, channels, device);
}

// clang-format off
DEFINE_CALL(cudaCreateTextureObject, (cudaTextureObject_t *texture, const struct cudaResourceDesc *resource,
                                      const struct cudaTextureDesc *sampler, const struct cudaResourceViewDesc *view),
            create_texture(texture, resource, sampler, view))
DEFINE_CALL(cudaDestroyTextureObject, (cudaTextureObject_t texture), cuTexObjectDestroy(texture))
DEFINE_CALL(cudaGetTextureObjectResourceDesc, (struct cudaResourceDesc *resource, cudaTextureObject_t texture),
            get_resource(resource, texture, cuTexObjectGetResourceDesc))
DEFINE_CALL(cudaGetTextureObjectTextureDesc, (struct cudaTextureDesc *sampler, cudaTextureObject_t texture),
            get_sampler(sampler, texture))
DEFINE_CALL(cudaGetTextureObjectResourceViewDesc, (struct cudaResourceViewDesc *view, cudaTextureObject_t texture),
            get_view(view, texture))
DEFINE_CALL(cudaCreateSurfaceObject, (cudaSurfaceObject_t *surface, const struct cudaResourceDesc *resource),
            create_surface(surface, resource))
DEFINE_CALL(cudaDestroySurfaceObject, (cudaSurfaceObject_t surface), cuSurfObjectDestroy(surface))
DEFINE_CALL(cudaGetSurfaceObjectResourceDesc, (struct cudaResourceDesc *resource, cudaSurfaceObject_t surface),
            get_resource(resource, surface, cuSurfObjectGetResourceDesc))
DEFINE_CALL(cudaDeviceGetTexture1DLinearMaxWidth,
            (size_t *width, const struct cudaChannelFormatDesc *format, int32_t device),
            get_most_texels(width, format, device))
// clang-format on
