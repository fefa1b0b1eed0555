/* cublasLt.h: handles alone, for set-up code that makes one whether or not it multiplies with it. */
#ifndef SIMTLAB_CUBLASLT_H
#define SIMTLAB_CUBLASLT_H

#include "cublas_v2.h"

typedef struct cublasLtContext *cublasLtHandle_t;

SIMTLAB_BLAS_CALL cublasLtCreate(cublasLtHandle_t *handle);
SIMTLAB_BLAS_CALL cublasLtDestroy(cublasLtHandle_t handle);

#endif
