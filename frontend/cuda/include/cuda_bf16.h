/* cuda_bf16.h: nv_bfloat16 and nv_bfloat162. What the architecture has no instruction for goes through float. */
#ifndef SIMTLAB_CUDA_BF16_H
#define SIMTLAB_CUDA_BF16_H
#pragma GCC system_header

#include "simtlab/narrow_bits.h"

#ifdef __cplusplus
#define SIMTLAB_ONE __nv_bfloat16
#define SIMTLAB_TWO __nv_bfloat162
#define SIMTLAB_NAME(before, after) before##bfloat16##after
#define SIMTLAB_TYPE "bf16"
#define SIMTLAB_FRACTION_BITS 7
#if __CUDA_ARCH__ >= 900
#define SIMTLAB_IS_NATIVE
#endif
#include "simtlab/narrow_float.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

SIMTLAB_FUNCTION(nv_bfloat162, __bfloat162bfloat162, (nv_bfloat16 x), {x, x})
#endif

#endif
