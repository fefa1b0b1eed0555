/* Allocating and freeing device, managed and pinned memory. */
#include "frontend/cuda/driver/memory.h"

#include <inttypes.h>

enum { PITCH_ALIGNMENT = 512, HOST_ALLOC_FLAGS = 7, HOST_REGISTER_FLAGS = 15 };

static void release_buffer(struct driver *driver, void *object)
{
    const struct buffer *buffer = object;
    pool_take_back(driver, buffer);
    if (buffer->is_left_to_task)
        return;
    queue_hold_device(driver->queue);
    device_free(driver->runner.device, buffer->object.handle, &driver->diag);
    queue_release_device(driver->queue);
}

/* Programs probe for the largest size that fits, so a want of memory is not printed. */
CUresult buffer_create(struct driver *driver, enum buffer_kind kind, uint64_t size, void *host, struct buffer **buffer)
{
    struct device *device = driver->runner.device;
    struct object model = {.kind = OBJECT_BUFFER, .owner = driver->context, .release = release_buffer};
    REQUIRE(size, CUDA_ERROR_INVALID_VALUE);
    queue_hold_device(driver->queue);
    bool allocated = kind == BUFFER_DEVICE ? device_alloc(device, NULL, size, &model.handle, &driver->diag)
                                           : device_share(device, NULL, host, size, &model.handle, &driver->diag);
    *buffer = allocated ? object_create(driver, sizeof **buffer, model) : NULL;
    if (allocated && !*buffer)
        device_free(device, model.handle, &driver->diag);
    queue_release_device(driver->queue);
    if (!*buffer && (allocated || driver->diag.kind == DIAG_NO_MEMORY))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (!*buffer) {
        report_failure(&driver->diag, CUDA_SUCCESS);
        return driver->diag.kind == DIAG_UNSUPPORTED ? CUDA_ERROR_NOT_SUPPORTED
                                                     : CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    }
    (*buffer)->kind = kind;
    (*buffer)->size = size;
    return CUDA_SUCCESS;
}

struct buffer *buffer_at(struct driver *driver, uint64_t address)
{
    return object_find(driver, OBJECT_BUFFER, address);
}

static CUresult allocate(enum buffer_kind kind, uint64_t size, void *host, uint32_t flags, CUdeviceptr *address)
{
    ENTER(NEED_HEALTH);
    struct buffer *buffer;
    REQUIRE(address, CUDA_ERROR_INVALID_VALUE);
    TRY(capture_forbid_unsafe(driver));
    TRY(buffer_create(driver, kind, size, host, &buffer));
    buffer->flags = flags;
    *address = buffer->object.handle;
    return CUDA_SUCCESS;
}

/* `kinds` has a bit for each kind that the call may free. */
static CUresult release(const char *call, uint64_t address, uint64_t kinds)
{
    ENTER(NEED_HEALTH);
    if (!address)
        return CUDA_SUCCESS;
    TRY(capture_forbid_unsafe(driver));
    TRY(context_synchronize(driver));
    struct buffer *buffer = buffer_at(driver, address);
    if (!buffer || buffer->is_freed || !(kinds & bit(buffer->kind))) {
        REQUIRE(kinds != bit(BUFFER_REGISTERED), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
        return REFUSE(driver, DIAG_BAD_INPUT, "cannot free 0x%" PRIx64 ": it is not the start of %s that is in use",
                      address, call);
    }
    buffer->is_freed = true;
    if (!buffer->allocating_nodes)
        object_destroy(driver, buffer);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    return allocate(BUFFER_DEVICE, size, NULL, 0, address);
}

CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, uint32_t element)
{
    size_t size;
    REQUIRE(pitch && (element == 4 || element == 8 || element == 16), CUDA_ERROR_INVALID_VALUE);
    *pitch = round_up(width, PITCH_ALIGNMENT);
    REQUIRE(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &size), CUDA_ERROR_OUT_OF_MEMORY);
    return cuMemAlloc(address, size);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, uint32_t flags)
{
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, CUDA_ERROR_INVALID_VALUE);
    return allocate(BUFFER_MANAGED, size, NULL, flags, address);
}

CUresult cuMemFree(CUdeviceptr address)
{
    return release("device or managed memory", address, bit(BUFFER_DEVICE) | bit(BUFFER_MANAGED));
}

CUresult cuMemHostAlloc(void **pointer, size_t size, uint32_t flags)
{
    CUdeviceptr address = 0;
    REQUIRE(pointer && flags <= HOST_ALLOC_FLAGS, CUDA_ERROR_INVALID_VALUE);
    if (size)
        TRY(allocate(BUFFER_PINNED, size, NULL, flags, &address));
    *pointer = host_pointer(address);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **pointer, size_t size)
{
    return cuMemHostAlloc(pointer, size, 0);
}

CUresult cuMemFreeHost(void *pointer)
{
    return release("pinned memory", (uintptr_t)pointer, bit(BUFFER_PINNED));
}

CUresult cuMemHostRegister(void *pointer, size_t size, uint32_t flags)
{
    REQUIRE(pointer && !is_device_address((uintptr_t)pointer) && flags <= HOST_REGISTER_FLAGS,
            CUDA_ERROR_INVALID_VALUE);
    return allocate(BUFFER_REGISTERED, size, pointer, flags, &(CUdeviceptr){0});
}

CUresult cuMemHostUnregister(void *pointer)
{
    REQUIRE(pointer, CUDA_ERROR_INVALID_VALUE);
    return release("registered memory", (uintptr_t)pointer, bit(BUFFER_REGISTERED));
}

CUresult cuMemGetInfo(size_t *available, size_t *total)
{
    ENTER(NEED_HEALTH);
    if (available)
        *available = device_free_bytes(driver->runner.device);
    if (total)
        *total = driver_config(driver)->dram_size;
    return CUDA_SUCCESS;
}
