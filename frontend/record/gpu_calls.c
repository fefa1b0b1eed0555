/* Calling a CUDA driver, which `simtlab calibrate` does too. */
#include <dlfcn.h>

#include "frontend/record/gpu.h"

static CUresult missing_function(void)
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

void *gpu_function(const struct gpu *gpu, const char *symbol)
{
    void *function = gpu->library ? dlsym(gpu->library, symbol) : NULL;
    return function ? function : (void *)missing_function;
}

bool gpu_check(const struct gpu *gpu, CUresult result, const char *action, struct diag *diag)
{
    const char *name = NULL;
    if (!result)
        return true;
    GPU_CALL(gpu, cuGetErrorName, )(result, &name);
    return diag_fail(diag, DIAG_BAD_INPUT, "the GPU could not %s: %s", action, name ? name : "an unknown error");
}
