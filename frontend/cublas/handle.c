#include "frontend/cublas/handle.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 32 };

extern const char cublas_kernels[]; /* kernels.cu, as PTX */

CUresult use_context(CUcontext *context)
{
    CUresult result = cuInit(0);
    if (!result)
        result = cuCtxGetCurrent(context);
    if (result || *context)
        return result;
    CUdevice device = 0;
    result = cuDeviceGet(&device, 0);
    if (!result)
        result = cuDevicePrimaryCtxRetain(context, device);
    return result ? result : cuCtxSetCurrent(*context);
}

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    struct cublasContext made = {.owners_seen = 1}; /* the default stream has the first workspace */
    if (!handle)
        return CUBLAS_STATUS_INVALID_VALUE;
    if (use_context(&made.context) || cuModuleLoadData(&made.module, cublas_kernels))
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = malloc(sizeof made);
    if (*handle && cuMemAlloc(&made.workspaces, MAX_WORKSPACES * sizeof(struct workspace)) == CUDA_SUCCESS) {
        **handle = made;
        return CUBLAS_STATUS_SUCCESS;
    }
    cuModuleUnload(made.module);
    free(*handle);
    *handle = NULL;
    return CUBLAS_STATUS_ALLOC_FAILED;
}

/* The context may be gone already, after cudaDeviceReset or at exit, and everything in it too. */
cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (cuCtxPushCurrent(handle->context) == CUDA_SUCCESS) {
        cuCtxSynchronize();
        if (cuModuleUnload(handle->module) == CUDA_SUCCESS)
            cuMemFree(handle->workspaces);
        cuCtxPopCurrent(&handle->context);
    }
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

#define SETTING(Name, Type, member, is_valid)                          \
    cublasStatus_t cublasSet##Name(cublasHandle_t handle, Type value)  \
    {                                                                  \
        if (!handle)                                                   \
            return CUBLAS_STATUS_NOT_INITIALIZED;                      \
        if (!(is_valid))                                               \
            return CUBLAS_STATUS_INVALID_VALUE;                        \
        handle->member = value;                                        \
        return CUBLAS_STATUS_SUCCESS;                                  \
    }                                                                  \
    cublasStatus_t cublasGet##Name(cublasHandle_t handle, Type *value) \
    {                                                                  \
        if (!handle)                                                   \
            return CUBLAS_STATUS_NOT_INITIALIZED;                      \
        if (!value)                                                    \
            return CUBLAS_STATUS_INVALID_VALUE;                        \
        *value = handle->member;                                       \
        return CUBLAS_STATUS_SUCCESS;                                  \
    }

/* The last two only permit short cuts, which our kernels never take. */
SETTING(Stream, cudaStream_t, stream, true)
SETTING(PointerMode, cublasPointerMode_t, pointer_mode, value <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, value <= CUBLAS_ATOMICS_ALLOWED)
SETTING(MathMode, cublasMath_t, math_mode, value < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)

/* Memory that the library may use, and need not. */
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t size)
{
    enum { ALIGNMENT = 256 };
    (void)size;
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    return (uintptr_t)workspace % ALIGNMENT ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
}

CUdeviceptr handle_workspace(cublasHandle_t handle)
{
    uint32_t index = 0;
    while (index < MAX_WORKSPACES && handle->owners[index] != handle->stream)
        index++;
    if (index == MAX_WORKSPACES) {
        index = handle->owners_seen++ % MAX_WORKSPACES;
        handle->owners[index] = handle->stream;
    }
    return handle->workspaces + index * sizeof(struct workspace);
}

cublasStatus_t call_check(struct call call, const bool *faults, size_t count)
{
    if (!call.handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    for (size_t number = 0; number < count; number++) {
        if (!faults[number])
            continue;
        char name[NAME_SIZE] = {0};
        for (size_t i = 0; call.name[i] && i + 1 < sizeof name; i++)
            name[i] = (char)toupper(call.name[i]);
        fprintf(stderr, " ** On entry to %-6s parameter number %zu had an illegal value\n", name, number);
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    return CUBLAS_STATUS_SUCCESS;
}

struct scalar call_scalar(struct call call, const void *pointer)
{
    struct scalar scalar = {0};
    if (call.handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
        scalar.pointer = pointer;
    else if (pointer)
        memcpy(&scalar.bits, pointer, call.size);
    return scalar;
}

struct vector call_vector(struct call call, const void *lowest, int n, int step)
{
    char *start = (char *)lowest;
    return (struct vector){step < 0 && n > 0 ? start - (int64_t)step * (n - 1) * (int64_t)call.size : start, step};
}

cublasStatus_t call_launch(struct call call, uint64_t blocks, uint32_t layers, void *arguments)
{
    cublasHandle_t handle = call.handle;
    if (blocks > INT32_MAX)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    char kernel[NAME_SIZE];
    snprintf(kernel, sizeof kernel, "cublas_%s", call.name);
    CUcontext current = NULL;
    CUfunction function = NULL;
    bool failed = use_context(&current) || cuModuleGetFunction(&function, handle->module, kernel) ||
                  cuLaunchKernel(function, blocks, layers, 1, BLOCK_THREADS, 1, 1, 0, handle->stream, &arguments, NULL);
    return failed ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}
