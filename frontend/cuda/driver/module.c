/* Modules and libraries, and the functions and variables in them. */
#include "frontend/cuda/driver/module.h"

#include <inttypes.h>
#include <stdlib.h>

#include "frontend/cuda/driver/cubin.h"
#include "frontend/cuda/driver/work.h"
#include "sim/file.h"

CUresult read_image(struct driver *driver, struct ptx_text *ptx, const void *image, size_t size)
{
    REQUIRE(image, CUDA_ERROR_INVALID_VALUE);
    uint32_t level = driver_config(driver)->compute_capability;
    bool is_read = image_append_ptx(ptx, image, size, level, &driver->diag);
#ifdef HAVE_LIBELF
    is_read = is_read && cubin_append_registers(ptx, image, size, level, &driver->diag);
#endif
    if (is_read)
        return CUDA_SUCCESS;
    CUresult result = report_failure(&driver->diag, CUDA_ERROR_INVALID_IMAGE);
    return result == CUDA_ERROR_NOT_FOUND ? CUDA_ERROR_NO_BINARY_FOR_GPU : result;
}

CUresult read_image_file(struct driver *driver, struct ptx_text *ptx, const char *path)
{
    enum { MAX_FILE_BYTES = 1 << 30 };
    size_t size;
    REQUIRE(path, CUDA_ERROR_INVALID_VALUE);
    char *image = file_read(path, MAX_FILE_BYTES, &size, &driver->diag);
    REQUIRE(image, (report_failure(&driver->diag, CUDA_SUCCESS), CUDA_ERROR_FILE_NOT_FOUND));
    CUresult result = read_image(driver, ptx, image, size);
    free(image);
    return result;
}

static bool is_function_of(const struct object *object, const void *module)
{
    return object->kind == OBJECT_FUNCTION && ((const struct function_record *)object)->module == module;
}

static void release_module(struct driver *driver, void *object)
{
    CUmodule module = object;
    if (!module->loaded)
        return;
    contexts_settle(driver);
    object_destroy_if(driver, is_function_of, module);
    queue_hold_device(driver->queue);
    device_unload(driver->runner.device, module->loaded);
    queue_release_device(driver->queue);
}

static CUresult install(struct driver *driver, CUmodule *handle, CUcontext owner, const char *name,
                        const struct ptx_text *ptx)
{
    REQUIRE(handle, CUDA_ERROR_INVALID_VALUE);
    CUmodule module = object_create(driver, sizeof *module,
                                    (struct object){.kind = OBJECT_MODULE, .owner = owner, .release = release_module});
    REQUIRE(module, CUDA_ERROR_OUT_OF_MEMORY);
    queue_hold_device(driver->queue);
    module->loaded = device_load(driver->runner.device, name, ptx->text, ptx->size, &driver->diag);
    queue_release_device(driver->queue);
    if (module->loaded)
        return GIVE(handle, module);
    object_destroy(driver, module);
    return report_failure(&driver->diag, CUDA_ERROR_INVALID_PTX);
}

static CUresult load_data(struct driver *driver, CUmodule *module, CUcontext owner, const void *image,
                          struct jit_options jit)
{
    REQUIRE(!jit.count || (jit.options && jit.values), CUDA_ERROR_INVALID_VALUE);
    struct ptx_text ptx = {0};
    char name[48];
    snprintf(name, sizeof name, "module-%" PRIu64 ".ptx", ++driver->modules_loaded);
    driver->diag.message[0] = '\0';
    CUresult result = read_image(driver, &ptx, image, IMAGE_SIZE_UNKNOWN);
    if (!result)
        result = install(driver, module, owner, name, &ptx);
    free(ptx.text);
    return jit_log(&jit, result, &driver->diag);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, uint32_t option_count, CUjit_option *options,
                            void **values)
{
    ENTER(NEED_HEALTH);
    return load_data(driver, module, driver->context, image, (struct jit_options){option_count, options, values});
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return cuModuleLoadData(module, image);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    ENTER(NEED_HEALTH);
    struct ptx_text ptx = {0};
    CUresult result = read_image_file(driver, &ptx, path);
    if (!result)
        result = install(driver, module, driver->context, path, &ptx);
    free(ptx.text);
    return result;
}

#define ENTER_MODULE(module) \
    ENTER(NEED_INIT);        \
    REQUIRE(IS_LIVE(driver, MODULE, module), CUDA_ERROR_INVALID_HANDLE)

CUresult cuModuleUnload(CUmodule module)
{
    ENTER_MODULE(module);
    object_destroy(driver, module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    ENTER_MODULE(module);
    REQUIRE(function && name, CUDA_ERROR_INVALID_VALUE);
    /* The debugger keeps what it reads with the module's kernels. */
    if (driver->runner.debugger)
        queue_hold_device(driver->queue);
    struct kernel *kernel = module_kernel(module->loaded, name, true, &driver->diag);
    if (driver->runner.debugger)
        queue_release_device(driver->queue);
    REQUIRE(kernel, report_failure(&driver->diag, CUDA_ERROR_INVALID_PTX));
    *function = (CUfunction)kernel;
    if (function_find(driver, *function))
        return CUDA_SUCCESS;
    struct function_record *record =
        object_create(driver, sizeof *record, (struct object){.handle = (uintptr_t)kernel, .kind = OBJECT_FUNCTION});
    REQUIRE(record, CUDA_ERROR_OUT_OF_MEMORY);
    uint64_t limit = default_shared_limit(driver_config(driver));
    *record = (struct function_record){record->object, module, kernel,
                                       limit - min_u64(kernel_info(kernel)->static_shared_bytes, limit), -1};
    return CUDA_SUCCESS;
}

/* Programs look for variables that need not exist, so a failure is not printed. */
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    ENTER_MODULE(module);
    uint64_t start, bytes;
    REQUIRE(name && (address || size), CUDA_ERROR_INVALID_VALUE);
    REQUIRE(module_variable(module->loaded, name, &start, &bytes, &driver->diag), CUDA_ERROR_NOT_FOUND);
    if (address)
        *address = start;
    if (size)
        *size = bytes;
    return CUDA_SUCCESS;
}

/* A library's options only let a driver save a copy. */
CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options, void **values,
                           uint32_t option_count, CUlibraryOption *library_options, void **library_values,
                           uint32_t library_option_count)
{
    (void)library_options, (void)library_values, (void)library_option_count;
    ENTER(NEED_INIT);
    return load_data(driver, (CUmodule *)library, NULL, image, (struct jit_options){option_count, options, values});
}

CUresult cuLibraryUnload(CUlibrary library)
{
    return cuModuleUnload((CUmodule)library);
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    return cuModuleGetFunction((CUfunction *)kernel, (CUmodule)library, name);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    return cuModuleGetGlobal(address, size, (CUmodule)library, name);
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    ENTER_MODULE(library);
    return GIVE(module, (CUmodule)library);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
    ENTER(NEED_INIT);
    REQUIRE(IS_LIVE(driver, FUNCTION, kernel), CUDA_ERROR_INVALID_HANDLE);
    return GIVE(function, (CUfunction)kernel);
}
