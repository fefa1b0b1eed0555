/* unsupported.h: calls that are exported only so that programs load, and learn what is missing if they get to it. */
#ifndef FRONTEND_CUBLAS_UNSUPPORTED_H
#define FRONTEND_CUBLAS_UNSUPPORTED_H

#include "frontend/cuda/include/cublas_v2.h"
#include "frontend/cuda/unsupported.h"

static inline cublasStatus_t refuse_blas(bool *is_named, const char *call)
{
    name_unsupported(is_named, call);
    return CUBLAS_STATUS_NOT_SUPPORTED;
}

#define UNSUPPORTED(name) STAND_IN(cublas##name, refuse_blas)

#endif
