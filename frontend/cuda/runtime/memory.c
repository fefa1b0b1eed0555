/* Allocations, pointers, variables and pools. */
#include "frontend/cuda/runtime/runtime.h"

/* Unlike the driver, the runtime gives no bytes as a null pointer. */
static status give_nothing(void **pointer)
{
    REQUIRE(pointer, cudaErrorInvalidValue);
    *pointer = NULL;
    return cudaSuccess;
}

static status allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height)
{
    REQUIRE(pitch, cudaErrorInvalidValue);
    *pitch = 0;
    return width && height ? (status)cuMemAllocPitch((CUdeviceptr *)pointer, pitch, width, height, sizeof(uint32_t))
                           : give_nothing(pointer);
}

static status allocate_volume(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    size_t rows;
    REQUIRE(pointer, cudaErrorInvalidValue);
    REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    *pointer = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return allocate_rows(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

static status describe_pointer(struct cudaPointerAttributes *attributes, const void *pointer)
{
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                    CU_POINTER_ATTRIBUTE_HOST_POINTER};
    uint32_t is_managed = false;
    REQUIRE(attributes, cudaErrorInvalidValue);
    void *values[] = {&attributes->type, &is_managed, &attributes->device, &attributes->devicePointer,
                      &attributes->hostPointer};
    TRY(cuPointerGetAttributes(sizeof wanted / sizeof *wanted, wanted, values, as_address(pointer)));
    if (is_managed)
        attributes->type = cudaMemoryTypeManaged;
    return cudaSuccess;
}

// clang-format off
DEFINE_CALL(cudaMemGetInfo, (size_t *available, size_t *total), cuMemGetInfo(available, total))
DEFINE_CALL(cudaMalloc, (void **pointer, size_t size),
            size ? (status)cuMemAlloc((CUdeviceptr *)pointer, size) : give_nothing(pointer))
DEFINE_CALL(cudaMallocManaged, (void **pointer, size_t size, uint32_t flags),
            size ? (status)cuMemAllocManaged((CUdeviceptr *)pointer, size, flags) : give_nothing(pointer))
DEFINE_CALL(cudaMallocPitch, (void **pointer, size_t *pitch, size_t width, size_t height),
            allocate_rows(pointer, pitch, width, height))
DEFINE_CALL(cudaMalloc3D, (struct cudaPitchedPtr *pointer, struct cudaExtent extent), allocate_volume(pointer, extent))
DEFINE_CALL(cudaFree, (void *pointer), cuMemFree(as_address(pointer)))
DEFINE_CALL(cudaMallocHost, (void **pointer, size_t size), cuMemHostAlloc(pointer, size, 0))
DEFINE_CALL(cudaHostAlloc, (void **pointer, size_t size, uint32_t flags), cuMemHostAlloc(pointer, size, flags))
DEFINE_CALL(cudaFreeHost, (void *pointer), pointer ? cuMemFreeHost(pointer) : CUDA_SUCCESS)
DEFINE_CALL(cudaHostRegister, (void *pointer, size_t size, uint32_t flags), cuMemHostRegister(pointer, size, flags))
DEFINE_CALL(cudaHostUnregister, (void *pointer), cuMemHostUnregister(pointer))
DEFINE_CALL(cudaHostGetDevicePointer, (void **device, void *pointer, uint32_t flags),
            cuMemHostGetDevicePointer((CUdeviceptr *)device, pointer, flags))
DEFINE_CALL(cudaHostGetFlags, (uint32_t *flags, void *pointer), cuMemHostGetFlags(flags, pointer))
DEFINE_CALL(cudaPointerGetAttributes, (struct cudaPointerAttributes *attributes, const void *pointer),
            describe_pointer(attributes, pointer))
DEFINE_CALL(cudaGetSymbolAddress, (void **pointer, const void *symbol),
            find_variable(symbol, (CUdeviceptr *)pointer, NULL))
DEFINE_CALL(cudaGetSymbolSize, (size_t *size, const void *symbol), find_variable(symbol, NULL, size))
DEFINE_CALL(cudaMemAdvise,
            (const void *pointer, size_t size, enum cudaMemoryAdvise advice, struct cudaMemLocation location),
            cuMemAdvise(as_address(pointer), size, (CUmem_advise)advice, as_location(location)))
DEFINE_CALL(cudaMemcpyPeer, (void *to, int32_t to_device, const void *from, int32_t from_device, size_t size),
            to_device || from_device ? cudaErrorInvalidDevice : cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice))
DEFINE_CALL(cudaMemcpyPeerAsync,
            (void *to, int32_t to_device, const void *from, int32_t from_device, size_t size, cudaStream_t stream),
            to_device || from_device ? cudaErrorInvalidDevice
                                     : cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream))

DEFINE_CALL(cudaDeviceGetDefaultMemPool, (cudaMemPool_t *pool, int32_t device), cuDeviceGetDefaultMemPool(pool, device))
DEFINE_CALL(cudaDeviceGetMemPool, (cudaMemPool_t *pool, int32_t device), cuDeviceGetMemPool(pool, device))
DEFINE_CALL(cudaMemPoolCreate, (cudaMemPool_t *pool, const struct cudaMemPoolProps *properties),
            cuMemPoolCreate(pool, (const CUmemPoolProps *)properties))
DEFINE_CALL(cudaMemPoolDestroy, (cudaMemPool_t pool), cuMemPoolDestroy(pool))
DEFINE_CALL(cudaMemPoolTrimTo, (cudaMemPool_t pool, size_t kept), cuMemPoolTrimTo(pool, kept))
DEFINE_CALL(cudaMemPoolSetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value),
            cuMemPoolSetAttribute(pool, (CUmemPool_attribute)attribute, value))
DEFINE_CALL(cudaMemPoolGetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value),
            cuMemPoolGetAttribute(pool, (CUmemPool_attribute)attribute, value))
// clang-format on
