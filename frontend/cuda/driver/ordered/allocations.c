/* Memory in stream order. */
#include "frontend/cuda/driver/memory.h"
#include "frontend/cuda/driver/ordered/ordered.h"

static CUresult allocate(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream)
{
    ENTER_STREAM(stream);
    struct buffer *buffer;
    TRY(GIVE(address, 0));
    if (!size)
        return CUDA_SUCCESS;
    TRY(pool_allocate(driver, pool, size, &buffer));
    buffer->is_freed = true;
    *address = buffer->object.handle;
    CUresult result =
        stream_enqueue(driver, stream, &(struct operation){.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC, .address = *address});
    if (result)
        object_destroy(driver, buffer);
    return result;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream)
{
    return allocate(address, size, NULL, stream);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream)
{
    return pool ? allocate(address, size, pool, stream) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    ENTER_STREAM(stream);
    if (!address)
        return CUDA_SUCCESS;
    REQUIRE(buffer_at(driver, address), CUDA_ERROR_INVALID_VALUE);
    return stream_enqueue(driver, stream, &(struct operation){.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .address = address});
}

/* Managed memory is always within reach of both sides, so neither of these has anything to move. */
CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUmemLocation location, uint32_t flags, CUstream stream)
{
    ENTER_STREAM(stream);
    REQUIRE(size && !flags && is_managed(driver, address, size), CUDA_ERROR_INVALID_VALUE);
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE && location.id != 0 ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size, uint32_t flags)
{
    ENTER_STREAM(stream);
    return is_managed(driver, address, size) && is_power_of_two(flags) && flags <= CU_MEM_ATTACH_SINGLE
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}
