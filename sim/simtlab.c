#include "sim/simtlab.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/device/device.h"
#include "sim/report/report.h"

struct simtlab_module {
    simtlab_module *next;
    struct loaded_module *loaded;
};

struct simtlab_gpu {
    struct config config;
    bool has_config;
    struct device_options options;
    struct device *device; /* made at first use, which fixes the config */
    simtlab_module *modules;
    struct launch_result last_launch;
    bool has_launched;
    struct diag diag;
};

simtlab_gpu *simtlab_create(void)
{
    return calloc(1, sizeof(simtlab_gpu));
}

void simtlab_destroy(simtlab_gpu *gpu)
{
    if (!gpu)
        return;
    while (gpu->modules) {
        simtlab_module *module = gpu->modules;
        gpu->modules = module->next;
        device_unload(gpu->device, module->loaded);
        free(module);
    }
    if (gpu->device)
        device_destroy(gpu->device);
    free(gpu);
}

const char *simtlab_error(const simtlab_gpu *gpu)
{
    return gpu->diag.message;
}

static simtlab_status status_of(const simtlab_gpu *gpu, bool succeeded)
{
    if (succeeded)
        return SIMTLAB_OK;
    return gpu->diag.kind == DIAG_NO_MEMORY ? SIMTLAB_NO_MEMORY : SIMTLAB_BAD_INPUT;
}

static bool require(simtlab_gpu *gpu, const void *pointer, const char *name)
{
    if (!pointer)
        diag_fail(&gpu->diag, DIAG_BAD_INPUT, "the argument '%s' is NULL", name);
    return pointer != NULL;
}

static bool config_can_change(simtlab_gpu *gpu)
{
    return !gpu->device ||
           diag_fail(&gpu->diag, DIAG_BAD_INPUT, "the config cannot change once something is loaded or allocated");
}

static bool ensure_config(simtlab_gpu *gpu)
{
    gpu->has_config = gpu->has_config || config_load(&gpu->config, NULL, &gpu->diag);
    return gpu->has_config;
}

static bool ensure_device(simtlab_gpu *gpu)
{
    if (!gpu->device && ensure_config(gpu) && config_validate(&gpu->config, &gpu->diag))
        gpu->device = device_create(&gpu->config, &gpu->diag);
    return gpu->device != NULL;
}

simtlab_status simtlab_configure(simtlab_gpu *gpu, const char *name_or_file)
{
    struct config config;
    if (!config_can_change(gpu) || !config_load(&config, name_or_file, &gpu->diag))
        return status_of(gpu, false);
    gpu->config = config;
    gpu->has_config = true;
    return SIMTLAB_OK;
}

simtlab_status simtlab_set(simtlab_gpu *gpu, const char *key, const char *value)
{
    return status_of(gpu, require(gpu, key, "key") && require(gpu, value, "value") && config_can_change(gpu) &&
                              ensure_config(gpu) && config_set(&gpu->config, key, value, &gpu->diag));
}

simtlab_status simtlab_set_option(simtlab_gpu *gpu, simtlab_option option, uint64_t value)
{
    switch (option) {
    case SIMTLAB_FUNCTIONAL: gpu->options.functional = value != 0; return SIMTLAB_OK;
    case SIMTLAB_COLD_CACHES: gpu->options.cold_caches = value != 0; return SIMTLAB_OK;
    case SIMTLAB_NO_CONTRACTION: gpu->options.no_contraction = value != 0; return SIMTLAB_OK;
    case SIMTLAB_MAX_INSTRUCTIONS: gpu->options.max_instructions = value; return SIMTLAB_OK;
    case SIMTLAB_ENGINE:
        if (value >= EXECUTOR_COUNT)
            return status_of(gpu, diag_fail(&gpu->diag, DIAG_BAD_INPUT, "there is no engine %" PRIu64, value));
        gpu->options.engine = (enum executor)value;
        return SIMTLAB_OK;
    case SIMTLAB_THREADS:
        if (value > UINT16_MAX)
            return status_of(gpu, diag_fail(&gpu->diag, DIAG_BAD_INPUT, "%" PRIu64 " threads are too many", value));
        gpu->options.threads = (uint32_t)value;
        return SIMTLAB_OK;
    }
    return status_of(gpu, diag_fail(&gpu->diag, DIAG_BAD_INPUT, "there is no option %d", (int)option));
}

simtlab_status simtlab_load(simtlab_gpu *gpu, const char *name, const char *ptx, size_t size, simtlab_module **module)
{
    if (!require(gpu, name, "name") || !require(gpu, ptx, "ptx") || !require(gpu, module, "module") ||
        !ensure_device(gpu))
        return status_of(gpu, false);
    struct loaded_module *loaded = device_load(gpu->device, name, ptx, size, &gpu->diag);
    if (!loaded)
        return status_of(gpu, false);
    simtlab_module *added = malloc(sizeof *added);
    if (!added) {
        device_unload(gpu->device, loaded);
        return status_of(gpu, diag_no_memory(&gpu->diag));
    }
    *added = (simtlab_module){.next = gpu->modules, .loaded = loaded};
    *module = gpu->modules = added;
    return SIMTLAB_OK;
}

