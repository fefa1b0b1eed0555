/* Strided copies between the host and the device. A vector is a matrix of one row. */
#include "frontend/cublas/handle.h"

struct copy {
    bool to_device, waits;
    CUstream stream;
};

static cublasStatus_t copy_matrix(struct copy copy, BLAS_MATRIX_COPY)
{
    if (rows < 0 || columns < 0 || size <= 0 || lda <= 0 || ldb <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    if (!rows || !columns)
        return CUBLAS_STATUS_SUCCESS;
    CUDA_MEMCPY2D shape = {
        .srcMemoryType = copy.to_device ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
        .srcHost = a,
        .srcDevice = (CUdeviceptr)a,
        .srcPitch = (size_t)lda * size,
        .dstMemoryType = copy.to_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .dstHost = b,
        .dstDevice = (CUdeviceptr)b,
        .dstPitch = (size_t)ldb * size,
        .WidthInBytes = (size_t)rows * size,
        .Height = columns,
    };
    /* Columns that touch are one run of bytes. */
    if (columns == 1 || (lda == rows && ldb == rows)) {
        shape.srcPitch = shape.dstPitch = shape.WidthInBytes *= columns;
        shape.Height = 1;
    }
    CUcontext context = NULL;
    bool failed =
        use_context(&context) || (copy.waits ? cuMemcpy2DUnaligned(&shape) : cuMemcpy2DAsync(&shape, copy.stream));
    return failed ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define COPIES(Verb, is_to_device)                                                                           \
    cublasStatus_t cublas##Verb##Vector(BLAS_VECTOR_COPY)                                                    \
    {                                                                                                        \
        return copy_matrix((struct copy){is_to_device, true, NULL}, 1, n, size, x, incx, y, incy);           \
    }                                                                                                        \
    cublasStatus_t cublas##Verb##Matrix(BLAS_MATRIX_COPY)                                                    \
    {                                                                                                        \
        return copy_matrix((struct copy){is_to_device, true, NULL}, rows, columns, size, a, lda, b, ldb);    \
    }                                                                                                        \
    cublasStatus_t cublas##Verb##VectorAsync(BLAS_VECTOR_COPY, cudaStream_t stream)                          \
    {                                                                                                        \
        return copy_matrix((struct copy){is_to_device, false, stream}, 1, n, size, x, incx, y, incy);        \
    }                                                                                                        \
    cublasStatus_t cublas##Verb##MatrixAsync(BLAS_MATRIX_COPY, cudaStream_t stream)                          \
    {                                                                                                        \
        return copy_matrix((struct copy){is_to_device, false, stream}, rows, columns, size, a, lda, b, ldb); \
    }

COPIES(Set, true)
COPIES(Get, false)
