/* runtime.h: what the parts of the CUDA runtime share. It stands on the driver API alone, so it works as well over
 * NVIDIA's libcuda.so.1. */
#ifndef FRONTEND_CUDA_RUNTIME_RUNTIME_H
#define FRONTEND_CUDA_RUNTIME_RUNTIME_H

#include <stdbool.h>

#include "frontend/cuda/include/cuda.h"
#include "frontend/cuda/include/cuda_runtime_api.h"
#include "frontend/cuda/status.h"

/* A code of either API. */
typedef int32_t status;

/* state.c */
/* Keeps a failure as the thread's last error. */
cudaError_t runtime_note(status result);
/* Starts the driver, and gives the thread the primary context unless it has one. */
status runtime_start(void);

/* Defines a call whose result is that of the expression, evaluated once the thread has a context. */
#define DEFINE_CALL(name, parameters, expression)                      \
    cudaError_t name parameters                                        \
    {                                                                  \
        status started = runtime_start();                              \
        return runtime_note(started ? started : (status)(expression)); \
    }

/* As DEFINE_CALL, for a symbol that no header declares. */
#define DEFINE_SYMBOL(symbol, parameters, expression)           \
    cudaError_t as_##symbol parameters SIMTLAB_SYMBOL(#symbol); \
    DEFINE_CALL(as_##symbol, parameters, expression)

/* registry.c: from what stands for a kernel or a variable in host code to the thing itself, in the current context. */
status find_function(const void *kernel, CUfunction *function);
status find_variable(const void *host, CUdeviceptr *address, size_t *size);
/* NULL unless find_function has given it. */
const void *kernel_of_function(CUfunction function);

/* copies.c: the driver's descriptions of copies. */
status describe_copy(const struct cudaMemcpy3DParms *copy, CUDA_MEMCPY3D *described);
struct cudaMemcpy3DParms plane_copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                    size_t height, enum cudaMemcpyKind kind);

static inline CUdeviceptr as_address(const void *pointer)
{
    return (uintptr_t)pointer;
}

static inline CUmemLocation as_location(struct cudaMemLocation location)
{
    return (CUmemLocation){(CUmemLocationType)location.type, location.id};
}

#endif
