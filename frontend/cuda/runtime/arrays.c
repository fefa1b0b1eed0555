/* Channel formats and arrays. */
#include "frontend/cuda/runtime/arrays.h"

#include <stdio.h>
#include <string.h>

#include "isa/bits.h"

enum { LAST_KIND = 31 };

/* A row with a count of channels stands for that count alone. */
#define NORMALIZED(name, kind, bits, count)                                                                 \
    {                                                                                                       \
        CU_AD_FORMAT_##name##X##count, cudaChannelFormatKind##kind##Normalized##bits##X##count, bits, count \
    }
#define EACH_NORMALIZED(...) NORMALIZED(__VA_ARGS__, 1), NORMALIZED(__VA_ARGS__, 2), NORMALIZED(__VA_ARGS__, 4)
static const struct {
    CUarray_format code;
    enum cudaChannelFormatKind kind;
    int32_t bits;
    uint32_t channels;
} formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8, 0},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16, 0},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32, 0},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8, 0},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16, 0},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32, 0},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16, 0},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32, 0},
    EACH_NORMALIZED(UNORM_INT8, Unsigned, 8),
    EACH_NORMALIZED(UNORM_INT16, Unsigned, 16),
    EACH_NORMALIZED(SNORM_INT8, Signed, 8),
    EACH_NORMALIZED(SNORM_INT16, Signed, 16),
};

struct cudaChannelFormatDesc cudaCreateChannelDesc(int32_t x, int32_t y, int32_t z, int32_t w,
                                                   enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

struct cudaChannelFormatDesc from_driver_format(CUarray_format code, uint32_t channels)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        int32_t bits = formats[i].bits, last_two = channels > 2 ? bits : 0;
        if (formats[i].code == code)
            return cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, last_two, last_two, formats[i].kind);
    }
    return (struct cudaChannelFormatDesc){.f = cudaChannelFormatKindNone};
}

status to_driver_format(const struct cudaChannelFormatDesc *format, CUarray_format *code, uint32_t *channels)
{
    REQUIRE(format, cudaErrorInvalidValue);
    uint32_t kind = format->f;
    if (kind == cudaChannelFormatKindNV12 || (kind > cudaChannelFormatKindSignedNormalized16X4 && kind <= LAST_KIND)) {
        fprintf(stderr,
                "simtlab: error: channel format kind %u is packed, compressed or for video, which is not supported\n",
                kind);
        return cudaErrorNotSupported;
    }
    *channels = format->z ? 4 : format->y ? 2 : 1;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct cudaChannelFormatDesc candidate = from_driver_format(*code = formats[i].code, *channels);
        if (!memcmp(&candidate, format, sizeof candidate) && (!formats[i].channels || formats[i].channels == *channels))
            return cudaSuccess;
    }
    return cudaErrorInvalidChannelDescriptor;
}

/* With NULL for `levels`, a plain array. */
static status create(void *handle, const struct cudaChannelFormatDesc *format, struct cudaExtent extent, uint32_t flags,
                     const uint32_t *levels)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = {extent.width, extent.height, extent.depth, .Flags = flags};
    TRY(to_driver_format(format, &shape.Format, &shape.NumChannels));
    return levels ? cuMipmappedArrayCreate(handle, &shape, *levels) : cuArray3DCreate(handle, &shape);
}

static status describe(struct cudaChannelFormatDesc *format, struct cudaExtent *extent, uint32_t *flags,
                       cudaArray_const_t array)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(cuArray3DGetDescriptor(&shape, (CUarray)array));
    if (format)
        *format = from_driver_format(shape.Format, shape.NumChannels);
    if (extent)
        *extent = (struct cudaExtent){shape.Width, shape.Height, shape.Depth};
    if (flags)
        *flags = shape.Flags;
    return cudaSuccess;
}

