/* Putting kernels, host functions and graphs in a stream. */
#include <stdlib.h>

#include "frontend/cuda/driver/ordered/ordered.h"

static CUresult launch(const CUDA_KERNEL_NODE_PARAMS *params, bool is_cooperative, CUstream stream)
{
    ENTER_STREAM(stream);
    struct operation operation;
    CUresult result = plan_kernel(driver, params, is_cooperative, &operation);
    if (!result)
        result = stream_enqueue(driver, stream, &operation);
    free(operation.bytes);
    /* As when it was recorded, each launch then runs alone and in the program's order. */
    if (!result && driver->runner.validator && !stream->capture)
        context_synchronize(driver);
    return result;
}

/* A simple program may launch and then leave by _exit, and should still get its reports. */
static CUresult linger(CUstream stream)
{
    ENTER_STREAM(stream);
    if (stream->last)
        queue_linger(driver->queue, stream->last);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z, uint32_t block_x,
                        uint32_t block_y, uint32_t block_z, uint32_t shared, CUstream stream, void **args, void **extra)
{
    TRY(launch(&(CUDA_KERNEL_NODE_PARAMS){function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, args,
                                          .extra = extra},
               false, stream));
    return or_default(stream) == CU_STREAM_LEGACY ? linger(CU_STREAM_LEGACY) : CUDA_SUCCESS;
}

CUresult cuLaunchCooperativeKernel(CUfunction function, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z,
                                   uint32_t block_x, uint32_t block_y, uint32_t block_z, uint32_t shared,
                                   CUstream stream, void **args)
{
    return launch(&(CUDA_KERNEL_NODE_PARAMS){function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared,
                                             .kernelParams = args},
                  true, stream);
}

/* The other attributes are hints, or only let a kernel start earlier. */
static bool is_supported(const CUlaunchAttribute *attribute)
{
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        return attribute->value.clusterDim.x <= 1 && attribute->value.clusterDim.y <= 1 &&
               attribute->value.clusterDim.z <= 1;
    return attribute->id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT &&
           attribute->id != CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT &&
           attribute->id != CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **args, void **extra)
{
    bool is_cooperative = false;
    REQUIRE(config && (config->attrs || !config->numAttrs), CUDA_ERROR_INVALID_VALUE);
    for (uint32_t i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        is_cooperative |= attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute->value.cooperative;
        if (!is_supported(attribute)) {
            ENTER(NEED_INIT);
            return REFUSE(driver, DIAG_UNSUPPORTED,
                          "cuLaunchKernelEx: attribute %d (a cluster, an event or a node that the device updates) is "
                          "not supported",
                          attribute->id);
        }
    }
    return launch(&(CUDA_KERNEL_NODE_PARAMS){function, config->gridDimX, config->gridDimY, config->gridDimZ,
                                             config->blockDimX, config->blockDimY, config->blockDimZ,
                                             config->sharedMemBytes, args, .extra = extra},
                  is_cooperative, config->hStream);
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
    ENTER_STREAM(stream);
    REQUIRE(function, CUDA_ERROR_INVALID_VALUE);
    return stream_enqueue(
        driver, stream,
        &(struct operation){.type = CU_GRAPH_NODE_TYPE_HOST, .host = {.function = function, .data = data}});
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data, uint32_t flags)
{
    const struct operation call = {.type = CU_GRAPH_NODE_TYPE_HOST, .host = {NULL, callback, stream, data}};
    ENTER_STREAM(stream);
    REQUIRE(callback && !flags, CUDA_ERROR_INVALID_VALUE);
    TRY(capture_forbid_waiting(stream));
    return stream_enqueue(driver, stream, &call);
}

/* Launches of one graph follow each other, whatever their streams. */
CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream)
{
    ENTER_STREAM(stream);
    REQUIRE(IS_LIVE(driver, EXEC, exec), CUDA_ERROR_INVALID_VALUE);
    TRY(capture_forbid_waiting(stream));
    TRY(task_join(driver, &stream->last, exec->last_launch));
    TRY(stream_enqueue(driver, stream, &(struct operation){.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph = exec->graph}));
    task_release(exec->last_launch);
    exec->last_launch = task_retain(stream->last);
    return CUDA_SUCCESS;
}

/* A graph is ready to launch as soon as it is instantiated. */
CUresult cuGraphUpload(CUgraphExec exec, CUstream stream)
{
    ENTER_STREAM(stream);
    return IS_LIVE(driver, EXEC, exec) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
