/* handle.h: what the calls of cuBLAS share. The library knows the GPU through the driver API alone. */
#ifndef FRONTEND_CUBLAS_HANDLE_H
#define FRONTEND_CUBLAS_HANDLE_H

#include "frontend/cublas/arguments.h"
#include "frontend/cuda/include/cublas_v2.h"
#include "frontend/cuda/include/cuda.h"

enum { MAX_WORKSPACES = 64 };

/* The layout of a stream's scratch memory on the device. */
struct workspace {
    uint8_t partials[MAX_PARTIALS][PARTIAL_BYTES];
    double result;
};

struct cublasContext {
    CUcontext context;
    CUmodule module;
    CUstream stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
    /* Made at the start, since a stream that is being captured allows no allocation. The latest streams own them. */
    CUdeviceptr workspaces;
    CUstream owners[MAX_WORKSPACES];
    uint32_t owners_seen;
};

/* One call of the API. */
struct call {
    cublasHandle_t handle;
    const char *name; /* in BLAS, and after "cublas_" in kernels.cu */
    size_t size;      /* of an element; of alpha and beta, where that differs */
};

#define CALL(name, T) ((struct call){handle, #name, sizeof(T)})

/* `faults` has an entry for each of the routine's parameters that can be wrong, at its number in BLAS. */
cublasStatus_t call_check(struct call call, const bool *faults, size_t count);
#define CALL_CHECK(call, ...) call_check(call, (const bool[]){__VA_ARGS__}, sizeof((const bool[]){__VA_ARGS__}))

/* As the handle's pointer mode says. */
struct scalar call_scalar(struct call call, const void *pointer);
struct vector call_vector(struct call call, const void *lowest, int n, int step);

/* Blocks have BLOCK_THREADS threads. */
cublasStatus_t call_launch(struct call call, uint64_t blocks, uint32_t layers, void *arguments);

/* That of the current stream. */
CUdeviceptr handle_workspace(cublasHandle_t handle);

/* Makes sure that this thread has a context, as a call of the runtime would. */
CUresult use_context(CUcontext *context);

static inline void *device_pointer(CUdeviceptr address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr): the host never reads through it
}

static inline uint64_t tile_count(int size, int tile)
{
    return ((uint64_t)size + tile - 1) / tile;
}

#endif