status measure_array(cudaArray_const_t array, struct array_rows *rows)
{
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent;
    TRY(describe(&format, &extent, NULL, array));
    size_t texel = (size_t)(format.x + format.y + format.z + format.w) / 8;
    *rows = (struct array_rows){texel, texel * extent.width, max_u64(extent.height, 1)};
    return cudaSuccess;
}

/* The width counts texels, and so does x: in NVIDIA's runtime at both ends, even if one is plain memory. */
status describe_array_copy(const struct cudaMemcpy3DParms *copy, CUDA_MEMCPY3D *described)
{
    struct array_rows from, to;
    struct cudaMemcpy3DParms plain = *copy;
    TRY(measure_array(copy->srcArray ? copy->srcArray : copy->dstArray, &from));
    TRY(measure_array(copy->dstArray ? copy->dstArray : copy->srcArray, &to));
    REQUIRE(from.texel == to.texel, cudaErrorInvalidValue);
    REQUIRE(!copy->srcArray || (!copy->srcPtr.ptr && copy->kind != cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    REQUIRE(!copy->dstArray || (!copy->dstPtr.ptr && copy->kind != cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
    plain.srcArray = plain.dstArray = NULL;
    plain.srcPtr.pitch = copy->srcArray ? copy->extent.width : copy->srcPtr.pitch;
    plain.dstPtr.pitch = copy->dstArray ? copy->extent.width : copy->dstPtr.pitch;
    TRY(describe_copy(&plain, described));
#define TO_BYTES(count) REQUIRE(!__builtin_mul_overflow(count, to.texel, &(count)), cudaErrorInvalidValue)
    TO_BYTES(described->WidthInBytes);
    TO_BYTES(described->srcXInBytes);
    TO_BYTES(described->dstXInBytes);
    described->srcArray = (CUarray)copy->srcArray;
    described->dstArray = (CUarray)copy->dstArray;
    described->srcMemoryType = copy->srcArray ? CU_MEMORYTYPE_ARRAY : described->srcMemoryType;
    described->dstMemoryType = copy->dstArray ? CU_MEMORYTYPE_ARRAY : described->dstMemoryType;
    return cudaSuccess;
}

// clang-format off
DEFINE_CALL(cudaMallocArray, (cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width,
                              size_t height, uint32_t flags),
            create(array, format, (struct cudaExtent){width, height, 0}, flags, NULL))
DEFINE_CALL(cudaMalloc3DArray, (cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                struct cudaExtent extent, uint32_t flags),
            create(array, format, extent, flags, NULL))
DEFINE_CALL(cudaMallocMipmappedArray, (cudaMipmappedArray_t *pyramid, const struct cudaChannelFormatDesc *format,
                                       struct cudaExtent extent, uint32_t levels, uint32_t flags),
            create(pyramid, format, extent, flags, &levels))
DEFINE_CALL(cudaGetMipmappedArrayLevel, (cudaArray_t *array, cudaMipmappedArray_const_t pyramid, uint32_t level),
            cuMipmappedArrayGetLevel((CUarray *)array, (CUmipmappedArray)pyramid, level))
DEFINE_CALL(cudaArrayGetInfo, (struct cudaChannelFormatDesc *format, struct cudaExtent *extent, uint32_t *flags,
                               cudaArray_t array),
            describe(format, extent, flags, array))
DEFINE_CALL(cudaGetChannelDesc, (struct cudaChannelFormatDesc *format, cudaArray_const_t array),
            format ? describe(format, NULL, NULL, array) : cudaErrorInvalidValue)
DEFINE_CALL(cudaFreeArray, (cudaArray_t array), array ? cuArrayDestroy((CUarray)array) : CUDA_SUCCESS)
DEFINE_CALL(cudaFreeMipmappedArray, (cudaMipmappedArray_t pyramid),
            pyramid ? cuMipmappedArrayDestroy((CUmipmappedArray)pyramid) : CUDA_SUCCESS)
// clang-format on
