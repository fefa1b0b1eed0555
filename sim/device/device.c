/* The device itself, and its memory as the host sees it. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/device/internal.h"

struct device *device_create(const struct config *config, struct diag *diag)
{
    struct device *device = calloc(1, sizeof *device);
    if (!device) {
        diag_no_memory(diag);
        return NULL;
    }
    device->config = *config;
    memory_init(&device->memory, config->dram_size);
    return device;
}

void device_destroy(struct device *device)
{
    if (!device)
        return;
    while (device->modules)
        device_unload(device, device->modules);
    memory_release(&device->memory);
    l2_empty(&device->l2);
    free(device->heap);
    free(device->tallies);
    free(device);
}

const struct config *device_config(const struct device *device)
{
    return &device->config;
}

struct device_options *device_options(struct device *device)
{
    return &device->options;
}

bool device_alloc(struct device *device, const char *name, uint64_t size, uint64_t *address, struct diag *diag)
{
    if (!size)
        return diag_fail(diag, DIAG_BAD_INPUT, "an allocation needs at least one byte");
    const struct allocation *allocation =
        memory_alloc(&device->memory, (struct allocation){.size = size, .name = (char *)name}, diag);
    if (allocation)
        *address = allocation->address;
    return allocation;
}

bool device_free(struct device *device, uint64_t address, struct diag *diag)
{
    const struct allocation *allocation = memory_find(&device->memory, address);
    if (!allocation || allocation->address != address || allocation->is_variable)
        return diag_fail(diag, DIAG_BAD_INPUT, "cannot free 0x%" PRIx64 ": it is not the start of an allocation",
                         address);
    memory_free(&device->memory, allocation);
    return true;
}

void *device_map(struct device *device, uint64_t address, uint64_t size, struct diag *diag)
{
    const struct allocation *allocation = memory_find(&device->memory, address);
    if (allocation && size <= allocation->size - (address - allocation->address))
        return allocation->host + (address - allocation->address);
    diag_fail(diag, DIAG_BAD_INPUT, "%" PRIu64 " bytes at 0x%" PRIx64 " are not within one allocation; the address is ",
              size, address);
    memory_describe(&device->memory, address, diag);
    return NULL;
}
