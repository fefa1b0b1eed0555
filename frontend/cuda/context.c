/* Starting the driver, and its one device and context. */
#include "frontend/cuda/driver.h"
#include "frontend/spool.h"

static struct driver the_driver = {.lock = PTHREAD_MUTEX_INITIALIZER};

static CUresult check_need(const struct driver *driver, enum driver_need need)
{
    if (need >= NEED_INIT && !driver->initialised)
        return CUDA_ERROR_NOT_INITIALIZED;
    if (need < NEED_CONTEXT)
        return CUDA_SUCCESS;
    return pthread_getspecific(driver->current_context) ? driver->sticky_error : CUDA_ERROR_INVALID_CONTEXT;
}

struct driver *driver_enter(enum driver_need need, CUresult *result)
{
    pthread_mutex_lock(&the_driver.lock);
    *result = check_need(&the_driver, need);
    return &the_driver;
}

CUresult driver_leave(struct driver *driver, CUresult result)
{
    pthread_mutex_unlock(&driver->lock);
    return result;
}

static bool spool_record(void *context, json_t *launch, struct diag *diag)
{
    (void)context;
    return spool_append(launch, diag);
}

static CUresult initialise(struct driver *driver)
{
    struct run_settings settings;
    const struct run_hooks hooks = {.record = spool_record};
    if (!spool_announce(&driver->diag) || !settings_import(&settings, &driver->diag) ||
        !runner_open(&driver->runner, &settings, &hooks, &driver->diag))
        return driver_fail(driver, CUDA_ERROR_NO_DEVICE);
    if (pthread_key_create(&driver->current_context, NULL) != 0) {
        runner_close(&driver->runner);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    driver->initialised = true;
    return CUDA_SUCCESS;
}

CUresult cuInit(uint32_t flags)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_NOTHING, &result);
    if (flags)
        result = CUDA_ERROR_INVALID_VALUE;
    else if (!driver->initialised)
        result = initialise(driver);
    return driver_leave(driver, result);
}

static CUresult get_device(CUdevice *device, int32_t ordinal)
{
    if (!device)
        return CUDA_ERROR_INVALID_VALUE;
    if (ordinal != 0)
        return CUDA_ERROR_INVALID_DEVICE;
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int32_t ordinal)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_INIT, &result);
    return driver_leave(driver, result ? result : get_device(device, ordinal));
}

static CUresult retain_context(struct driver *driver, CUcontext *context, CUdevice device)
{
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    if (device != 0)
        return CUDA_ERROR_INVALID_DEVICE;
    driver->context_retained = true;
    *context = &driver->runner;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_INIT, &result);
    return driver_leave(driver, result ? result : retain_context(driver, context, device));
}

static CUresult set_context(struct driver *driver, CUcontext context)
{
    if (context && (context != &driver->runner || !driver->context_retained))
        return CUDA_ERROR_INVALID_CONTEXT;
    return pthread_setspecific(driver->current_context, context) == 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_INIT, &result);
    return driver_leave(driver, result ? result : set_context(driver, context));
}

/* Launches hold the lock until they end, so taking it is the wait. */
CUresult cuCtxSynchronize(void)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    return driver_leave(driver, result);
}
