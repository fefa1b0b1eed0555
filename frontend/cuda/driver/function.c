/* What a program can ask about a function: its attributes and its occupancy. */
#include "frontend/cuda/driver/module.h"

enum { PTX_WARP_SIZE = 32, MAX_CARVEOUT_PERCENT = 100 };

/* Declares `record`. */
#define ENTER_FUNCTION(function)                                      \
    ENTER(NEED_INIT);                                                 \
    struct function_record *record = function_find(driver, function); \
    REQUIRE(record, CUDA_ERROR_INVALID_HANDLE)

static uint32_t most_threads_of(const struct driver *driver, const struct function_record *function)
{
    uint32_t bound = kernel_info(function->kernel)->max_threads;
    return min_u64(driver_config(driver)->max_block_threads, bound ? bound : UINT32_MAX);
}

static int64_t attribute_value(const struct driver *driver, const struct function_record *function,
                               CUfunction_attribute attribute)
{
    const struct kernel_info *info = kernel_info(function->kernel);
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return most_threads_of(driver, function);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return info->static_shared_bytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return (int64_t)module_constant_bytes(function->module->loaded);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return info->local_bytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return info->registers;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return info->target;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return (int64_t)driver_config(driver)->compute_capability;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return (int64_t)function->max_dynamic_shared;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return function->carveout;
    default: return 0;
    }
}

CUresult cuFuncGetAttribute(int32_t *value, CUfunction_attribute attribute, CUfunction function)
{
    ENTER_FUNCTION(function);
    REQUIRE((uint32_t)attribute < CU_FUNC_ATTRIBUTE_MAX, CUDA_ERROR_INVALID_VALUE);
    return GIVE(value, (int32_t)attribute_value(driver, record, attribute));
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int32_t value)
{
    ENTER_FUNCTION(function);
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        REQUIRE(value >= 0 && (uint64_t)value + kernel_info(record->kernel)->static_shared_bytes <=
                                  config_block_shared_limit(driver_config(driver)),
                CUDA_ERROR_INVALID_VALUE);
        record->max_dynamic_shared = (uint64_t)value;
    } else if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
        REQUIRE(value >= -1 && value <= MAX_CARVEOUT_PERCENT, CUDA_ERROR_INVALID_VALUE);
        record->carveout = value;
    } else {
        REQUIRE(attribute > CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT && attribute < CU_FUNC_ATTRIBUTE_MAX,
                CUDA_ERROR_INVALID_VALUE);
        return REFUSE(driver, DIAG_UNSUPPORTED, "cuFuncSetAttribute: clusters of blocks are not supported");
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference)
{
    ENTER_FUNCTION(function);
    return (uint32_t)preference <= CU_FUNC_CACHE_PREFER_EQUAL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    ENTER_FUNCTION(function);
    return GIVE(name, kernel_info(record->kernel)->symbol);
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    ENTER_FUNCTION(function);
    const struct kernel_info *info = kernel_info(record->kernel);
    REQUIRE(index < info->param_count, CUDA_ERROR_INVALID_VALUE);
    if (size)
        *size = info->params[index].size;
    return GIVE(offset, info->params[index].offset);
}

CUresult cuKernelGetAttribute(int32_t *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device)
{
    return device ? CUDA_ERROR_INVALID_DEVICE : cuFuncGetAttribute(value, attribute, (CUfunction)kernel);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int32_t value, CUkernel kernel, CUdevice device)
{
    return device ? CUDA_ERROR_INVALID_DEVICE : cuFuncSetAttribute((CUfunction)kernel, attribute, value);
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
    return cuFuncGetName(name, (CUfunction)kernel);
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size)
{
    return cuFuncGetParamInfo((CUfunction)kernel, index, offset, size);
}

/* How many of its blocks an SM holds. */
static uint32_t function_occupancy(struct driver *driver, const struct function_record *function, uint32_t threads,
                                   uint64_t shared_bytes)
{
    struct dim3 required = kernel_info(function->kernel)->required_block;
    struct launch launch = {.kernel = function->kernel,
                            .grid = {1, 1, 1},
                            .block = dim3_volume(required) == threads ? required : (struct dim3){threads, 1, 1},
                            .dynamic_shared_bytes = (uint32_t)shared_bytes};
    struct launch_result plan;
    bool fits = shared_bytes <= function->max_dynamic_shared &&
                device_plan(driver->runner.device, &launch, &plan, &driver->diag);
    return fits ? plan.occupancy.blocks : 0;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int32_t *blocks, CUfunction function, int32_t threads,
                                                              size_t shared, uint32_t flags)
{
    ENTER_FUNCTION(function);
    REQUIRE(threads > 0 && flags <= 1, CUDA_ERROR_INVALID_VALUE);
    return GIVE(blocks, (int32_t)function_occupancy(driver, record, (uint32_t)threads, shared));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int32_t *blocks, CUfunction function, int32_t threads,
                                                     size_t shared)
{
    return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, 0);
}

/* The largest of the sizes that fill an SM best. The lock is not held, since `shared_for` is the program's code. */
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int32_t *blocks, int32_t *threads, CUfunction function,
                                                   CUoccupancyB2DSize shared_for, size_t shared, int32_t most_threads,
                                                   uint32_t flags)
{
    int32_t largest, sms, best = 0;
    REQUIRE(blocks && threads && most_threads >= 0, CUDA_ERROR_INVALID_VALUE);
    TRY(cuFuncGetAttribute(&largest, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    TRY(cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
    *blocks = *threads = 0;
    for (int32_t size = most_threads && most_threads < largest ? most_threads : largest; size > 0;
         size = (size - 1) / PTX_WARP_SIZE * PTX_WARP_SIZE) {
        int32_t resident;
        TRY(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&resident, function, size,
                                                                 shared_for ? shared_for(size) : shared, flags));
        if (resident * size > best) {
            best = resident * size;
            *blocks = resident * sms;
            *threads = size;
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int32_t *blocks, int32_t *threads, CUfunction function,
                                          CUoccupancyB2DSize shared_for, size_t shared, int32_t most_threads)
{
    return cuOccupancyMaxPotentialBlockSizeWithFlags(blocks, threads, function, shared_for, shared, most_threads, 0);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared, CUfunction function, int32_t blocks, int32_t threads)
{
    ENTER_FUNCTION(function);
    REQUIRE(blocks > 0 && threads > 0 && function_occupancy(driver, record, (uint32_t)threads, 0) >= (uint32_t)blocks,
            CUDA_ERROR_INVALID_VALUE);
    uint64_t fitting = 0;
    for (uint64_t step = 1 << 23; step; step /= 2)
        if (function_occupancy(driver, record, (uint32_t)threads, fitting + step) >= (uint32_t)blocks)
            fitting += step;
    return GIVE(shared, fitting);
}
