/* Modules and their functions. Handles are looked up before use, so a stale one is an error and not a crash. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "frontend/cuda/driver.h"

#define ELF_MAGIC "\177ELF"
#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define FATBIN_WRAPPER_MAGIC "\xb1\x43\x62\x46"

static bool is_binary(const char *image)
{
    return strncmp(image, ELF_MAGIC, 4) == 0 || strncmp(image, FATBIN_MAGIC, 4) == 0 ||
           strncmp(image, FATBIN_WRAPPER_MAGIC, 4) == 0;
}

static CUresult load_module(struct driver *driver, CUmodule *handle, const char *image)
{
    if (!handle || !image)
        return CUDA_ERROR_INVALID_VALUE;
    if (is_binary(image)) {
        diag_fail(&driver->diag, DIAG_BAD_INPUT, "the module is a cubin or a fat binary; load PTX text (nvcc -ptx)");
        return driver_fail(driver, CUDA_ERROR_NO_BINARY_FOR_GPU);
    }
    char name[48];
    snprintf(name, sizeof name, "module-%" PRIu64 ".ptx", ++driver->modules_loaded);
    struct loaded_module *loaded = device_load(driver->runner.device, name, image, strlen(image), &driver->diag);
    if (!loaded)
        return driver_fail(driver, CUDA_ERROR_INVALID_PTX);
    struct driver_module *module = calloc(1, sizeof *module + module_kernel_count(loaded) * sizeof(CUfunction));
    if (!module) {
        device_unload(driver->runner.device, loaded);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    module->loaded = loaded;
    module->next = driver->modules;
    *handle = driver->modules = module;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

/* A value is a pointer or a number, as its option says, and some are written back. */
struct jit_options {
    uint32_t count;
    const CUjit_option *options;
    void **values;
};

static void **find_value(const struct jit_options *jit, CUjit_option option)
{
    for (uint32_t i = 0; i < jit->count; i++)
        if (jit->options[i] == option)
            return &jit->values[i];
    return NULL;
}

static void write_log(const struct jit_options *jit, CUjit_option buffer_option, CUjit_option size_option,
                      const char *text)
{
    void **buffer = find_value(jit, buffer_option), **size = find_value(jit, size_option);
    if (!buffer || !*buffer || !size || !(uint32_t)(uintptr_t)*size)
        return;
    snprintf(*buffer, (uint32_t)(uintptr_t)*size, "%s", text);
    uintptr_t length = strlen(*buffer);
    memcpy(size, &length, sizeof length);
}

static CUresult load_with_options(struct driver *driver, CUmodule *module, const void *image,
                                  const struct jit_options *jit)
{
    if (jit->count && (!jit->options || !jit->values))
        return CUDA_ERROR_INVALID_VALUE;
    driver->diag.message[0] = '\0';
    clock_t started = clock();
    CUresult result = load_module(driver, module, image);
    float milliseconds = (float)(clock() - started) * 1000 / CLOCKS_PER_SEC;
    void **wall_time = find_value(jit, CU_JIT_WALL_TIME);
    if (wall_time)
        memcpy(wall_time, &milliseconds, sizeof milliseconds);
    write_log(jit, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    write_log(jit, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, result ? driver->diag.message : "");
    return result;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, uint32_t option_count, const CUjit_option *options,
                            void **values)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    const struct jit_options jit = {option_count, options, values};
    return driver_leave(driver, result ? result : load_with_options(driver, module, image, &jit));
}

/* The link that points to the module, or NULL. */
static struct driver_module **find_module(struct driver *driver, CUmodule module)
{
    for (struct driver_module **link = &driver->modules; *link; link = &(*link)->next)
        if (*link == module)
            return link;
    return NULL;
}

static CUresult unload_module(struct driver *driver, CUmodule module)
{
    struct driver_module **link = find_module(driver, module);
    if (!link)
        return CUDA_ERROR_INVALID_HANDLE;
    *link = module->next;
    device_unload(driver->runner.device, module->loaded);
    free(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    return driver_leave(driver, result ? result : unload_module(driver, module));
}

bool driver_has_function(const struct driver *driver, CUfunction function)
{
    for (const struct driver_module *module = driver->modules; module; module = module->next)
        for (size_t i = 0; i < module->function_count; i++)
            if (module->functions[i] == function)
                return true;
    return false;
}

static CUresult get_function(struct driver *driver, CUfunction *function, CUmodule module, const char *name)
{
    if (!function || !name)
        return CUDA_ERROR_INVALID_VALUE;
    if (!find_module(driver, module))
        return CUDA_ERROR_INVALID_HANDLE;
    for (size_t i = 0; i < module->function_count; i++) {
        if (strcmp(kernel_info(module->functions[i])->symbol, name) == 0) {
            *function = module->functions[i];
            return CUDA_SUCCESS;
        }
    }
    struct kernel *kernel = module_kernel(module->loaded, name, true, &driver->diag);
    if (!kernel)
        return driver_fail(driver, CUDA_ERROR_INVALID_PTX);
    *function = module->functions[module->function_count++] = kernel;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    return driver_leave(driver, result ? result : get_function(driver, function, module, name));
}
