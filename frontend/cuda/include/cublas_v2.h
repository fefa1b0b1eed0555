/* cublas_v2.h: the calls that simtlab's cuBLAS has, with NVIDIA's names and numbers. Valid as C and as C++. */
#ifndef SIMTLAB_CUBLAS_V2_H
#define SIMTLAB_CUBLAS_V2_H

#include <stddef.h>

#include "library_types.h"

#ifdef __cplusplus
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#define BLAS_API extern "C" __attribute__((visibility("default")))
#else
typedef struct __half __half; // NOLINT: the name is NVIDIA's
#define BLAS_API __attribute__((visibility("default")))
#endif
#define SIMTLAB_BLAS_CALL BLAS_API cublasStatus_t

#define CUBLAS_API_H_ /* which helper_cuda.h looks for */
#ifndef CUBLAS_VER_MAJOR
#define CUBLAS_VER_MAJOR 13
#endif
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000)

typedef struct cublasContext *cublasHandle_t;
typedef struct CUstream_st *cudaStream_t;

typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16,
} cublasStatus_t;

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
typedef enum { CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 } cublasGemmAlgo_t;

typedef enum {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3,
    CUBLAS_FP32_EMULATED_BF16X9_MATH = 4,
    CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH = 8,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;

typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC = 73,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
} cublasComputeType_t;

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSaxpy cublasSaxpy_v2
#define cublasDaxpy cublasDaxpy_v2
#define cublasScopy cublasScopy_v2
#define cublasDcopy cublasDcopy_v2
#define cublasSswap cublasSswap_v2
#define cublasDswap cublasDswap_v2
#define cublasSscal cublasSscal_v2
#define cublasDscal cublasDscal_v2
#define cublasSrot cublasSrot_v2
#define cublasDrot cublasDrot_v2
#define cublasSdot cublasSdot_v2
#define cublasDdot cublasDdot_v2
#define cublasSnrm2 cublasSnrm2_v2
#define cublasDnrm2 cublasDnrm2_v2
#define cublasSasum cublasSasum_v2
#define cublasDasum cublasDasum_v2
#define cublasSgemv cublasSgemv_v2
#define cublasDgemv cublasDgemv_v2
#define cublasSger cublasSger_v2
#define cublasDger cublasDger_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDgemm cublasDgemm_v2
#define cublasIsamax cublasIsamax_v2
#define cublasIdamax cublasIdamax_v2
#define cublasIsamin cublasIsamin_v2
#define cublasIdamin cublasIdamin_v2

SIMTLAB_BLAS_CALL cublasCreate(cublasHandle_t *handle);
SIMTLAB_BLAS_CALL cublasDestroy(cublasHandle_t handle);
SIMTLAB_BLAS_CALL cublasGetVersion(cublasHandle_t handle, int *version);
SIMTLAB_BLAS_CALL cublasGetProperty(libraryPropertyType type, int *value);
SIMTLAB_BLAS_CALL cublasSetStream(cublasHandle_t handle, cudaStream_t value);
SIMTLAB_BLAS_CALL cublasGetStream(cublasHandle_t handle, cudaStream_t *value);
SIMTLAB_BLAS_CALL cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t value);
SIMTLAB_BLAS_CALL cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *value);
SIMTLAB_BLAS_CALL cublasSetMathMode(cublasHandle_t handle, cublasMath_t value);
SIMTLAB_BLAS_CALL cublasGetMathMode(cublasHandle_t handle, cublasMath_t *value);
SIMTLAB_BLAS_CALL cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t value);
SIMTLAB_BLAS_CALL cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *value);
SIMTLAB_BLAS_CALL cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t size);
BLAS_API const char *cublasGetStatusName(cublasStatus_t status);
BLAS_API const char *cublasGetStatusString(cublasStatus_t status);

