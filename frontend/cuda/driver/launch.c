/* Kernel launches: checking one when it is made, and running it when its turn comes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/cuda/driver/module.h"
#include "frontend/cuda/driver/work.h"

static bool pack_args(const struct kernel_info *info, void **args, uint8_t *params)
{
    for (uint32_t i = 0; i < info->param_count; i++) {
        if (!args || !args[i])
            return false;
        memcpy(params + info->params[i].offset, args[i], info->params[i].size);
    }
    return true;
}

/* `extra` lists keys and values that give the parameters already packed. */
static bool copy_packed(const struct kernel_info *info, void **extra, uint8_t *params)
{
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = extra[1];
        else
            return false;
    }
    if (!info->param_count)
        return true;
    if (!buffer || !size || *size < info->param_bytes)
        return false;
    memcpy(params, buffer, info->param_bytes);
    return true;
}

static struct launch as_launch(struct kernel *kernel, const struct operation *operation)
{
    return (struct launch){.kernel = kernel,
                           .grid = operation->kernel.grid,
                           .block = operation->kernel.block,
                           .dynamic_shared_bytes = operation->kernel.shared_bytes,
                           .params = operation->bytes};
}

static CUresult check_fit(struct driver *driver, const struct function_record *function,
                          const struct operation *operation)
{
    const char *name = kernel_info(function->kernel)->name;
    struct launch launch = as_launch(function->kernel, operation);
    struct launch_result plan;
    if (!device_plan(driver->runner.device, &launch, &plan, &driver->diag))
        return report_failure(&driver->diag, CUDA_ERROR_INVALID_VALUE);
    if (launch.dynamic_shared_bytes > function->max_dynamic_shared)
        return REFUSE(driver, DIAG_BAD_LAUNCH,
                      "kernel %.200s asks for %u bytes of dynamic shared memory but may have %" PRIu64
                      "; raise that with cudaFuncAttributeMaxDynamicSharedMemorySize",
                      name, launch.dynamic_shared_bytes, function->max_dynamic_shared);
    uint64_t capacity = plan.occupancy.blocks * driver_config(driver)->sm_count;
    if (!operation->kernel.is_cooperative || dim3_volume(launch.grid) <= capacity)
        return CUDA_SUCCESS;
    REFUSE(driver, DIAG_BAD_LAUNCH,
           "a cooperative launch of %.200s may have the %" PRIu64 " blocks that the chip holds at once, not %" PRIu64,
           name, capacity, dim3_volume(launch.grid));
    return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
}

CUresult plan_kernel(struct driver *driver, const CUDA_KERNEL_NODE_PARAMS *params, bool is_cooperative,
                     struct operation *operation)
{
    *operation = (struct operation){.type = CU_GRAPH_NODE_TYPE_KERNEL,
                                    .kernel = {params->func ? params->func : (CUfunction)params->kern,
                                               {params->gridDimX, params->gridDimY, params->gridDimZ},
                                               {params->blockDimX, params->blockDimY, params->blockDimZ},
                                               params->sharedMemBytes,
                                               is_cooperative}};
    const struct function_record *function = function_find(driver, operation->kernel.function);
    REQUIRE(function, CUDA_ERROR_INVALID_HANDLE);
    REQUIRE(!params->kernelParams || !params->extra, CUDA_ERROR_INVALID_VALUE);
    TRY(check_fit(driver, function, operation));
    const struct kernel_info *info = kernel_info(function->kernel);
    operation->byte_count = info->param_bytes;
    REQUIRE(operation->bytes = calloc(1, operation->byte_count + 1), CUDA_ERROR_OUT_OF_MEMORY);
    bool packed = params->extra ? copy_packed(info, params->extra, operation->bytes)
                                : pack_args(info, params->kernelParams, operation->bytes);
    return packed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Cooperative groups find the grid's barrier, a zeroed word after another, through two %envreg registers. */
static bool run_cooperatively(struct runner *runner, struct launch *launch, struct diag *diag)
{
    const uint32_t contents[] = {2 * sizeof(uint32_t), 0};
    uint64_t workspace;
    if (!device_alloc(runner->device, "grid barrier", sizeof contents, &workspace, diag))
        return false;
    launch->environment[ENV_COOPERATION_HIGH] = workspace >> 32;
    launch->environment[ENV_COOPERATION_LOW] = (uint32_t)workspace;
    bool finished = device_write(runner->device, workspace, contents, sizeof contents, diag) &&
                    runner_launch(runner, launch, 1, diag);
    return device_free(runner->device, workspace, diag) && finished;
}

bool run_kernel(struct driver *driver, struct kernel *kernel, const struct operation *operation, struct task_cost *cost,
                struct diag *diag)
{
    struct launch launch = as_launch(kernel, operation);
    struct task_cost *outer = driver->running_cost;
    driver->running_cost = cost;
    bool finished = operation->kernel.is_cooperative ? run_cooperatively(&driver->runner, &launch, diag)
                                                     : runner_launch(&driver->runner, &launch, 1, diag);
    driver->running_cost = outer;
    return finished;
}
