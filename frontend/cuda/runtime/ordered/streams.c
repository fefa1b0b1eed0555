/* Asking about a stream and waiting for it, and what it does besides launches and copies. */
#include "frontend/cuda/runtime/runtime.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
enum { DEFAULT_LOOKUP = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM };
#else
enum { DEFAULT_LOOKUP = CU_GET_PROC_ADDRESS_DEFAULT };
#endif

static status get_device(cudaStream_t stream, int32_t *device)
{
    TRY(cuStreamGetFlags(stream, &(uint32_t){0}));
    return cuCtxGetDevice(device);
}

// clang-format off
DEFINE_CALL(cudaGetDriverEntryPointByVersion, (const char *name, void **function, uint32_t version,
                                               unsigned long long flags, enum cudaDriverEntryPointQueryResult *found),
            cuGetProcAddress(name, function, (int32_t)version, flags ? flags : DEFAULT_LOOKUP,
                             (CUdriverProcAddressQueryResult *)found))
DEFINE_CALL(cudaStreamGetFlags, (cudaStream_t stream, uint32_t *flags), cuStreamGetFlags(stream, flags))
DEFINE_CALL(cudaStreamGetPriority, (cudaStream_t stream, int32_t *priority), cuStreamGetPriority(stream, priority))
DEFINE_CALL(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id), cuStreamGetId(stream, id))
DEFINE_CALL(cudaStreamGetDevice, (cudaStream_t stream, int32_t *device), get_device(stream, device))
DEFINE_CALL(cudaStreamSetAttribute, (cudaStream_t stream, cudaStreamAttrID id, const cudaStreamAttrValue *value),
            cuStreamSetAttribute(stream, (CUstreamAttrID)id, (const CUstreamAttrValue *)value))
DEFINE_CALL(cudaStreamGetAttribute, (cudaStream_t stream, cudaStreamAttrID id, cudaStreamAttrValue *value),
            cuStreamGetAttribute(stream, (CUstreamAttrID)id, (CUstreamAttrValue *)value))
DEFINE_CALL(cudaStreamQuery, (cudaStream_t stream), cuStreamQuery(stream))
DEFINE_CALL(cudaStreamSynchronize, (cudaStream_t stream), cuStreamSynchronize(stream))
DEFINE_CALL(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, uint32_t flags),
            cuStreamWaitEvent(stream, event, flags))
DEFINE_CALL(cudaStreamAddCallback, (cudaStream_t stream, cudaStreamCallback_t callback, void *data, uint32_t flags),
            cuStreamAddCallback(stream, (CUstreamCallback)(void (*)(void))callback, data, flags))
DEFINE_CALL(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), cuEventRecord(event, stream))
DEFINE_CALL(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, uint32_t flags),
            cuEventRecordWithFlags(event, stream, flags))

DEFINE_CALL(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
            cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode))
DEFINE_CALL(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph), cuStreamEndCapture(stream, graph))
DEFINE_CALL(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *state),
            cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)state))
DEFINE_CALL(cudaStreamGetCaptureInfo,
            (cudaStream_t stream, enum cudaStreamCaptureStatus *state, unsigned long long *id, cudaGraph_t *graph,
             const cudaGraphNode_t **tips, const cudaGraphEdgeData **edges, size_t *count),
            cuStreamGetCaptureInfo(stream, (CUstreamCaptureStatus *)state, (cuuint64_t *)id, graph, tips,
                                   (const CUgraphEdgeData **)edges, count))

DEFINE_CALL(cudaMallocAsync, (void **pointer, size_t size, cudaStream_t stream),
            cuMemAllocAsync((CUdeviceptr *)pointer, size, stream))
DEFINE_CALL(cudaMallocFromPoolAsync, (void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream),
            cuMemAllocFromPoolAsync((CUdeviceptr *)pointer, size, pool, stream))
DEFINE_CALL(cudaFreeAsync, (void *pointer, cudaStream_t stream), cuMemFreeAsync(as_address(pointer), stream))
DEFINE_CALL(cudaMemPrefetchAsync,
            (const void *pointer, size_t size, struct cudaMemLocation location, uint32_t flags, cudaStream_t stream),
            cuMemPrefetchAsync(as_address(pointer), size, as_location(location), flags, stream))
DEFINE_CALL(cudaStreamAttachMemAsync, (cudaStream_t stream, void *pointer, size_t size, uint32_t flags),
            cuStreamAttachMemAsync(stream, as_address(pointer), size, flags))
// clang-format on