#define BLAS_VECTOR_COPY int n, int size, const void *x, int incx, void *y, int incy
#define BLAS_MATRIX_COPY int rows, int columns, int size, const void *a, int lda, void *b, int ldb
SIMTLAB_BLAS_CALL cublasSetVector(BLAS_VECTOR_COPY);
SIMTLAB_BLAS_CALL cublasGetVector(BLAS_VECTOR_COPY);
SIMTLAB_BLAS_CALL cublasSetMatrix(BLAS_MATRIX_COPY);
SIMTLAB_BLAS_CALL cublasGetMatrix(BLAS_MATRIX_COPY);
SIMTLAB_BLAS_CALL cublasSetVectorAsync(BLAS_VECTOR_COPY, cudaStream_t stream);
SIMTLAB_BLAS_CALL cublasGetVectorAsync(BLAS_VECTOR_COPY, cudaStream_t stream);
SIMTLAB_BLAS_CALL cublasSetMatrixAsync(BLAS_MATRIX_COPY, cudaStream_t stream);
SIMTLAB_BLAS_CALL cublasGetMatrixAsync(BLAS_MATRIX_COPY, cudaStream_t stream);

/* The parameters of each operation, for elements of type T. */
#define BLAS_AXPY(T) cublasHandle_t handle, int n, const T *alpha, const T *x, int incx, T *y, int incy
#define BLAS_COPY(T) cublasHandle_t handle, int n, const T *x, int incx, T *y, int incy
#define BLAS_SWAP(T) cublasHandle_t handle, int n, T *x, int incx, T *y, int incy
#define BLAS_SCAL(T) cublasHandle_t handle, int n, const T *alpha, T *x, int incx
#define BLAS_ROT(T) BLAS_SWAP(T), const T *c, const T *s
#define BLAS_DOT(T) cublasHandle_t handle, int n, const T *x, int incx, const T *y, int incy, T *result
#define BLAS_REDUCE(T, Result) cublasHandle_t handle, int n, const T *x, int incx, Result *result
#define BLAS_GEMV(T)                                                                                               \
    cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T *alpha, const T *a, int lda, const T *x, \
        int incx, const T *beta, T *y, int incy
#define BLAS_GER(T) \
    cublasHandle_t handle, int m, int n, const T *alpha, const T *x, int incx, const T *y, int incy, T *a, int lda
#define BLAS_SHAPE cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n
#define BLAS_GEAM(T) BLAS_SHAPE, const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb, T *c, int ldc
#define BLAS_GEMM(T) \
    BLAS_SHAPE, int k, const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc
#define BLAS_GEMM_BATCHED(T)                                                                                    \
    BLAS_SHAPE, int k, const T *alpha, const T *const a[], int lda, const T *const b[], int ldb, const T *beta, \
        T *const c[], int ldc, int count
#define BLAS_GEMM_STRIDED(T)                                                                         \
    BLAS_SHAPE, int k, const T *alpha, const T *a, int lda, long long stride_a, const T *b, int ldb, \
        long long stride_b, const T *beta, T *c, int ldc, long long stride_c, int count
#define BLAS_GEMM_EX(T)                                                                            \
    BLAS_SHAPE, int k, const T *alpha, const void *a, cudaDataType a_type, int lda, const void *b, \
        cudaDataType b_type, int ldb, const T *beta, void *c, cudaDataType c_type, int ldc
#define BLAS_GEMM_BATCHED_EX                                                                                          \
    BLAS_SHAPE, int k, const void *alpha, const void *const a[], cudaDataType a_type, int lda, const void *const b[], \
        cudaDataType b_type, int ldb, const void *beta, void *const c[], cudaDataType c_type, int ldc, int count
#define BLAS_GEMM_STRIDED_EX                                                                               \
    BLAS_SHAPE, int k, const void *alpha, const void *a, cudaDataType a_type, int lda, long long stride_a, \
        const void *b, cudaDataType b_type, int ldb, long long stride_b, const void *beta, void *c,        \
        cudaDataType c_type, int ldc, long long stride_c, int count

