/* Each thread's context and last error. */
#include <pthread.h>

#include "frontend/cuda/runtime/runtime.h"

static _Thread_local cudaError_t last_error;

static struct {
    pthread_mutex_t lock;
    CUcontext context;
    bool is_retained; /* false again after a reset */
} primary = {.lock = PTHREAD_MUTEX_INITIALIZER};

cudaError_t runtime_note(status result)
{
    if (result && result != cudaErrorNotReady)
        last_error = (cudaError_t)result;
    return (cudaError_t)result;
}

static status use_primary_context(void)
{
    TRY(cuInit(0));
    pthread_mutex_lock(&primary.lock);
    status result = primary.is_retained ? CUDA_SUCCESS : cuDevicePrimaryCtxRetain(&primary.context, 0);
    __atomic_store_n(&primary.is_retained, !result, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&primary.lock);
    return result ? result : (status)cuCtxSetCurrent(primary.context);
}

status runtime_start(void)
{
    CUcontext current;
    bool is_retained = __atomic_load_n(&primary.is_retained, __ATOMIC_ACQUIRE);
    if (cuCtxGetCurrent(&current) || !current || (!is_retained && current == primary.context))
        return use_primary_context();
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int32_t device)
{
    status result = cuInit(0);
    return runtime_note(result ? result : device ? cudaErrorInvalidDevice : use_primary_context());
}

cudaError_t cudaDeviceReset(void)
{
    status result = cuInit(0);
    pthread_mutex_lock(&primary.lock);
    if (!result && primary.is_retained)
        result = cuDevicePrimaryCtxRelease(0);
    __atomic_store_n(&primary.is_retained, false, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&primary.lock);
    return runtime_note(result ? result : (status)cuDevicePrimaryCtxReset(0));
}

cudaError_t cudaThreadExit(void)
{
    return cudaDeviceReset();
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

static const struct error_text {
    cudaError_t error;
    const char *name, *text;
} error_texts[] = {
#define CUDA_RUNTIME_CODE(value, name, text) {name, #name, text},
#define CUDA_CODE(value, driver_name, name, text) {name, #name, text},
#include "frontend/cuda/include/cuda_errors.def"
    {.name = "unrecognized error code", .text = "unrecognized error code"},
};

static const struct error_text *find_text(cudaError_t error)
{
    size_t i = 0;
    while (i + 1 < sizeof error_texts / sizeof *error_texts && error_texts[i].error != error)
        i++;
    return &error_texts[i];
}

const char *cudaGetErrorName(cudaError_t error)
{
    return find_text(error)->name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return find_text(error)->text;
}

/* By this the redirecting library knows to leave us alone. */
void mark_as_ours(void) SIMTLAB_SYMBOL("__cudaIsSimtlab");
void mark_as_ours(void)
{
}
