/* cuda_linkage.h: what the driver's and the runtime's headers share: handles, and how a call finds its symbol.
 * With CUDA_API_PER_THREAD_DEFAULT_STREAM, calls that use a stream go to twins for which stream 0 is the thread's. */
#ifndef SIMTLAB_CUDA_LINKAGE_H
#define SIMTLAB_CUDA_LINKAGE_H

#include <stddef.h>
#include <stdint.h>

#define SIMTLAB_SYMBOL(name) __asm__(name) __attribute__((visibility("default")))

/* The first is for calls that take a stream, the second for those that use the default one. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define SIMTLAB_PTSZ "_ptsz"
#define SIMTLAB_PTDS "_ptds"
#else
#define SIMTLAB_PTSZ ""
#define SIMTLAB_PTDS ""
#endif

#ifdef __cplusplus
#define SIMTLAB_DEFAULT(value) = value
#define SIMTLAB_BEGIN_C extern "C" {
#define SIMTLAB_END_C }
#else
#define SIMTLAB_DEFAULT(value)
#define SIMTLAB_BEGIN_C
#define SIMTLAB_END_C
#endif

struct CUuuid_st {
    char bytes[16];
};

#endif
