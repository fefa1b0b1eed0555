/* The calls that a recording must know of: allocations, modules and launches.
 * New memory is zeroed, as the simulator's is, so that both runs start from the same bytes. */
#include "frontend/record/interposer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/cuda/driver/image.h"
#include "frontend/record/gpu.h"
#include "frontend/record/witness.h"
#include "sim/file.h"

enum { MAX_IMAGE_BYTES = 1 << 30 };

static struct {
    pthread_once_t once;
    pthread_mutex_t lock;
    struct gpu gpu;
    struct witness witness;
} state = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

static void note(bool has_succeeded)
{
    witness_note(&state.witness, has_succeeded);
}

static void open_driver(void)
{
    const char *library = getenv(DRIVER_VARIABLE), *recording = getenv(RECORDING_VARIABLE);
    note(library && recording
             ? gpu_open(&state.gpu, library, recording, &state.witness.diag)
             : diag_fail(&state.witness.diag, DIAG_BAD_INPUT, "this libcuda.so.1 is for 'simtlab record'"));
}

void *real_function(const char *symbol)
{
    pthread_once(&state.once, open_driver);
    return gpu_function(&state.gpu, symbol);
}

#define REAL(name, version) ((__typeof__(&name))real_function(#name #version))

static void unlock(pthread_mutex_t *const *lock)
{
    pthread_mutex_unlock(*lock);
}

#define LOCK_STATE                                                        \
    pthread_mutex_t *held __attribute__((cleanup(unlock))) = &state.lock; \
    pthread_mutex_lock(held)

/* Defines a call and its twin, for which the null stream is the thread's own. */
#define WITH_TWIN(name, parameters, body)                          \
    CUresult name parameters                                       \
    {                                                              \
        CUstream null_stream = NULL;                               \
        return body;                                               \
    }                                                              \
    CUresult twin_##name parameters SIMTLAB_SYMBOL(#name "_ptsz"); \
    CUresult twin_##name parameters                                \
    {                                                              \
        CUstream null_stream = CU_STREAM_PER_THREAD;               \
        return body;                                               \
    }
#define RESOLVED(stream) ((stream) ? (stream) : null_stream)

static bool is_capturing(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return REAL(cuStreamIsCapturing, )(stream, &status) || status;
}

CUresult look_up_as_of_old(const char *name, void **function, int32_t version, cuuint64_t flags)
    SIMTLAB_SYMBOL("cuGetProcAddress");
CUresult look_up_as_of_old(const char *name, void **function, int32_t version, cuuint64_t flags)
{
    return cuGetProcAddress(name, function, version, flags, NULL);
}

/* Memory */

static CUresult add_buffer(uint64_t address, size_t size)
{
    LOCK_STATE;
    if (size)
        note(gpu_add_buffer(&state.gpu, "", address, size, &state.witness.diag));
    return CUDA_SUCCESS;
}

static CUresult add_device_memory(CUresult result, const CUdeviceptr *address, size_t size)
{
    if (result)
        return result;
    add_buffer(*address, size);
    result = REAL(cuMemsetD8, _v2)(*address, 0, size);
    return result ? result : REAL(cuStreamSynchronize, )(NULL);
}

static CUresult add_host_memory(CUresult result, void *const *pointer, size_t size)
{
    return result || !size ? result : add_buffer((uintptr_t)memset(*pointer, 0, size), size);
}

static CUresult add_in_stream(CUresult result, const CUdeviceptr *address, size_t size, CUstream stream)
{
    if (result || !size)
        return result;
    add_buffer(*address, size);
    return is_capturing(stream) ? CUDA_SUCCESS : REAL(cuMemsetD8Async, )(*address, 0, size, stream);
}

/* It is forgotten first, since another thread may be given the address as soon as it is free. */
static uint64_t forget(uint64_t address)
{
    LOCK_STATE;
    const struct region *region = ledger_find(&state.gpu.ledger, address);
    if (region && region->address == address)
        ledger_remove(&state.gpu.ledger, address);
    return address;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    return add_device_memory(REAL(cuMemAlloc, _v2)(address, size), address, size);
}

CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, uint32_t element)
{
    CUresult result = REAL(cuMemAllocPitch, _v2)(address, pitch, width, height, element);
    return add_device_memory(result, address, result ? 0 : *pitch * height);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, uint32_t flags)
{
    return add_device_memory(REAL(cuMemAllocManaged, )(address, size, flags), address, size);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, uint32_t flags)
{
    return add_host_memory(REAL(cuMemHostAlloc, )(pointer, size, flags), pointer, size);
}

CUresult cuMemAllocHost(void **pointer, size_t size)
{
    return add_host_memory(REAL(cuMemAllocHost, _v2)(pointer, size), pointer, size);
}

CUresult cuMemHostRegister(void *pointer, size_t size, uint32_t flags)
{
    CUresult result = REAL(cuMemHostRegister, _v2)(pointer, size, flags);
    return result ? result : add_buffer((uintptr_t)pointer, size);
}

CUresult cuMemFree(CUdeviceptr address)
{
    return REAL(cuMemFree, _v2)(forget(address));
}

CUresult cuMemFreeHost(void *pointer)
{
    forget((uintptr_t)pointer);
    return REAL(cuMemFreeHost, )(pointer);
}

CUresult cuMemHostUnregister(void *pointer)
{
    forget((uintptr_t)pointer);
    return REAL(cuMemHostUnregister, )(pointer);
}

