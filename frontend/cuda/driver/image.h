/* image.h: finding the PTX in what a program gives the driver: text, a fat binary, or the wrapper that compilers put
 * around either. Several pieces are put end to end, which links them. */
#ifndef FRONTEND_CUDA_DRIVER_IMAGE_H
#define FRONTEND_CUDA_DRIVER_IMAGE_H

#include <stddef.h>

#include "isa/diag.h"

#define IMAGE_SIZE_UNKNOWN SIZE_MAX

/* All zero is empty. The owner frees the text, which ends with a NUL. */
struct ptx_text {
    char *text;
    size_t size;
};

/* Of several PTX versions it takes the newest that a chip of this `level` runs, or else the oldest. A wrapper holds
 * pointers, so it is accepted only from the program's memory, which is when the size is not known.
 * DIAG_NOT_FOUND means that there is no PTX. */
bool image_append_ptx(struct ptx_text *ptx, const void *image, size_t size, uint32_t level, struct diag *diag);

/* The machine code that a chip of this `level` would run, if a fat binary has it uncompressed; or NULL. */
const char *image_find_cubin(const void *image, size_t size, uint32_t level, size_t *cubin_size);

#endif
