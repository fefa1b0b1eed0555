/* arrays.h: the runtime's and the driver's ways to name the format of a texel. Private to the runtime. */
#ifndef FRONTEND_CUDA_RUNTIME_ARRAYS_H
#define FRONTEND_CUDA_RUNTIME_ARRAYS_H

#include "frontend/cuda/runtime/runtime.h"

status to_driver_format(const struct cudaChannelFormatDesc *format, CUarray_format *code, uint32_t *channels);
struct cudaChannelFormatDesc from_driver_format(CUarray_format code, uint32_t channels);

/* The sizes are in bytes. */
struct array_rows {
    size_t texel, row, count;
};

status measure_array(cudaArray_const_t array, struct array_rows *rows);

/* For a copy that has an array at one end or both. */
status describe_array_copy(const struct cudaMemcpy3DParms *copy, CUDA_MEMCPY3D *described);

#endif
