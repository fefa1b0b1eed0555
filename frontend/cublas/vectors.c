/* Level 1 of BLAS. A length that is not positive is no error there: it means no elements. */
#include "frontend/cublas/handle.h"
#include "isa/bits.h"

enum { MAX_MAP_BLOCKS = 4096, LEAST_TERMS_PER_THREAD = 8 };

struct operands {
    int n;
    const void *x;
    int incx;
    const void *y;
    int incy;
};

/* `scalars` is how many of alpha and beta the operation has. */
static cublasStatus_t map(struct call call, struct operands in, int scalars, const void *alpha, const void *beta)
{
    if (!call.handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (in.n <= 0)
        return CUBLAS_STATUS_SUCCESS;
    if ((scalars > 0 && !alpha) || (scalars > 1 && !beta))
        return CUBLAS_STATUS_INVALID_VALUE;
    struct map_arguments arguments = {in.n, call_vector(call, in.x, in.n, in.incx),
                                      call_vector(call, in.y, in.n, in.incy), call_scalar(call, alpha),
                                      call_scalar(call, beta)};
    return call_launch(call, min_u64(tile_count(in.n, BLOCK_THREADS), MAX_MAP_BLOCKS), 1, &arguments);
}

/* The blocks depend on the length alone, so a result has the same bits on every chip. */
static cublasStatus_t reduce(struct call call, struct operands in, void *result, size_t result_size)
{
    if (!call.handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (!result)
        return CUBLAS_STATUS_INVALID_VALUE;
    int n = in.n > 0 ? in.n : 0;
    bool is_for_host = call.handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
    CUdeviceptr workspace = handle_workspace(call.handle), staged = workspace + offsetof(struct workspace, result);
    struct reduce_arguments arguments = {.n = n,
                                         .x = call_vector(call, in.x, n, in.incx),
                                         .y = call_vector(call, in.y, n, in.incy),
                                         .partials = device_pointer(workspace),
                                         .result = is_for_host ? device_pointer(staged) : result};
    uint32_t blocks = min_u64(max_u64(tile_count(n, BLOCK_THREADS * LEAST_TERMS_PER_THREAD), 1), MAX_PARTIALS);
    cublasStatus_t status = call_launch(call, blocks, 1, &arguments);
    arguments.partial_count = blocks;
    if (!status && blocks > 1)
        status = call_launch(call, 1, 1, &arguments);
    CUstream stream = call.handle->stream;
    if (!status && is_for_host &&
        (cuMemcpyDtoHAsync(result, staged, result_size, stream) || cuStreamSynchronize(stream)))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    return status;
}

#define TWO_VECTORS ((struct operands){n, x, incx, y, incy})
/* BLAS finds no elements in a lone vector that does not run forwards. */
#define ONE_VECTOR ((struct operands){incx > 0 ? n : 0, x, incx, NULL, 0})

#define REDUCTION(function, name, T, Result)                              \
    cublasStatus_t function(BLAS_REDUCE(T, Result))                       \
    {                                                                     \
        return reduce(CALL(name, T), ONE_VECTOR, result, sizeof *result); \
    }

#define LEVEL_1(P, p, T)                                                     \
    cublasStatus_t cublas##P##axpy(BLAS_AXPY(T))                             \
    {                                                                        \
        return map(CALL(p##axpy, T), TWO_VECTORS, 1, alpha, NULL);           \
    }                                                                        \
    cublasStatus_t cublas##P##copy(BLAS_COPY(T))                             \
    {                                                                        \
        return map(CALL(p##copy, T), TWO_VECTORS, 0, NULL, NULL);            \
    }                                                                        \
    cublasStatus_t cublas##P##swap(BLAS_SWAP(T))                             \
    {                                                                        \
        return map(CALL(p##swap, T), TWO_VECTORS, 0, NULL, NULL);            \
    }                                                                        \
    cublasStatus_t cublas##P##scal(BLAS_SCAL(T))                             \
    {                                                                        \
        return map(CALL(p##scal, T), ONE_VECTOR, 1, alpha, NULL);            \
    }                                                                        \
    cublasStatus_t cublas##P##rot(BLAS_ROT(T))                               \
    {                                                                        \
        return map(CALL(p##rot, T), TWO_VECTORS, 2, c, s);                   \
    }                                                                        \
    cublasStatus_t cublas##P##dot(BLAS_DOT(T))                               \
    {                                                                        \
        return reduce(CALL(p##dot, T), TWO_VECTORS, result, sizeof *result); \
    }                                                                        \
    REDUCTION(cublas##P##nrm2, p##nrm2, T, T)                                \
    REDUCTION(cublas##P##asum, p##asum, T, T)                                \
    REDUCTION(cublasI##p##amax, i##p##amax, T, int)                          \
    REDUCTION(cublasI##p##amin, i##p##amin, T, int)

LEVEL_1(S, s, float)
LEVEL_1(D, d, double)
