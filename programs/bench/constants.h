/* constants.h: what the CUDA kernels and the host code agree on. The .cl files repeat the values that they need. */
#ifndef PROGRAMS_BENCH_CONSTANTS_H
#define PROGRAMS_BENCH_CONSTANTS_H

enum { BLOCK = 256, TILE = 16, MAX_ITER = 256, BINS = 256, ITEMS_PER_THREAD = 16 };
#define SAXPY_A 2.5f
#define SOFTENING 0.01f

#endif
