/* Device memory and copies. */
#include <string.h>

#include "frontend/cuda/driver.h"

static CUresult allocate(struct driver *driver, CUdeviceptr *address, size_t size)
{
    if (!address || !size)
        return CUDA_ERROR_INVALID_VALUE;
    /* Programs probe for the largest size that fits, so this failure is not printed. */
    bool allocated = device_alloc(driver->runner.device, NULL, size, address, &driver->diag);
    return allocated ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    return driver_leave(driver, result ? result : allocate(driver, address, size));
}

/* A wrong address from the host is a wrong argument, not a kernel's fault. */
static CUresult refuse_address(struct driver *driver)
{
    driver->diag.kind = DIAG_BAD_INPUT;
    return driver_fail(driver, CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    if (!result && address && !device_free(driver->runner.device, address, &driver->diag))
        result = refuse_address(driver);
    return driver_leave(driver, result);
}

/* One of `host_to` and `host_from` is NULL. */
static CUresult copy(struct driver *driver, CUdeviceptr address, void *host_to, const void *host_from, size_t size)
{
    if (!size)
        return CUDA_SUCCESS;
    if (!host_to && !host_from)
        return CUDA_ERROR_INVALID_VALUE;
    void *mapped = device_map(driver->runner.device, address, size, &driver->diag);
    if (!mapped)
        return refuse_address(driver);
    memcpy(host_to ? host_to : mapped, host_from ? host_from : mapped, size);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    return driver_leave(driver, result ? result : copy(driver, to, NULL, from, size));
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size)
{
    CUresult result;
    struct driver *driver = driver_enter(NEED_CONTEXT, &result);
    return driver_leave(driver, result ? result : copy(driver, from, to, NULL, size));
}
