/* cuda_runtime_textures.h: the part of cuda_runtime_api.h that is about arrays, and texture and surface objects. */
#ifndef SIMTLAB_CUDA_RUNTIME_TEXTURES_H
#define SIMTLAB_CUDA_RUNTIME_TEXTURES_H

typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
typedef const struct cudaMipmappedArray *cudaMipmappedArray_const_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

// clang-format off
#define CUDA_BY_CHANNELS(name) name##1, name##2, name##4
enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat, cudaChannelFormatKindNone,
    cudaChannelFormatKindNV12,
    CUDA_BY_CHANNELS(cudaChannelFormatKindUnsignedNormalized8X),
    CUDA_BY_CHANNELS(cudaChannelFormatKindUnsignedNormalized16X),
    CUDA_BY_CHANNELS(cudaChannelFormatKindSignedNormalized8X),
    CUDA_BY_CHANNELS(cudaChannelFormatKindSignedNormalized16X)
};
enum cudaResourceViewFormat {
    cudaResViewFormatNone,
    CUDA_BY_CHANNELS(cudaResViewFormatUnsignedChar), CUDA_BY_CHANNELS(cudaResViewFormatSignedChar),
    CUDA_BY_CHANNELS(cudaResViewFormatUnsignedShort), CUDA_BY_CHANNELS(cudaResViewFormatSignedShort),
    CUDA_BY_CHANNELS(cudaResViewFormatUnsignedInt), CUDA_BY_CHANNELS(cudaResViewFormatSignedInt),
    CUDA_BY_CHANNELS(cudaResViewFormatHalf), CUDA_BY_CHANNELS(cudaResViewFormatFloat)
};
#undef CUDA_BY_CHANNELS

enum cudaResourceType { cudaResourceTypeArray, cudaResourceTypeMipmappedArray, cudaResourceTypeLinear,
                        cudaResourceTypePitch2D };
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum { cudaArrayDefault, cudaArrayLayered, cudaArraySurfaceLoadStore, cudaArrayCubemap = 4, cudaArrayTextureGather = 8 };
// clang-format on

struct cudaChannelFormatDesc {
    int x, y, z, w;
    enum cudaChannelFormatKind f;
};

struct cudaResourceDesc {
    enum cudaResourceType resType;
    union {
        struct {
            cudaArray_t array;
        } array;
        struct {
            cudaMipmappedArray_t mipmap;
        } mipmap;
        struct {
            void *devPtr;
            struct cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            struct cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
#if CUDART_VERSION >= 13000
        int reserved[32];
#endif
    } res;
#if CUDART_VERSION >= 13000
    unsigned flags;
#endif
};

struct cudaTextureDesc {
    enum cudaTextureAddressMode addressMode[3];
    enum cudaTextureFilterMode filterMode;
    enum cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    enum cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
};

struct cudaResourceViewDesc {
    enum cudaResourceViewFormat format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
#if CUDART_VERSION >= 13000
    unsigned reserved[16];
#endif
};

// clang-format off
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind)
    SIMTLAB_SYMBOL("cudaCreateChannelDesc");
CUDA_DECL(cudaGetChannelDesc, (struct cudaChannelFormatDesc *format, cudaArray_const_t array));
CUDA_DECL(cudaMallocArray, (cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width,
                            size_t height SIMTLAB_DEFAULT(0), unsigned flags SIMTLAB_DEFAULT(0)));
CUDA_DECL(cudaMalloc3DArray, (cudaArray_t *array, const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
                              unsigned flags SIMTLAB_DEFAULT(0)));
CUDA_DECL(cudaArrayGetInfo, (struct cudaChannelFormatDesc *format, struct cudaExtent *extent, unsigned *flags,
                             cudaArray_t array));
CUDA_DECL(cudaFreeArray, (cudaArray_t array));
CUDA_DECL(cudaMallocMipmappedArray, (cudaMipmappedArray_t *pyramid, const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned levels, unsigned flags SIMTLAB_DEFAULT(0)));
CUDA_DECL(cudaGetMipmappedArrayLevel, (cudaArray_t *array, cudaMipmappedArray_const_t pyramid, unsigned level));
CUDA_DECL(cudaFreeMipmappedArray, (cudaMipmappedArray_t pyramid));

/* x and widths are in bytes. */
#define CUDA_TO_ARRAY cudaArray_t to, size_t to_x, size_t to_y
#define CUDA_FROM_ARRAY cudaArray_const_t from, size_t from_x, size_t from_y
#define CUDA_RUN size_t size, enum cudaMemcpyKind kind
#define CUDA_AREA size_t width, size_t height, enum cudaMemcpyKind kind
CUDA_SYNC_CALL(cudaMemcpyToArray, (CUDA_TO_ARRAY, const void *from, CUDA_RUN));
CUDA_SYNC_CALL(cudaMemcpyFromArray, (void *to, CUDA_FROM_ARRAY, CUDA_RUN));
CUDA_SYNC_CALL(cudaMemcpyArrayToArray, (CUDA_TO_ARRAY, CUDA_FROM_ARRAY,
                                        CUDA_RUN SIMTLAB_DEFAULT(cudaMemcpyDeviceToDevice)));
CUDA_SYNC_CALL(cudaMemcpy2DToArray, (CUDA_TO_ARRAY, const void *from, size_t pitch, CUDA_AREA));
CUDA_SYNC_CALL(cudaMemcpy2DFromArray, (void *to, size_t pitch, CUDA_FROM_ARRAY, CUDA_AREA));
CUDA_SYNC_CALL(cudaMemcpy2DArrayToArray, (CUDA_TO_ARRAY, CUDA_FROM_ARRAY,
                                          CUDA_AREA SIMTLAB_DEFAULT(cudaMemcpyDeviceToDevice)));
CUDA_STREAM_CALL(cudaMemcpyToArrayAsync, (CUDA_TO_ARRAY, const void *from, CUDA_RUN, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemcpyFromArrayAsync, (void *to, CUDA_FROM_ARRAY, CUDA_RUN, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemcpy2DToArrayAsync, (CUDA_TO_ARRAY, const void *from, size_t pitch, CUDA_AREA, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemcpy2DFromArrayAsync, (void *to, size_t pitch, CUDA_FROM_ARRAY, CUDA_AREA, CUDA_STREAM));

CUDA_DECL(cudaCreateTextureObject, (cudaTextureObject_t *texture, const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampler, const struct cudaResourceViewDesc *view));
CUDA_DECL(cudaDestroyTextureObject, (cudaTextureObject_t texture));
CUDA_DECL(cudaGetTextureObjectResourceDesc, (struct cudaResourceDesc *resource, cudaTextureObject_t texture));
CUDA_DECL(cudaGetTextureObjectTextureDesc, (struct cudaTextureDesc *sampler, cudaTextureObject_t texture));
CUDA_DECL(cudaGetTextureObjectResourceViewDesc, (struct cudaResourceViewDesc *view, cudaTextureObject_t texture));
CUDA_DECL(cudaCreateSurfaceObject, (cudaSurfaceObject_t *surface, const struct cudaResourceDesc *resource));
CUDA_DECL(cudaDestroySurfaceObject, (cudaSurfaceObject_t surface));
CUDA_DECL(cudaGetSurfaceObjectResourceDesc, (struct cudaResourceDesc *resource, cudaSurfaceObject_t surface));
CUDA_DECL(cudaDeviceGetTexture1DLinearMaxWidth, (size_t *width, const struct cudaChannelFormatDesc *format, int device));
// clang-format on

#endif
