/* gemv, ger, geam, and gemm in all its forms. */
#include <stdio.h>

#include "frontend/cublas/handle.h"
#include "frontend/cublas/unsupported.h"
#include "isa/bits.h"

enum { MAX_GRID_LAYERS = 65535 };

static bool is_unknown(cublasOperation_t operation)
{
    return operation > CUBLAS_OP_C;
}

static struct matrix matrix(const void *start, int leading, cublasOperation_t operation, long long batch_stride)
{
    return (struct matrix){(void *)start, leading, batch_stride, operation != CUBLAS_OP_N};
}

/* Whether the leading dimension is too short for an op(A) of that shape. */
static bool is_cramped(struct matrix a, int rows, int columns)
{
    return a.leading < 1 || a.leading < (a.is_transposed ? columns : rows);
}

static cublasStatus_t gemv(const char *name, size_t size, BLAS_GEMV(void))
{
    struct call call = {handle, name, size};
    cublasStatus_t status = CALL_CHECK(call, [1] = is_unknown(trans), [2] = m < 0, [3] = n < 0, [4] = !alpha,
                                       [6] = lda < 1 || lda < m, [8] = !incx, [9] = !beta, [11] = !incy);
    if (status || !m || !n)
        return status;
    bool is_plain = trans == CUBLAS_OP_N;
    struct matrix_vector_arguments arguments = {m,
                                                n,
                                                matrix(a, lda, trans, 0),
                                                call_vector(call, x, is_plain ? n : m, incx),
                                                call_vector(call, y, is_plain ? m : n, incy),
                                                call_scalar(call, alpha),
                                                call_scalar(call, beta)};
    char kernel[sizeof "sgemv_n"];
    snprintf(kernel, sizeof kernel, "%s_%c", call.name, is_plain ? 'n' : 't');
    call.name = kernel;
    return call_launch(call, is_plain ? tile_count(m, TILE_LANES) : tile_count(n, TILE_ROWS), 1, &arguments);
}

static cublasStatus_t ger(const char *name, size_t size, BLAS_GER(void))
{
    struct call call = {handle, name, size};
    cublasStatus_t status =
        CALL_CHECK(call, [1] = m < 0, [2] = n < 0, [3] = !alpha, [5] = !incx, [7] = !incy, [9] = lda < 1 || lda < m);
    if (status || !m || !n)
        return status;
    struct matrix_vector_arguments arguments = {m,
                                                n,
                                                matrix(a, lda, CUBLAS_OP_N, 0),
                                                call_vector(call, x, m, incx),
                                                call_vector(call, y, n, incy),
                                                .alpha = call_scalar(call, alpha)};
    return call_launch(call, tile_count(m, TILE_LANES) * tile_count(n, TILE_LANES), 1, &arguments);
}

/* C may be A or B only if that is read just as C is written. */
static bool clashes(struct matrix in, struct matrix c, bool is_read)
{
    return is_read && in.start == c.start && (in.is_transposed || in.leading != c.leading);
}

static bool may_be_nonzero(struct scalar scalar)
{
    return scalar.pointer || scalar.bits;
}

static cublasStatus_t geam(const char *name, size_t size, BLAS_GEAM(void))
{
    struct call call = {handle, name, size};
    struct matrix_arguments p = {m, n, .a = matrix(a, lda, transa, 0), .b = matrix(b, ldb, transb, 0),
                                 .c = matrix(c, ldc, CUBLAS_OP_N, 0)};
    cublasStatus_t status = CALL_CHECK(
        call, [1] = is_unknown(transa), [2] = is_unknown(transb), [3] = m < 0, [4] = n < 0, [5] = !alpha,
        [7] = is_cramped(p.a, m, n), [8] = !beta, [10] = is_cramped(p.b, m, n), [12] = is_cramped(p.c, m, n));
    if (status || !m || !n)
        return status;
    p.alpha = call_scalar(call, alpha);
    p.beta = call_scalar(call, beta);
    if (clashes(p.a, p.c, may_be_nonzero(p.alpha)) || clashes(p.b, p.c, may_be_nonzero(p.beta)))
        return CUBLAS_STATUS_INVALID_VALUE;
    return call_launch(call, tile_count(m, TILE_LANES) * tile_count(n, TILE_LANES), 1, &p);
}

/* Any of gemm's forms, as it was called. */
struct product {
    cublasOperation_t transa, transb;
    const void *alpha, *beta;
    int count;
    struct matrix_arguments arguments;
};

/* Gathers the parameters that every form has, by their names. */
#define PRODUCT(stride_a, stride_b, stride_c, count, is_by_pointers)                                \
    ((struct product){transa,                                                                       \
                      transb,                                                                       \
                      alpha,                                                                        \
                      beta,                                                                         \
                      count,                                                                        \
                      {m, n, k, matrix(a, lda, transa, stride_a), matrix(b, ldb, transb, stride_b), \
                       matrix(c, ldc, CUBLAS_OP_N, stride_c), .has_pointer_arrays = (is_by_pointers)}})
#define SINGLE_PRODUCT PRODUCT(0, 0, 0, 1, false)
#define BATCHED_PRODUCT PRODUCT(0, 0, 0, count, true)
#define STRIDED_PRODUCT PRODUCT(stride_a, stride_b, stride_c, count, false)

