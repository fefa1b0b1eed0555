/* libcublasLt. Set-up code that many programs share makes a handle, and stops if it cannot; few go on to use it. */
#include <stdlib.h>

#include "frontend/cublas/unsupported.h"
#include "frontend/cuda/include/cublasLt.h"

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle)
{
    if (!handle)
        return CUBLAS_STATUS_INVALID_VALUE;
    *handle = malloc(1);
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle)
{
    cublasStatus_t status = handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
    free(handle);
    return status;
}

#define DESCRIPTOR(name) \
    UNSUPPORTED(name##Create) UNSUPPORTED(name##Destroy) UNSUPPORTED(name##SetAttribute) UNSUPPORTED(name##GetAttribute)

DESCRIPTOR(LtMatmulDesc)
DESCRIPTOR(LtMatmulPreference)
DESCRIPTOR(LtMatrixLayout)
DESCRIPTOR(LtMatrixTransformDesc)
UNSUPPORTED(LtMatmul)
UNSUPPORTED(LtMatmulAlgoGetHeuristic)
UNSUPPORTED(LtMatrixTransform)
