/* interposer.h: the libcuda.so.1 that stands between a program and the driver that it is recorded on. */
#ifndef FRONTEND_RECORD_INTERPOSER_H
#define FRONTEND_RECORD_INTERPOSER_H

#include "frontend/cuda/include/cuda_driver_types.h"

/* The function of that driver, which is loaded at the first call. */
void *real_function(const char *symbol);

#endif