simtlab_status simtlab_alloc(simtlab_gpu *gpu, const char *name, size_t size, simtlab_address *address)
{
    return status_of(gpu, require(gpu, address, "address") && ensure_device(gpu) &&
                              device_alloc(gpu->device, name, size, address, &gpu->diag));
}

simtlab_status simtlab_free(simtlab_gpu *gpu, simtlab_address address)
{
    return status_of(gpu, ensure_device(gpu) && device_free(gpu->device, address, &gpu->diag));
}

static void *map(simtlab_gpu *gpu, simtlab_address address, size_t size)
{
    return ensure_device(gpu) ? device_map(gpu->device, address, size, &gpu->diag) : NULL;
}

simtlab_status simtlab_write(simtlab_gpu *gpu, simtlab_address to, const void *from, size_t size)
{
    if (!size)
        return SIMTLAB_OK;
    void *mapped = require(gpu, from, "from") ? map(gpu, to, size) : NULL;
    if (mapped)
        memcpy(mapped, from, size);
    return status_of(gpu, mapped != NULL);
}

simtlab_status simtlab_read(simtlab_gpu *gpu, void *to, simtlab_address from, size_t size)
{
    if (!size)
        return SIMTLAB_OK;
    const void *mapped = require(gpu, to, "to") ? map(gpu, from, size) : NULL;
    if (mapped)
        memcpy(to, mapped, size);
    return status_of(gpu, mapped != NULL);
}

static struct kernel *find_kernel(simtlab_gpu *gpu, const simtlab_module *module, const char *name)
{
    for (const simtlab_module *own = gpu->modules; own; own = own->next)
        if (own == module)
            return module_kernel(own->loaded, name, false, &gpu->diag);
    diag_fail(&gpu->diag, DIAG_BAD_INPUT, "the module was not loaded on this GPU");
    return NULL;
}

static bool pack_args(simtlab_gpu *gpu, const struct kernel_info *info, const void *const *args, size_t arg_count,
                      uint8_t *params)
{
    if (arg_count != info->param_count)
        return diag_fail(&gpu->diag, DIAG_BAD_INPUT, "%s takes %u arguments, not %zu", info->name, info->param_count,
                         arg_count);
    for (size_t i = 0; i < arg_count; i++) {
        if (!args || !args[i])
            return diag_fail(&gpu->diag, DIAG_BAD_INPUT, "args[%zu] is NULL; it must point to the value", i);
        memcpy(params + info->params[i].offset, args[i], info->params[i].size);
    }
    return true;
}

static simtlab_status run(simtlab_gpu *gpu, const struct launch *launch)
{
    *device_options(gpu->device) = gpu->options;
    bool finished = device_launch(gpu->device, launch, &gpu->last_launch, &gpu->diag);
    bool faulted = !finished && diag_stopped_kernel(gpu->diag.kind);
    gpu->has_launched = finished || faulted;
    return faulted ? SIMTLAB_FAULT : status_of(gpu, finished);
}

simtlab_status simtlab_launch(simtlab_gpu *gpu, simtlab_module *module, const char *kernel, simtlab_dim3 grid,
                              simtlab_dim3 block, uint32_t dynamic_shared_bytes, const void *const *args,
                              size_t arg_count)
{
    gpu->has_launched = false;
    struct kernel *found = find_kernel(gpu, module, kernel);
    if (!found)
        return status_of(gpu, false);
    const struct kernel_info *info = kernel_info(found);
    uint8_t *params = calloc(1, (size_t)info->param_bytes + 1);
    if (!params)
        return status_of(gpu, diag_no_memory(&gpu->diag));
    const struct launch launch = {.kernel = found,
                                  .grid = {grid.x, grid.y, grid.z},
                                  .block = {block.x, block.y, block.z},
                                  .dynamic_shared_bytes = dynamic_shared_bytes,
                                  .params = params};
    simtlab_status status = pack_args(gpu, info, args, arg_count, params) ? run(gpu, &launch) : SIMTLAB_BAD_INPUT;
    free(params);
    return status;
}

static bool require_launch(simtlab_gpu *gpu)
{
    return gpu->has_launched ||
           diag_fail(&gpu->diag, DIAG_BAD_INPUT, "there is no result: nothing was launched, or the launch was refused");
}

simtlab_status simtlab_counter(simtlab_gpu *gpu, const char *name, uint64_t *value)
{
    if (!require(gpu, name, "name") || !require(gpu, value, "value") || !require_launch(gpu))
        return SIMTLAB_BAD_INPUT;
    for (enum counter counter = 0; counter < CTR_COUNT; counter++) {
        if (strcmp(counter_info[counter].name, name) != 0)
            continue;
        if (!result_has(&gpu->last_launch, counter)) {
            diag_fail(&gpu->diag, DIAG_NOT_FOUND, "'%s' is counted only in timing mode", name);
            return SIMTLAB_NOT_MODELLED;
        }
        *value = gpu->last_launch.total.counters[counter];
        return SIMTLAB_OK;
    }
    return status_of(gpu, diag_fail(&gpu->diag, DIAG_NOT_FOUND, "there is no counter '%s'", name));
}

simtlab_status simtlab_report(simtlab_gpu *gpu, FILE *stream)
{
    if (!require(gpu, stream, "stream") || !require_launch(gpu))
        return SIMTLAB_BAD_INPUT;
    report_print(stream, &gpu->config, &gpu->last_launch);
    return SIMTLAB_OK;
}
