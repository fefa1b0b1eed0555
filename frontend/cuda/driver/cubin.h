/* cubin.h: what simtlab takes from NVIDIA's machine code: the registers that each kernel uses. */
#ifndef FRONTEND_CUDA_DRIVER_CUBIN_H
#define FRONTEND_CUDA_DRIVER_CUBIN_H

#include "frontend/cuda/driver/image.h"

/* Appends a "registers" pragma for each function of the image's cubin, if it has one for this level that can be read.
 */
bool cubin_append_registers(struct ptx_text *ptx, const void *image, size_t size, uint32_t level, struct diag *diag);

#endif
