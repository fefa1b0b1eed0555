/* Pools for allocation in stream order. Memory is given at once and goes straight back, so a pool only keeps count. */
#include <string.h>

#include "frontend/cuda/driver/memory.h"

struct CUmemPoolHandle_st {
    struct object object;
    uint64_t attributes[CU_MEMPOOL_ATTR_USED_MEM_HIGH + 1];
};

static CUmemoryPool create_pool(struct driver *driver, CUcontext owner)
{
    CUmemoryPool pool = object_create(driver, sizeof *pool, (struct object){.kind = OBJECT_POOL, .owner = owner});
    for (uint32_t i = CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES; pool && i < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
         i++)
        pool->attributes[i] = true;
    return pool;
}

static CUmemoryPool default_pool(struct driver *driver)
{
    CUcontext context = driver->context;
    return context->pool ? context->pool : (context->pool = create_pool(driver, context));
}

static void count_bytes(CUmemoryPool pool, uint64_t change)
{
    for (uint32_t now = CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT; now < COUNT_OF(pool->attributes); now += 2) {
        pool->attributes[now] += change;
        pool->attributes[now + 1] = max_u64(pool->attributes[now + 1], pool->attributes[now]);
    }
}

CUresult pool_allocate(struct driver *driver, CUmemoryPool pool, uint64_t size, struct buffer **buffer)
{
    REQUIRE(pool || (pool = default_pool(driver)), CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(IS_LIVE(driver, POOL, pool), CUDA_ERROR_INVALID_VALUE);
    CUresult result = buffer_create(driver, BUFFER_DEVICE, size, NULL, buffer);
    /* Frees that are still on their way would have made room. */
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        contexts_settle(driver);
        result = buffer_create(driver, BUFFER_DEVICE, size, NULL, buffer);
    }
    TRY(result);
    (*buffer)->pool = pool;
    count_bytes(pool, size);
    return CUDA_SUCCESS;
}

void pool_take_back(struct driver *driver, const struct buffer *buffer)
{
    if (IS_LIVE(driver, POOL, buffer->pool) && buffer->pool->object.id < buffer->object.id)
        count_bytes(buffer->pool, -buffer->size);
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device)
{
    ENTER(NEED_HEALTH);
    REQUIRE(device == 0, CUDA_ERROR_INVALID_DEVICE);
    REQUIRE(default_pool(driver), CUDA_ERROR_OUT_OF_MEMORY);
    return GIVE(pool, default_pool(driver));
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device)
{
    return cuDeviceGetDefaultMemPool(pool, device);
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties)
{
    ENTER(NEED_INIT);
    REQUIRE(pool && properties, CUDA_ERROR_INVALID_VALUE);
    if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED || properties->handleTypes ||
        properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE || properties->maxSize)
        return REFUSE(driver, DIAG_UNSUPPORTED,
                      "cuMemPoolCreate: a pool must be of device memory, unshared and unlimited");
    REQUIRE(properties->location.id == 0, CUDA_ERROR_INVALID_DEVICE);
    return (*pool = create_pool(driver, NULL)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool)
{
    ENTER(NEED_INIT);
    REQUIRE(IS_LIVE(driver, POOL, pool) && !pool->object.owner, CUDA_ERROR_INVALID_VALUE);
    object_destroy(driver, pool);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept)
{
    (void)kept;
    ENTER(NEED_INIT);
    return IS_LIVE(driver, POOL, pool) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* 0 if there is no such attribute. */
static size_t attribute_bytes(CUmemPool_attribute attribute)
{
    return !attribute || (uint32_t)attribute > CU_MEMPOOL_ATTR_USED_MEM_HIGH ? 0
           : attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD                   ? sizeof(int32_t)
                                                                             : sizeof(uint64_t);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    ENTER(NEED_INIT);
    REQUIRE(IS_LIVE(driver, POOL, pool) && value && attribute_bytes(attribute) &&
                attribute != CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT && attribute != CU_MEMPOOL_ATTR_USED_MEM_CURRENT,
            CUDA_ERROR_INVALID_VALUE);
    memcpy(&pool->attributes[attribute], value, attribute_bytes(attribute));
    count_bytes(pool, 0);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    ENTER(NEED_INIT);
    REQUIRE(IS_LIVE(driver, POOL, pool) && value && attribute_bytes(attribute), CUDA_ERROR_INVALID_VALUE);
    memcpy(value, &pool->attributes[attribute], attribute_bytes(attribute));
    return CUDA_SUCCESS;
}
