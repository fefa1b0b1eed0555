/* cuda_runtime.h: the runtime's API with its C++ forms, for compilers that have no CUDA toolkit beside them.
 * In CUDA source it comes before everything else, and brings the device's own functions too. A program may have
 * macros such as N or T by then, so template parameters here start with an underscore. */
#ifndef SIMTLAB_CUDA_RUNTIME_H
#define SIMTLAB_CUDA_RUNTIME_H
#pragma GCC system_header

/* Headers such as the helper_cuda.h of many courses look for these before they declare anything. */
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#include "cuda_runtime_api.h"

#include "library_types.h"
#include "vector_types.h"

#ifdef __CUDA__
#include "simtlab/device.h"
#endif
#ifdef __cplusplus
#include "simtlab/overloads.h"
#include "simtlab/textures.h"
#endif

static inline struct cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width, size_t height)
{
    struct cudaPitchedPtr made = {start, pitch, width, height};
    return made;
}

static inline struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
    struct cudaExtent made = {width, height, depth};
    return made;
}

static inline struct cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
    struct cudaPos made = {x, y, z};
    return made;
}

#endif
