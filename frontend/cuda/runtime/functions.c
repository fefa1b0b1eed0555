/* A kernel's attributes and occupancy, and the two halves of <<<...>>>. */
#include "frontend/cuda/runtime/runtime.h"

/* A launch's arguments may themselves be computed by launches. */
enum { MAX_NESTED_LAUNCHES = 64 };

static _Thread_local struct {
    cudaLaunchConfig_t configs[MAX_NESTED_LAUNCHES];
    uint32_t depth;
} pending;

uint32_t __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) // NOLINT: a given name
{
    REQUIRE(pending.depth < MAX_NESTED_LAUNCHES, runtime_note(cudaErrorMemoryAllocation));
    pending.configs[pending.depth++] = (cudaLaunchConfig_t){grid, block, shared, .stream = stream};
    return cudaSuccess;
}

cudaError_t pop_configuration(dim3 *grid, dim3 *block, size_t *shared, cudaStream_t *stream)
    SIMTLAB_SYMBOL("__cudaPopCallConfiguration");
cudaError_t pop_configuration(dim3 *grid, dim3 *block, size_t *shared, cudaStream_t *stream)
{
    REQUIRE(pending.depth, runtime_note(cudaErrorMissingConfiguration));
    const cudaLaunchConfig_t *config = &pending.configs[--pending.depth];
    *grid = config->gridDim;
    *block = config->blockDim;
    *shared = config->dynamicSmemBytes;
    *stream = config->stream;
    return cudaSuccess;
}

/* A kernel's handle is its address in host code, which every call that takes a kernel accepts. */
static status get_handle(cudaKernel_t *handle, const void *kernel)
{
    REQUIRE(handle, cudaErrorInvalidValue);
    *handle = (cudaKernel_t)kernel;
    return cudaSuccess;
}

static status get_attributes(struct cudaFuncAttributes *attributes, CUfunction function)
{
    int32_t values[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT + 1];
    REQUIRE(attributes, cudaErrorInvalidValue);
    for (uint32_t i = 0; i < sizeof values / sizeof *values; i++)
        TRY(cuFuncGetAttribute(&values[i], i, function));
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = (size_t)values[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES],
        .constSizeBytes = (size_t)values[CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES],
        .localSizeBytes = (size_t)values[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES],
        .maxThreadsPerBlock = values[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
        .numRegs = values[CU_FUNC_ATTRIBUTE_NUM_REGS],
        .ptxVersion = values[CU_FUNC_ATTRIBUTE_PTX_VERSION],
        .binaryVersion = values[CU_FUNC_ATTRIBUTE_BINARY_VERSION],
        .cacheModeCA = values[CU_FUNC_ATTRIBUTE_CACHE_MODE_CA],
        .maxDynamicSharedSizeBytes = values[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES],
        .preferredShmemCarveout = values[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT],
    };
    return cudaSuccess;
}

/* The expression may use `function`, which is the driver's handle for the parameter `kernel`. */
#define DEFINE_KERNEL_CALL(name, parameters, expression)           \
    cudaError_t name parameters                                    \
    {                                                              \
        CUfunction function;                                       \
        status found = runtime_start();                            \
        found = found ? found : find_function(kernel, &function);  \
        return runtime_note(found ? found : (status)(expression)); \
    }

// clang-format off
DEFINE_SYMBOL(__cudaGetKernel, (cudaKernel_t *handle, const void *kernel), get_handle(handle, kernel))
DEFINE_KERNEL_CALL(cudaGetKernel, (cudaKernel_t *handle, const void *kernel), get_handle(handle, kernel))
DEFINE_CALL(cudaGetFuncBySymbol, (cudaFunction_t *function, const void *kernel),
            function ? find_function(kernel, function) : cudaErrorInvalidValue)
DEFINE_KERNEL_CALL(cudaFuncGetAttributes, (struct cudaFuncAttributes *attributes, const void *kernel),
                   get_attributes(attributes, function))
DEFINE_KERNEL_CALL(cudaFuncSetAttribute, (const void *kernel, enum cudaFuncAttribute attribute, int32_t value),
                   cuFuncSetAttribute(function, (CUfunction_attribute)attribute, value))
DEFINE_KERNEL_CALL(cudaFuncSetCacheConfig, (const void *kernel, enum cudaFuncCache preference),
                   cuFuncSetCacheConfig(function, (CUfunc_cache)preference))
DEFINE_KERNEL_CALL(cudaFuncGetName, (const char **name, const void *kernel), cuFuncGetName(name, function))
DEFINE_KERNEL_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
                   (int32_t *blocks, const void *kernel, int32_t threads, size_t shared),
                   cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared))
DEFINE_KERNEL_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                   (int32_t *blocks, const void *kernel, int32_t threads, size_t shared, uint32_t flags),
                   cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, flags))
DEFINE_KERNEL_CALL(cudaOccupancyAvailableDynamicSMemPerBlock,
                   (size_t *shared, const void *kernel, int32_t blocks, int32_t threads),
                   cuOccupancyAvailableDynamicSMemPerBlock(shared, function, blocks, threads))
// clang-format on
