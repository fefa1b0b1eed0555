/* Other releases' spellings of the calls in cuda.h. */
#include "frontend/cuda/driver/driver.h"

#define SPELLING(symbol, parameters)                         \
    CUresult as_##symbol parameters SIMTLAB_SYMBOL(#symbol); \
    CUresult as_##symbol parameters

#define SAME(symbol, call, parameters, ...) \
    SPELLING(symbol, parameters)            \
    {                                       \
        return call(__VA_ARGS__);           \
    }

static CUmemLocation location_of(CUdevice device)
{
    return (CUmemLocation){device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

// clang-format off
SAME(cuCtxCreate_v2, cuCtxCreate, (CUcontext *context, uint32_t flags, CUdevice device), context, NULL, flags, device)
SAME(cuCtxCreate_v3, cuCtxCreate, (CUcontext *context, void *affinities, int32_t count, uint32_t flags, CUdevice device),
     context, &(CUctxCreateParams){affinities, count, NULL}, flags, device)
SAME(cuDeviceGetUuid, cuDeviceGetUuid, (CUuuid *uuid, CUdevice device), uuid, device)
SAME(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease, (CUdevice device), device)
SAME(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset, (CUdevice device), device)
SAME(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags, (CUdevice device, uint32_t flags), device, flags)
SAME(cuEventElapsedTime, cuEventElapsedTime, (float *time, CUevent start, CUevent end), time, start, end)
SAME(cuGetProcAddress, cuGetProcAddress, (const char *name, void **function, int32_t version, cuuint64_t flags),
     name, function, version, flags, NULL)
SAME(cuMemAdvise, cuMemAdvise, (CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device),
     address, size, advice, location_of(device))
SAME(cuMemPrefetchAsync, cuMemPrefetchAsync, (CUdeviceptr address, size_t size, CUdevice device, CUstream stream),
     address, size, location_of(device), 0, stream)
SAME(cuGraphAddDependencies, cuGraphAddDependencies,
     (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count), graph, from, to, NULL, count)
SAME(cuGraphGetEdges, cuGraphGetEdges, (CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count),
     graph, from, to, NULL, count)
SAME(cuStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo,
     (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph, const CUgraphNode **tips,
      size_t *count), stream, status, id, graph, tips, NULL, count)
// clang-format on

/* There are no green contexts. */
SPELLING(cuStreamGetCtx_v2, (CUstream stream, CUcontext *context, void **green_context))
{
    (void)GIVE(green_context, NULL);
    return cuStreamGetCtx(stream, context);
}

/* Older releases of numba call a _v2 symbol wherever there is one, so these two may get a stray word for a context. */
static bool is_context(CUcontext context)
{
    return context && !cuCtxGetId(context, &(unsigned long long){0});
}

SPELLING(cuCtxSynchronize_v2, (CUcontext context))
{
    if (!is_context(context))
        return cuCtxSynchronize();
    TRY(cuCtxPushCurrent(context));
    CUresult result = cuCtxSynchronize();
    cuCtxPopCurrent(NULL);
    return result;
}

SPELLING(cuCtxGetDevice_v2, (CUdevice * device, CUcontext context))
{
    return is_context(context) ? GIVE(device, 0) : cuCtxGetDevice(device);
}
