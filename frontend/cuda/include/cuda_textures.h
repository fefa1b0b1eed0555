/* cuda_textures.h: the part of cuda.h that is about arrays, and texture and surface objects. */
#ifndef SIMTLAB_CUDA_TEXTURES_H
#define SIMTLAB_CUDA_TEXTURES_H

typedef struct CUmipmappedArray_st *CUmipmappedArray;
typedef unsigned long long CUtexObject, CUsurfObject;

// clang-format off
typedef enum CUarray_format_enum {
    CU_AD_FORMAT_UNSIGNED_INT8 = 0x01, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32,
    CU_AD_FORMAT_SIGNED_INT8 = 0x08, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32,
    CU_AD_FORMAT_HALF = 0x10, CU_AD_FORMAT_FLOAT = 0x20,
    CU_AD_FORMAT_UNORM_INT8X1 = 0xc0, CU_AD_FORMAT_UNORM_INT8X2, CU_AD_FORMAT_UNORM_INT8X4,
    CU_AD_FORMAT_UNORM_INT16X1, CU_AD_FORMAT_UNORM_INT16X2, CU_AD_FORMAT_UNORM_INT16X4,
    CU_AD_FORMAT_SNORM_INT8X1, CU_AD_FORMAT_SNORM_INT8X2, CU_AD_FORMAT_SNORM_INT8X4,
    CU_AD_FORMAT_SNORM_INT16X1, CU_AD_FORMAT_SNORM_INT16X2, CU_AD_FORMAT_SNORM_INT16X4
} CUarray_format;

#define CU_VIEW_FORMATS(kind, bits) \
    CU_RES_VIEW_FORMAT_##kind##_1X##bits, CU_RES_VIEW_FORMAT_##kind##_2X##bits, CU_RES_VIEW_FORMAT_##kind##_4X##bits
typedef enum {
    CU_RES_VIEW_FORMAT_NONE,
    CU_VIEW_FORMATS(UINT, 8), CU_VIEW_FORMATS(SINT, 8), CU_VIEW_FORMATS(UINT, 16), CU_VIEW_FORMATS(SINT, 16),
    CU_VIEW_FORMATS(UINT, 32), CU_VIEW_FORMATS(SINT, 32), CU_VIEW_FORMATS(FLOAT, 16), CU_VIEW_FORMATS(FLOAT, 32)
} CUresourceViewFormat;
#undef CU_VIEW_FORMATS

typedef enum { CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_MIRROR,
               CU_TR_ADDRESS_MODE_BORDER } CUaddress_mode;
typedef enum { CU_TR_FILTER_MODE_POINT, CU_TR_FILTER_MODE_LINEAR } CUfilter_mode;
typedef enum { CU_RESOURCE_TYPE_ARRAY, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, CU_RESOURCE_TYPE_LINEAR,
               CU_RESOURCE_TYPE_PITCH2D } CUresourcetype;
enum { CUDA_ARRAY3D_LAYERED = 1, CUDA_ARRAY3D_SURFACE_LDST, CUDA_ARRAY3D_CUBEMAP = 4, CUDA_ARRAY3D_TEXTURE_GATHER = 8,
       CU_TRSF_READ_AS_INTEGER = 1, CU_TRSF_NORMALIZED_COORDINATES, CU_TRSF_SRGB = 0x10,
       CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION = 0x20, CU_TRSF_SEAMLESS_CUBEMAP = 0x40 };
// clang-format on

typedef struct {
    size_t Width, Height;
    CUarray_format Format;
    unsigned NumChannels;
} CUDA_ARRAY_DESCRIPTOR;

typedef struct {
    size_t Width, Height, Depth;
    CUarray_format Format;
    unsigned NumChannels, Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

typedef struct {
    CUresourcetype resType;
    union {
        struct {
            CUarray hArray;
        } array;
        struct {
            CUmipmappedArray hMipmappedArray;
        } mipmap;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t sizeInBytes;
        } linear;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t width, height, pitchInBytes;
        } pitch2D;
        int reserved[32];
    } res;
    unsigned flags;
} CUDA_RESOURCE_DESC;

typedef struct {
    CUaddress_mode addressMode[3];
    CUfilter_mode filterMode;
    unsigned flags, maxAnisotropy;
    CUfilter_mode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp, borderColor[4];
    int reserved[12];
} CUDA_TEXTURE_DESC;

typedef struct {
    CUresourceViewFormat format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer, reserved[16];
} CUDA_RESOURCE_VIEW_DESC;

// clang-format off
CU_DECL(cuArrayCreate, _v2, (CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape));
CU_DECL(cuArray3DCreate, _v2, (CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape));
CU_DECL(cuArrayGetDescriptor, _v2, (CUDA_ARRAY_DESCRIPTOR *shape, CUarray array));
CU_DECL(cuArray3DGetDescriptor, _v2, (CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array));
CU_DECL(cuArrayDestroy, , (CUarray array));
CU_DECL(cuMipmappedArrayCreate, , (CUmipmappedArray *pyramid, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels));
CU_DECL(cuMipmappedArrayGetLevel, , (CUarray *array, CUmipmappedArray pyramid, unsigned level));
CU_DECL(cuMipmappedArrayDestroy, , (CUmipmappedArray pyramid));

CU_SYNC_CALL(cuMemcpyHtoA, _v2, (CUarray to, size_t offset, const void *from, size_t size));
CU_SYNC_CALL(cuMemcpyDtoA, _v2, (CUarray to, size_t offset, CUdeviceptr from, size_t size));
CU_SYNC_CALL(cuMemcpyAtoH, _v2, (void *to, CUarray from, size_t offset, size_t size));
CU_SYNC_CALL(cuMemcpyAtoD, _v2, (CUdeviceptr to, CUarray from, size_t offset, size_t size));
CU_SYNC_CALL(cuMemcpyAtoA, _v2, (CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size));
CU_STREAM_CALL(cuMemcpyHtoAAsync, _v2, (CUarray to, size_t offset, const void *from, size_t size, CUstream stream));
CU_STREAM_CALL(cuMemcpyAtoHAsync, _v2, (void *to, CUarray from, size_t offset, size_t size, CUstream stream));

CU_DECL(cuTexObjectCreate, , (CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                              const CUDA_TEXTURE_DESC *sampler, const CUDA_RESOURCE_VIEW_DESC *view));
CU_DECL(cuTexObjectDestroy, , (CUtexObject texture));
CU_DECL(cuTexObjectGetResourceDesc, , (CUDA_RESOURCE_DESC *resource, CUtexObject texture));
CU_DECL(cuTexObjectGetTextureDesc, , (CUDA_TEXTURE_DESC *sampler, CUtexObject texture));
CU_DECL(cuTexObjectGetResourceViewDesc, , (CUDA_RESOURCE_VIEW_DESC *view, CUtexObject texture));
CU_DECL(cuSurfObjectCreate, , (CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource));
CU_DECL(cuSurfObjectDestroy, , (CUsurfObject surface));
CU_DECL(cuSurfObjectGetResourceDesc, , (CUDA_RESOURCE_DESC *resource, CUsurfObject surface));
CU_DECL(cuDeviceGetTexture1DLinearMaxWidth, , (size_t *width, CUarray_format format, unsigned channels,
                                               CUdevice device));
// clang-format on

#endif