#define BLAS_DECLARE_GEMM(P, T)                                     \
    SIMTLAB_BLAS_CALL cublas##P##gemm(BLAS_GEMM(T));                \
    SIMTLAB_BLAS_CALL cublas##P##gemmBatched(BLAS_GEMM_BATCHED(T)); \
    SIMTLAB_BLAS_CALL cublas##P##gemmStridedBatched(BLAS_GEMM_STRIDED(T));
#define BLAS_DECLARE(P, p, T)                                \
    SIMTLAB_BLAS_CALL cublas##P##axpy(BLAS_AXPY(T));         \
    SIMTLAB_BLAS_CALL cublas##P##copy(BLAS_COPY(T));         \
    SIMTLAB_BLAS_CALL cublas##P##swap(BLAS_SWAP(T));         \
    SIMTLAB_BLAS_CALL cublas##P##scal(BLAS_SCAL(T));         \
    SIMTLAB_BLAS_CALL cublas##P##rot(BLAS_ROT(T));           \
    SIMTLAB_BLAS_CALL cublas##P##dot(BLAS_DOT(T));           \
    SIMTLAB_BLAS_CALL cublas##P##nrm2(BLAS_REDUCE(T, T));    \
    SIMTLAB_BLAS_CALL cublas##P##asum(BLAS_REDUCE(T, T));    \
    SIMTLAB_BLAS_CALL cublasI##p##amax(BLAS_REDUCE(T, int)); \
    SIMTLAB_BLAS_CALL cublasI##p##amin(BLAS_REDUCE(T, int)); \
    SIMTLAB_BLAS_CALL cublas##P##gemv(BLAS_GEMV(T));         \
    SIMTLAB_BLAS_CALL cublas##P##ger(BLAS_GER(T));           \
    SIMTLAB_BLAS_CALL cublas##P##geam(BLAS_GEAM(T));         \
    BLAS_DECLARE_GEMM(P, T)
BLAS_DECLARE(S, s, float)
BLAS_DECLARE(D, d, double)
BLAS_DECLARE_GEMM(H, __half)

SIMTLAB_BLAS_CALL cublasSgemmEx(BLAS_GEMM_EX(float));
SIMTLAB_BLAS_CALL cublasGemmEx(BLAS_GEMM_EX(void), cublasComputeType_t compute, cublasGemmAlgo_t algorithm);
SIMTLAB_BLAS_CALL cublasGemmBatchedEx(BLAS_GEMM_BATCHED_EX, cublasComputeType_t compute, cublasGemmAlgo_t algorithm);
SIMTLAB_BLAS_CALL cublasGemmStridedBatchedEx(BLAS_GEMM_STRIDED_EX, cublasComputeType_t compute,
                                             cublasGemmAlgo_t algorithm);

#ifdef __cplusplus
/* Before CUDA 11 the arithmetic was named by an element type, and C++ programs may still do that. */
#define BLAS_OLDER_FORM(name, parameters, ...)                                                \
    inline cublasStatus_t name(parameters, cudaDataType type, cublasGemmAlgo_t algorithm)     \
    {                                                                                         \
        cublasComputeType_t compute = type == CUDA_R_16F   ? CUBLAS_COMPUTE_16F               \
                                      : type == CUDA_R_64F ? CUBLAS_COMPUTE_64F               \
                                      : type == CUDA_R_32I ? CUBLAS_COMPUTE_32I               \
                                                           : CUBLAS_COMPUTE_32F;              \
        return name(handle, transa, transb, m, n, k, alpha, __VA_ARGS__, compute, algorithm); \
    }
BLAS_OLDER_FORM(cublasGemmEx, BLAS_GEMM_EX(void), a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc)
BLAS_OLDER_FORM(cublasGemmBatchedEx, BLAS_GEMM_BATCHED_EX, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, count)
BLAS_OLDER_FORM(cublasGemmStridedBatchedEx, BLAS_GEMM_STRIDED_EX, a, a_type, lda, stride_a, b, b_type, ldb, stride_b,
                beta, c, c_type, ldc, stride_c, count)
#endif

#endif
