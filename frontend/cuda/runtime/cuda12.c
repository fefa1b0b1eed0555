/* The spellings that CUDA 13 changed. */
#include "frontend/cuda/runtime/runtime.h"

static CUmemLocation location_of(int32_t device)
{
    return (CUmemLocation){device == cudaCpuDeviceId ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

// clang-format off
DEFINE_SYMBOL(cudaEventElapsedTime_v2, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
              cuEventElapsedTime(milliseconds, start, end))
DEFINE_SYMBOL(cudaMemAdvise, (const void *pointer, size_t size, enum cudaMemoryAdvise advice, int32_t device),
              cuMemAdvise(as_address(pointer), size, (CUmem_advise)advice, location_of(device)))
DEFINE_SYMBOL(cudaMemPrefetchAsync, (const void *pointer, size_t size, int32_t device, cudaStream_t stream),
              cuMemPrefetchAsync(as_address(pointer), size, location_of(device), 0, stream))
DEFINE_SYMBOL(cudaMemPrefetchAsync_ptsz, (const void *pointer, size_t size, int32_t device, cudaStream_t stream),
              as_cudaMemPrefetchAsync(pointer, size, device, stream ? stream : cudaStreamPerThread))
DEFINE_SYMBOL(cudaGraphAddDependencies,
              (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count),
              cuGraphAddDependencies(graph, from, to, NULL, count))
DEFINE_SYMBOL(cudaGraphRemoveDependencies,
              (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count),
              cuGraphRemoveDependencies(graph, from, to, NULL, count))
DEFINE_SYMBOL(cudaGraphGetEdges, (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count),
              cuGraphGetEdges(graph, from, to, NULL, count))
DEFINE_SYMBOL(cudaGraphNodeGetDependencies, (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count),
              cuGraphNodeGetDependencies(node, nodes, NULL, count))
DEFINE_SYMBOL(cudaStreamGetCaptureInfo_v2, (cudaStream_t stream, CUstreamCaptureStatus *state, cuuint64_t *id,
                                            cudaGraph_t *graph, const cudaGraphNode_t **tips, size_t *count),
              cuStreamGetCaptureInfo(stream, state, id, graph, tips, NULL, count))
// clang-format on