static cublasStatus_t gemm(struct call call, struct product product)
{
    struct matrix_arguments p = product.arguments;
    cublasStatus_t status = CALL_CHECK(
        call, [1] = is_unknown(product.transa), [2] = is_unknown(product.transb), [3] = p.m < 0, [4] = p.n < 0,
        [5] = p.k < 0, [6] = !product.alpha, [8] = is_cramped(p.a, p.m, p.k), [10] = is_cramped(p.b, p.k, p.n),
        [11] = !product.beta, [13] = is_cramped(p.c, p.m, p.n), [14] = product.count < 0);
    if (status || !p.m || !p.n)
        return status;
    p.alpha = call_scalar(call, product.alpha);
    p.beta = call_scalar(call, product.beta);
    p.has_half_scalars = call.size == sizeof(uint16_t);
    for (; !status && p.first_in_batch < product.count; p.first_in_batch += MAX_GRID_LAYERS)
        status = call_launch(call, tile_count(p.m, GEMM_TILE) * tile_count(p.n, GEMM_TILE),
                             min_u64(product.count - p.first_in_batch, MAX_GRID_LAYERS), &p);
    return status;
}

#define GEMM_FORMS(P, p, T, Bits)                                      \
    cublasStatus_t cublas##P##gemm(BLAS_GEMM(T))                       \
    {                                                                  \
        return gemm(CALL(p##gemm, Bits), SINGLE_PRODUCT);              \
    }                                                                  \
    cublasStatus_t cublas##P##gemmBatched(BLAS_GEMM_BATCHED(T))        \
    {                                                                  \
        return gemm(CALL(p##gemm, Bits), BATCHED_PRODUCT);             \
    }                                                                  \
    cublasStatus_t cublas##P##gemmStridedBatched(BLAS_GEMM_STRIDED(T)) \
    {                                                                  \
        return gemm(CALL(p##gemm, Bits), STRIDED_PRODUCT);             \
    }

#define MATRIX_CALLS(P, p, T)                                                                                 \
    cublasStatus_t cublas##P##gemv(BLAS_GEMV(T))                                                              \
    {                                                                                                         \
        return gemv(#p "gemv", sizeof(T), handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy);        \
    }                                                                                                         \
    cublasStatus_t cublas##P##ger(BLAS_GER(T))                                                                \
    {                                                                                                         \
        return ger(#p "ger", sizeof(T), handle, m, n, alpha, x, incx, y, incy, a, lda);                       \
    }                                                                                                         \
    cublasStatus_t cublas##P##geam(BLAS_GEAM(T))                                                              \
    {                                                                                                         \
        return geam(#p "geam", sizeof(T), handle, transa, transb, m, n, alpha, a, lda, beta, b, ldb, c, ldc); \
    }                                                                                                         \
    GEMM_FORMS(P, p, T, T)

MATRIX_CALLS(S, s, float)
MATRIX_CALLS(D, d, double)
GEMM_FORMS(H, h, __half, uint16_t)

static const struct mixture {
    cublasComputeType_t compute;
    cudaDataType in, out;
    const char *kernel;
    size_t scalar_size;
} mixtures[] = {
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, "hgemm", 2},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, "hgemm", 4},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, "gemm_f16_f32", 4},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, "gemm_bf16", 4},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F, "gemm_bf16_f32", 4},
    {CUBLAS_COMPUTE_32F, CUDA_R_8I, CUDA_R_32F, "gemm_s8_f32", 4},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, "sgemm", 4},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, "dgemm", 8},
    {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, "gemm_s8_s32", 4},
};

/* The others are these with short cuts forbidden or allowed, and our kernels take none. */
static cublasComputeType_t plain_compute_type(cublasComputeType_t compute)
{
    switch (compute) {
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUBLAS_COMPUTE_16F;
    case CUBLAS_COMPUTE_64F_PEDANTIC: return CUBLAS_COMPUTE_64F;
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUBLAS_COMPUTE_32I;
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32: return CUBLAS_COMPUTE_32F;
    default: return compute;
    }
}

static cublasStatus_t gemm_ex(cublasHandle_t handle, struct product product, cudaDataType a_type, cudaDataType b_type,
                              cudaDataType c_type, cublasComputeType_t compute)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    for (const struct mixture *row = mixtures; row < mixtures + COUNT_OF(mixtures); row++)
        if (row->compute == plain_compute_type(compute) && row->in == a_type && row->in == b_type && row->out == c_type)
            return gemm((struct call){handle, row->kernel, row->scalar_size}, product);
    static bool is_named;
    return refuse_blas(&is_named, "cublasGemmEx with this mixture of types");
}

cublasStatus_t cublasSgemmEx(BLAS_GEMM_EX(float))
{
    return gemm_ex(handle, SINGLE_PRODUCT, a_type, b_type, c_type, CUBLAS_COMPUTE_32F);
}

#define EX_FORM(function, parameters, product)                                                   \
    cublasStatus_t function(parameters, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) \
    {                                                                                            \
        (void)algorithm;                                                                         \
        return gemm_ex(handle, product, a_type, b_type, c_type, compute);                        \
    }

EX_FORM(cublasGemmEx, BLAS_GEMM_EX(void), SINGLE_PRODUCT)
EX_FORM(cublasGemmBatchedEx, BLAS_GEMM_BATCHED_EX, BATCHED_PRODUCT)
EX_FORM(cublasGemmStridedBatchedEx, BLAS_GEMM_STRIDED_EX, STRIDED_PRODUCT)
