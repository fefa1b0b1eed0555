/* The device's memory as the host sees it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/device/internal.h"

static bool allocate(struct device *device, struct allocation request, uint64_t *address, struct diag *diag)
{
    if (!request.size)
        return diag_fail(diag, DIAG_BAD_INPUT, "an allocation needs at least one byte");
    pthread_mutex_lock(&device->lock);
    const struct allocation *allocation = memory_alloc(&device->memory, request, diag);
    pthread_mutex_unlock(&device->lock);
    if (allocation)
        *address = allocation->address;
    return allocation;
}

bool device_alloc(struct device *device, const char *name, uint64_t size, uint64_t *address, struct diag *diag)
{
    return allocate(device, (struct allocation){.size = size, .name = (char *)name}, address, diag);
}

bool device_share(struct device *device, const char *name, void *host, uint64_t size, uint64_t *address,
                  struct diag *diag)
{
    struct allocation request = {.size = size, .host = host, .name = (char *)name, .is_host_visible = true};
    return allocate(device, request, address, diag);
}

bool device_free(struct device *device, uint64_t address, struct diag *diag)
{
    pthread_mutex_lock(&device->lock);
    const struct allocation *allocation = memory_find(&device->memory, address);
    bool can_free = allocation && allocation->address == address && !allocation->is_variable;
    if (can_free)
        memory_free(&device->memory, allocation);
    pthread_mutex_unlock(&device->lock);
    return can_free ||
           diag_fail(diag, DIAG_BAD_INPUT, "cannot free 0x%" PRIx64 ": it is not the start of an allocation", address);
}

uint64_t device_free_bytes(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    uint64_t bytes = device->memory.limit - device->memory.used;
    pthread_mutex_unlock(&device->lock);
    return bytes;
}

bool device_has_heap(const struct device *device)
{
    return device->heap;
}

void device_drop_heap(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    if (device->heap)
        memory_free(&device->memory, memory_find(&device->memory, device->heap->address));
    pthread_mutex_unlock(&device->lock);
    free(device->heap);
    device->heap = NULL;
    device->options.heap_bytes = 0;
}

struct allocation device_find(struct device *device, uint64_t address)
{
    pthread_mutex_lock(&device->lock);
    const struct allocation *allocation = memory_find(&device->memory, address);
    struct allocation copy = allocation ? *allocation : (struct allocation){0};
    pthread_mutex_unlock(&device->lock);
    return copy;
}

void device_listen(struct device *device, const struct memory_listener *listener)
{
    device->memory.listener = listener;
}

void *device_map(struct device *device, uint64_t address, uint64_t size, struct diag *diag)
{
    struct allocation allocation = device_find(device, address);
    if (allocation.size && size <= allocation.size - (address - allocation.address))
        return allocation.host + (address - allocation.address);
    diag_fail(diag, DIAG_BAD_INPUT, "%" PRIu64 " bytes at 0x%" PRIx64 " are not within one allocation; the address is ",
              size, address);
    pthread_mutex_lock(&device->lock);
    memory_describe(&device->memory, address, diag);
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

void device_note_written(struct device *device, uint64_t address, uint64_t size)
{
    TELL_LISTENER(&device->memory, written, address, size);
}

bool device_read(struct device *device, void *to, uint64_t from, uint64_t size, struct diag *diag)
{
    const void *source = device_map(device, from, size, diag);
    if (source)
        memmove(to, source, size);
    return source;
}

bool device_write(struct device *device, uint64_t to, const void *from, uint64_t size, struct diag *diag)
{
    void *target = device_map(device, to, size, diag);
    if (!target)
        return false;
    memmove(target, from, size);
    TELL_LISTENER(&device->memory, written, to, size);
    return true;
}

bool device_copy(struct device *device, uint64_t to, uint64_t from, uint64_t size, struct diag *diag)
{
    void *target = device_map(device, to, size, diag);
    if (!target || !device_read(device, target, from, size, diag))
        return false;
    TELL_LISTENER(&device->memory, copied, to, from, size);
    return true;
}

bool device_fill(struct device *device, uint64_t to, uint64_t size, const void *pattern, uint64_t pattern_size,
                 struct diag *diag)
{
    char *target = device_map(device, to, size, diag);
    if (!target)
        return false;
    memcpy(target, pattern, min_u64(pattern_size, size));
    for (uint64_t filled = pattern_size; filled < size; filled *= 2)
        memcpy(target + filled, target, min_u64(filled, size - filled));
    TELL_LISTENER(&device->memory, written, to, size);
    return true;
}
