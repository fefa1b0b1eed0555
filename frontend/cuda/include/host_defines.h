/* host_defines.h: CUDA's keywords. Outside CUDA source, those that say where a thing lives mean nothing. */
#ifndef SIMTLAB_HOST_DEFINES_H
#define SIMTLAB_HOST_DEFINES_H

#ifdef __CUDA__
#define SIMTLAB_WHERE(attribute) __attribute__((attribute))
#else
#define SIMTLAB_WHERE(attribute)
#endif

#define __host__ SIMTLAB_WHERE(host)
#define __device__ SIMTLAB_WHERE(device)
#define __global__ SIMTLAB_WHERE(global)
#define __shared__ SIMTLAB_WHERE(shared)
#define __constant__ SIMTLAB_WHERE(constant)
#define __launch_bounds__(...) SIMTLAB_WHERE(launch_bounds(__VA_ARGS__))
#define __grid_constant__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

/* Clang's CUDA has no such attribute, so simtlab cc looks for this alignment in the PTX. See registration.h. */
#define __managed__ __device__ __align__(2048)

/* With no debug information of its own, a function of ours counts towards the line that calls it. */
#define SIMTLAB_INLINE __forceinline__ SIMTLAB_WHERE(nodebug)
#define SIMTLAB_DEVICE __device__ SIMTLAB_INLINE
#define SIMTLAB_ANYWHERE __host__ __device__ SIMTLAB_INLINE

#endif