// clang-format off
WITH_TWIN(cuMemAllocAsync, (CUdeviceptr *address, size_t size, CUstream stream),
          add_in_stream(REAL(cuMemAllocAsync, )(address, size, RESOLVED(stream)), address, size, RESOLVED(stream)))
WITH_TWIN(cuMemAllocFromPoolAsync, (CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream),
          add_in_stream(REAL(cuMemAllocFromPoolAsync, )(address, size, pool, RESOLVED(stream)), address, size,
                        RESOLVED(stream)))
WITH_TWIN(cuMemFreeAsync, (CUdeviceptr address, CUstream stream),
          REAL(cuMemFreeAsync, )(forget(address), RESOLVED(stream)))
// clang-format on

/* Modules */

static CUresult add_module(CUresult result, const CUmodule *module, const void *image)
{
    LOCK_STATE;
    if (!result)
        note(gpu_add_module(&state.gpu, *module, false, image, IMAGE_SIZE_UNKNOWN, &state.witness.diag));
    return result;
}

static void forget_module(const void *handle)
{
    LOCK_STATE;
    gpu_remove_module(&state.gpu, handle);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, uint32_t count, CUjit_option *options, void **values)
{
    return add_module(REAL(cuModuleLoadDataEx, )(module, image, count, options, values), module, image);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return add_module(REAL(cuModuleLoadData, )(module, image), module, image);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return add_module(REAL(cuModuleLoadFatBinary, )(module, image), module, image);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    size_t size;
    CUresult result = REAL(cuModuleLoad, )(module, path);
    if (result)
        return result;
    LOCK_STATE;
    char *image = file_read(path, MAX_IMAGE_BYTES, &size, &state.witness.diag);
    note(image && gpu_add_module(&state.gpu, *module, false, image, size, &state.witness.diag));
    free(image);
    return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options, void **values, uint32_t count,
                           CUlibraryOption *library_options, void **library_values, uint32_t library_count)
{
    CUresult result = REAL(cuLibraryLoadData, )(library, image, options, values, count, library_options, library_values,
                                                library_count);
    LOCK_STATE;
    if (!result)
        note(gpu_add_module(&state.gpu, *library, true, image, IMAGE_SIZE_UNKNOWN, &state.witness.diag));
    return result;
}

CUresult cuModuleUnload(CUmodule module)
{
    forget_module(module);
    return REAL(cuModuleUnload, )(module);
}

CUresult cuLibraryUnload(CUlibrary library)
{
    forget_module(library);
    return REAL(cuLibraryUnload, )(library);
}

/* Launches */

static bool record_on_gpu(void *launch)
{
    return gpu_record(&state.gpu, launch, &state.witness.diag);
}

static CUresult record(CUlaunchConfig config, CUstream null_stream, CUfunction function, void **args, void **extra)
{
    config.hStream = RESOLVED(config.hStream);
    if (is_capturing(config.hStream))
        return REAL(cuLaunchKernelEx, )(&config, function, args, extra);
    struct gpu_launch launch = {config, function, args, extra, CUDA_SUCCESS};
    LOCK_STATE;
    if (!witness_launch(&state.witness, record_on_gpu, &launch))
        return CUDA_ERROR_LAUNCH_FAILED;
    if (!launch.result)
        witness_count(&state.witness);
    return launch.result;
}

static CUresult refuse(const char *call, const char *cause)
{
    LOCK_STATE;
    note(diag_fail(&state.witness.diag, DIAG_UNSUPPORTED, "cannot record %s: %s", call, cause));
    return CUDA_ERROR_NOT_SUPPORTED;
}

#define SHAPE uint32_t grid_x, uint32_t grid_y, uint32_t grid_z, uint32_t x, uint32_t y, uint32_t z, uint32_t shared
#define CONFIG(...) ((CUlaunchConfig){grid_x, grid_y, grid_z, x, y, z, shared, stream, __VA_ARGS__})

// clang-format off
WITH_TWIN(cuLaunchKernel, (CUfunction function, SHAPE, CUstream stream, void **args, void **extra),
          record(CONFIG(NULL, 0), null_stream, function, args, extra))
WITH_TWIN(cuLaunchCooperativeKernel, (CUfunction function, SHAPE, CUstream stream, void **args),
          record(CONFIG(&(CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1}, 1), null_stream,
                 function, args, NULL))
WITH_TWIN(cuLaunchKernelEx, (const CUlaunchConfig *config, CUfunction function, void **args, void **extra),
          config ? record(*config, null_stream, function, args, extra) : CUDA_ERROR_INVALID_VALUE)
// clang-format on

#define REFUSED(name, cause)                             \
    CUresult refused_##name(void) SIMTLAB_SYMBOL(#name); \
    CUresult refused_##name(void)                        \
    {                                                    \
        return refuse(#name, cause);                     \
    }
#define OF_GRAPHS \
    "the driver runs a graph as a whole, which hides what each kernel reads and writes; launch them in a stream"
#define OF_OLD_LAUNCHES "the simulator could not replay it; use cuLaunchKernel"

REFUSED(cuGraphLaunch, OF_GRAPHS)
REFUSED(cuGraphLaunch_ptsz, OF_GRAPHS)
REFUSED(cuLaunch, OF_OLD_LAUNCHES)
REFUSED(cuLaunchGrid, OF_OLD_LAUNCHES)
REFUSED(cuLaunchGridAsync, OF_OLD_LAUNCHES)
REFUSED(cuLaunchCooperativeKernelMultiDevice, OF_OLD_LAUNCHES)
