/* Launches. This folder is compiled twice, and the headers send the second copy to the driver's per-thread twins. */
#include "frontend/cuda/runtime/runtime.h"

/* Before CUDA 13 an impossible shape had an error of its own. */
static bool has_bad_shape(const cudaLaunchConfig_t *config)
{
    enum { MAX_GRID_YZ = 65535, MAX_BLOCK_Z = 64 };
    dim3 grid = config->gridDim, block = config->blockDim;
    int32_t most_threads = 0;
    cuDeviceGetAttribute(&most_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0);
    double threads = (double)block.x * block.y * block.z;
    return !grid.x || !grid.y || !grid.z || grid.x > INT32_MAX || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ ||
           !threads || threads > most_threads || block.z > MAX_BLOCK_Z;
}

static status launch(const cudaLaunchConfig_t *config, const void *kernel, void **args)
{
    CUfunction function;
    REQUIRE(config && config->dynamicSmemBytes <= UINT32_MAX, cudaErrorInvalidValue);
    TRY(find_function(kernel, &function));
    dim3 grid = config->gridDim, block = config->blockDim;
    const CUlaunchConfig described = {grid.x,
                                      grid.y,
                                      grid.z,
                                      block.x,
                                      block.y,
                                      block.z,
                                      (uint32_t)config->dynamicSmemBytes,
                                      config->stream,
                                      (CUlaunchAttribute *)config->attrs,
                                      config->numAttrs};
    status result = cuLaunchKernelEx(&described, function, args, NULL);
    return CUDART_VERSION < 13000 && result == cudaErrorInvalidValue && has_bad_shape(config)
               ? cudaErrorInvalidConfiguration
               : result;
}

#define LAUNCH_PARAMETERS (const void *kernel, dim3 grid, dim3 block, void **args, size_t shared, cudaStream_t stream)

/* What <<<...>>> calls since CUDA 13. */
cudaError_t launch_by_handle LAUNCH_PARAMETERS SIMTLAB_SYMBOL("__cudaLaunchKernel" SIMTLAB_PTSZ);

// clang-format off
DEFINE_CALL(cudaLaunchKernelExC, (const cudaLaunchConfig_t *config, const void *kernel, void **args),
            launch(config, kernel, args))
DEFINE_CALL(cudaLaunchKernel, LAUNCH_PARAMETERS,
            launch(&(cudaLaunchConfig_t){grid, block, shared, stream, NULL, 0}, kernel, args))
DEFINE_CALL(launch_by_handle, LAUNCH_PARAMETERS, cudaLaunchKernel(kernel, grid, block, args, shared, stream))
DEFINE_CALL(cudaLaunchCooperativeKernel, LAUNCH_PARAMETERS,
            launch(&(cudaLaunchConfig_t){grid, block, shared, stream,
                                         &(cudaLaunchAttribute){cudaLaunchAttributeCooperative, {.cooperative = 1}}, 1},
                   kernel, args))
DEFINE_CALL(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data),
            cuLaunchHostFunc(stream, function, data))
DEFINE_CALL(cudaGraphLaunch, (cudaGraphExec_t exec, cudaStream_t stream), cuGraphLaunch(exec, stream))
DEFINE_CALL(cudaGraphUpload, (cudaGraphExec_t exec, cudaStream_t stream), cuGraphUpload(exec, stream))
// clang-format on
