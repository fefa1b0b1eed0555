/* output.h: what kernels print. As with a GPU it reaches stdout when the program waits for the device, so that its
 * place among the program's own lines is the same on every run. Any thread may call any of this. */
#ifndef FRONTEND_CUDA_DRIVER_OUTPUT_H
#define FRONTEND_CUDA_DRIVER_OUTPUT_H

#include <stdio.h>

#include "isa/diag.h"

/* Must not move once it is open. */
struct kernel_output {
    FILE *stream; /* for the device */
    FILE *held;   /* its lock covers the rest */
    char *text;
    size_t size;
    uint32_t readers;
};

bool output_open_held(struct kernel_output *output, struct diag *diag);

/* Text passes while there have been more calls of the first than of the second. */
void output_let_through(struct kernel_output *output);
void output_hold_back(struct kernel_output *output);

#endif
