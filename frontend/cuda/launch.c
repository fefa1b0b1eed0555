/* Kernel launches. */
#include <stdlib.h>
#include <string.h>

#include "frontend/cuda/driver.h"
#include "isa/bits.h"

static bool pack_args(const struct kernel_info *info, void **args, uint8_t *params)
{
    for (uint32_t i = 0; i < info->param_count; i++) {
        if (!args || !args[i])
            return false;
        memcpy(params + info->params[i].offset, args[i], info->params[i].size);
    }
    return true;
}

/* `extra` lists keys and values that give the parameters already packed. */
static bool copy_packed(const struct kernel_info *info, void **extra, uint8_t *params)
{
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; (uintptr_t)extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = extra[1];
        else
            return false;
    }
    if (!info->param_count)
        return true;
    const struct kernel_param *last = &info->params[info->param_count - 1];
    if (!buffer || !size || *size < last->offset + last->size)
        return false;
    memcpy(params, buffer, min_u64(*size, info->param_bytes));
    return true;
}

static CUresult run(struct driver *driver, const struct launch *launch)
{
    if (runner_launch(&driver->runner, launch, 1, &driver->diag))
        return CUDA_SUCCESS;
    CUresult error = driver_fail(driver, CUDA_ERROR_INVALID_VALUE);
    if (!diag_stopped_kernel(driver->diag.kind))
        return error;
    /* On hardware a launch returns before its kernel runs, so it is the later calls that fail. */
    driver->sticky_error = error;
    return CUDA_SUCCESS;
}

static CUresult launch_kernel(struct driver *driver, struct launch launch, CUstream stream, void **args, void **extra)
{
    if (!driver_has_function(driver, launch.kernel) || (uintptr_t)stream > CU_STREAM_PER_THREAD)
        return CUDA_ERROR_INVALID_HANDLE;
    if (args && extra)
        return CUDA_ERROR_INVALID_VALUE;
    const struct kernel_info *info = kernel_info(launch.kernel);
    uint8_t *params = calloc(1, (size_t)info->param_bytes + 1);
    if (!params)
        return CUDA_ERROR_OUT_OF_MEMORY;
    launch.params = params;
    bool packed = extra ? copy_packed(info, extra, params) : pack_args(info, args, params);
    CUresult result = packed ? run(driver, &launch) : CUDA_ERROR_INVALID_VALUE;
    free(params);
    return result;
}

CUresult cuLaunchKernel(CUfunction function, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z, uint32_t block_x,
                        uint32_t block_y, uint32_t block_z, uint32_t shared_bytes, CUstream stream, void **args,
                        void **extra)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    const struct launch launch = {.kernel = function,
                                  .grid = {grid_x, grid_y, grid_z},
                                  .block = {block_x, block_y, block_z},
                                  .dynamic_shared_bytes = shared_bytes};
    return driver_leave(driver, result ? result : launch_kernel(driver, launch, stream, args, extra));
}
