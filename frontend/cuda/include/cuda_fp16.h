/* cuda_fp16.h: half and half2. The device has instructions for them; the host goes through float. */
#ifndef SIMTLAB_CUDA_FP16_H
#define SIMTLAB_CUDA_FP16_H
#pragma GCC system_header

#include "simtlab/narrow_bits.h"

#ifdef __cplusplus
#define SIMTLAB_ONE __half
#define SIMTLAB_TWO __half2
#define SIMTLAB_NAME(before, after) before##half##after
#define SIMTLAB_TYPE "f16"
#define SIMTLAB_FRACTION_BITS 10
#ifdef __CUDA_ARCH__
#define SIMTLAB_IS_NATIVE
#endif
#include "simtlab/narrow_float.h"

typedef __half half;
typedef __half2 half2;

SIMTLAB_FUNCTION(half2, __half2half2, (half x), {x, x})
#endif

#endif
