/* Making and ending a device. */
#include <stdlib.h>

#include "sim/device/internal.h"

struct device *device_create(const struct config *config, struct diag *diag)
{
    struct device *device = calloc(1, sizeof *device);
    if (!device) {
        diag_no_memory(diag);
        return NULL;
    }
    if (!plugins_load(&device->plugins, config, diag)) {
        free(device);
        return NULL;
    }
    device->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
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
    plugins_unload(&device->plugins);
    free(device->heap);
    free(device->launch_buffers);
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
