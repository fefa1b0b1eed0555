/* cuda_runtime_api.h: the CUDA runtime's C API as simtlab's libcudart has it. Names and layouts are fixed by that ABI.
 */
#ifndef SIMTLAB_CUDA_RUNTIME_API_H
#define SIMTLAB_CUDA_RUNTIME_API_H

#include "driver_types.h"

#define CUDA_CALL(name, parameters) cudaError_t name parameters SIMTLAB_SYMBOL(#name)
#define CUDA_STREAM_CALL(name, parameters) cudaError_t name parameters SIMTLAB_SYMBOL(#name SIMTLAB_PTSZ)
#define CUDA_SYNC_CALL(name, parameters) cudaError_t name parameters SIMTLAB_SYMBOL(#name SIMTLAB_PTDS)

/* The symbol that CUDA 12 has for a call as CUDA 13 declares it. */
#if CUDART_VERSION < 13000
#define CUDA_NEWER_CALL(name, version, twin, parameters) cudaError_t name parameters SIMTLAB_SYMBOL(#name #version twin)
#else
#define CUDA_NEWER_CALL(name, version, twin, parameters) cudaError_t name parameters SIMTLAB_SYMBOL(#name twin)
#endif

#define CUDA_STREAM cudaStream_t stream SIMTLAB_DEFAULT(0)

SIMTLAB_BEGIN_C
// clang-format off

/* Errors and versions */
CUDA_CALL(cudaGetLastError, (void));
CUDA_CALL(cudaPeekAtLastError, (void));
const char *cudaGetErrorName(cudaError_t error) SIMTLAB_SYMBOL("cudaGetErrorName");
const char *cudaGetErrorString(cudaError_t error) SIMTLAB_SYMBOL("cudaGetErrorString");
CUDA_CALL(cudaDriverGetVersion, (int *version));
CUDA_CALL(cudaRuntimeGetVersion, (int *version));
CUDA_STREAM_CALL(cudaGetDriverEntryPointByVersion, (const char *name, void **function, unsigned version,
                 unsigned long long flags, enum cudaDriverEntryPointQueryResult *found SIMTLAB_DEFAULT(0)));
CUDA_CALL(cudaProfilerStart, (void));
CUDA_CALL(cudaProfilerStop, (void));

/* Devices */
CUDA_CALL(cudaGetDeviceCount, (int *count));
CUDA_CALL(cudaSetDevice, (int device));
CUDA_CALL(cudaGetDevice, (int *device));
CUDA_CALL(cudaChooseDevice, (int *device, const struct cudaDeviceProp *wanted));
CUDA_NEWER_CALL(cudaGetDeviceProperties, _v2, "", (struct cudaDeviceProp *properties, int device));
CUDA_CALL(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device));
CUDA_CALL(cudaDeviceGetPCIBusId, (char *id, int length, int device));
CUDA_CALL(cudaSetDeviceFlags, (unsigned flags));
CUDA_CALL(cudaGetDeviceFlags, (unsigned *flags));
CUDA_CALL(cudaDeviceSynchronize, (void));
CUDA_CALL(cudaDeviceReset, (void));
CUDA_CALL(cudaThreadSynchronize, (void));
CUDA_CALL(cudaThreadExit, (void));
CUDA_CALL(cudaDeviceSetLimit, (enum cudaLimit limit, size_t value));
CUDA_CALL(cudaDeviceGetLimit, (size_t *value, enum cudaLimit limit));
CUDA_CALL(cudaDeviceSetCacheConfig, (enum cudaFuncCache preference));
CUDA_CALL(cudaDeviceGetCacheConfig, (enum cudaFuncCache *preference));
CUDA_CALL(cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig preference));
CUDA_CALL(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest));
CUDA_CALL(cudaCtxResetPersistingL2Cache, (void));
CUDA_CALL(cudaDeviceCanAccessPeer, (int *can, int device, int peer));
CUDA_CALL(cudaDeviceEnablePeerAccess, (int peer, unsigned flags));
CUDA_CALL(cudaDeviceDisablePeerAccess, (int peer));

/* Functions and launches */
CUDA_CALL(cudaFuncGetAttributes, (struct cudaFuncAttributes *attributes, const void *kernel));
CUDA_CALL(cudaFuncSetAttribute, (const void *kernel, enum cudaFuncAttribute attribute, int value));
CUDA_CALL(cudaFuncSetCacheConfig, (const void *kernel, enum cudaFuncCache preference));
CUDA_CALL(cudaFuncGetName, (const char **name, const void *kernel));
CUDA_CALL(cudaGetKernel, (cudaKernel_t *handle, const void *kernel));
CUDA_CALL(cudaGetFuncBySymbol, (cudaFunction_t *function, const void *kernel));
CUDA_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, const void *kernel, int threads, size_t shared));
CUDA_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, (int *blocks, const void *kernel, int threads,
                                                                   size_t shared, unsigned flags));
CUDA_CALL(cudaOccupancyAvailableDynamicSMemPerBlock, (size_t *shared, const void *kernel, int blocks, int threads));
CUDA_STREAM_CALL(cudaLaunchKernel, (const void *kernel, dim3 grid, dim3 block, void **args,
                                    size_t shared SIMTLAB_DEFAULT(0), CUDA_STREAM));
CUDA_STREAM_CALL(cudaLaunchCooperativeKernel, (const void *kernel, dim3 grid, dim3 block, void **args,
                                               size_t shared SIMTLAB_DEFAULT(0), CUDA_STREAM));
CUDA_STREAM_CALL(cudaLaunchKernelExC, (const cudaLaunchConfig_t *config, const void *kernel, void **args));
CUDA_STREAM_CALL(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data));

/* What <<<...>>> becomes; the name is the compilers' choice. */
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared SIMTLAB_DEFAULT(0), CUDA_STREAM) // NOLINT
    SIMTLAB_SYMBOL("__cudaPushCallConfiguration");

/* Memory */
CUDA_CALL(cudaMemGetInfo, (size_t *available, size_t *total));
CUDA_CALL(cudaMalloc, (void **pointer, size_t size));
CUDA_CALL(cudaMallocPitch, (void **pointer, size_t *pitch, size_t width, size_t height));
CUDA_CALL(cudaMalloc3D, (struct cudaPitchedPtr *pointer, struct cudaExtent extent));
CUDA_CALL(cudaMallocManaged, (void **pointer, size_t size, unsigned flags SIMTLAB_DEFAULT(cudaMemAttachGlobal)));
CUDA_CALL(cudaFree, (void *pointer));
CUDA_CALL(cudaMallocHost, (void **pointer, size_t size));
CUDA_CALL(cudaHostAlloc, (void **pointer, size_t size, unsigned flags));
CUDA_CALL(cudaFreeHost, (void *pointer));
CUDA_CALL(cudaHostRegister, (void *pointer, size_t size, unsigned flags));
CUDA_CALL(cudaHostUnregister, (void *pointer));
CUDA_CALL(cudaHostGetDevicePointer, (void **device, void *pointer, unsigned flags));
CUDA_CALL(cudaHostGetFlags, (unsigned *flags, void *pointer));
CUDA_CALL(cudaPointerGetAttributes, (struct cudaPointerAttributes *attributes, const void *pointer));
CUDA_CALL(cudaGetSymbolAddress, (void **pointer, const void *symbol));
CUDA_CALL(cudaGetSymbolSize, (size_t *size, const void *symbol));
CUDA_NEWER_CALL(cudaMemAdvise, _v2, "", (const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                                         struct cudaMemLocation location));
CUDA_NEWER_CALL(cudaMemPrefetchAsync, _v2, SIMTLAB_PTSZ, (const void *pointer, size_t size,
                                                          struct cudaMemLocation location, unsigned flags,
                                                          CUDA_STREAM));
CUDA_STREAM_CALL(cudaStreamAttachMemAsync, (cudaStream_t stream, void *pointer, size_t size SIMTLAB_DEFAULT(0),
                                            unsigned flags SIMTLAB_DEFAULT(cudaMemAttachSingle)));

/* Pools */
CUDA_STREAM_CALL(cudaMallocAsync, (void **pointer, size_t size, cudaStream_t stream));
CUDA_STREAM_CALL(cudaMallocFromPoolAsync, (void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream));
CUDA_STREAM_CALL(cudaFreeAsync, (void *pointer, cudaStream_t stream));
CUDA_CALL(cudaDeviceGetDefaultMemPool, (cudaMemPool_t *pool, int device));
CUDA_CALL(cudaDeviceGetMemPool, (cudaMemPool_t *pool, int device));
CUDA_CALL(cudaMemPoolCreate, (cudaMemPool_t *pool, const struct cudaMemPoolProps *properties));
CUDA_CALL(cudaMemPoolDestroy, (cudaMemPool_t pool));
CUDA_CALL(cudaMemPoolTrimTo, (cudaMemPool_t pool, size_t kept));
CUDA_CALL(cudaMemPoolSetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value));
CUDA_CALL(cudaMemPoolGetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value));

/* Copies and fills */
CUDA_SYNC_CALL(cudaMemcpy, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind));
CUDA_SYNC_CALL(cudaMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind));
CUDA_SYNC_CALL(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy));
CUDA_SYNC_CALL(cudaMemcpyToSymbol, (const void *symbol, const void *from, size_t size, size_t offset SIMTLAB_DEFAULT(0),
                                    enum cudaMemcpyKind kind SIMTLAB_DEFAULT(cudaMemcpyHostToDevice)));
CUDA_SYNC_CALL(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t size, size_t offset SIMTLAB_DEFAULT(0),
                                      enum cudaMemcpyKind kind SIMTLAB_DEFAULT(cudaMemcpyDeviceToHost)));
CUDA_SYNC_CALL(cudaMemset, (void *to, int value, size_t size));
CUDA_SYNC_CALL(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height));
CUDA_SYNC_CALL(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent extent));
CUDA_CALL(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t size));
CUDA_CALL(cudaMemcpyPeerAsync, (void *to, int to_device, const void *from, int from_device, size_t size, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemcpyAsync, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemcpy2DAsync, (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                     size_t height, enum cudaMemcpyKind kind, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemcpy3DAsync, (const struct cudaMemcpy3DParms *copy, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemcpyToSymbolAsync, (const void *symbol, const void *from, size_t size, size_t offset,
                                           enum cudaMemcpyKind kind, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemcpyFromSymbolAsync, (void *to, const void *symbol, size_t size, size_t offset,
                                             enum cudaMemcpyKind kind, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemsetAsync, (void *to, int value, size_t size, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemset2DAsync, (void *to, size_t pitch, int value, size_t width, size_t height, CUDA_STREAM));
CUDA_STREAM_CALL(cudaMemset3DAsync, (struct cudaPitchedPtr to, int value, struct cudaExtent extent, CUDA_STREAM));

/* Streams and events */
CUDA_CALL(cudaStreamCreate, (cudaStream_t *stream));
CUDA_CALL(cudaStreamCreateWithFlags, (cudaStream_t *stream, unsigned flags));
CUDA_CALL(cudaStreamCreateWithPriority, (cudaStream_t *stream, unsigned flags, int priority));
CUDA_CALL(cudaStreamDestroy, (cudaStream_t stream));
CUDA_STREAM_CALL(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags));
CUDA_STREAM_CALL(cudaStreamGetPriority, (cudaStream_t stream, int *priority));
CUDA_STREAM_CALL(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id));
CUDA_STREAM_CALL(cudaStreamGetDevice, (cudaStream_t stream, int *device));
CUDA_STREAM_CALL(cudaStreamSetAttribute, (cudaStream_t stream, cudaStreamAttrID id, const cudaStreamAttrValue *value));
CUDA_STREAM_CALL(cudaStreamGetAttribute, (cudaStream_t stream, cudaStreamAttrID id, cudaStreamAttrValue *value));
CUDA_STREAM_CALL(cudaStreamQuery, (cudaStream_t stream));
CUDA_STREAM_CALL(cudaStreamSynchronize, (cudaStream_t stream));
CUDA_STREAM_CALL(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags SIMTLAB_DEFAULT(0)));
CUDA_STREAM_CALL(cudaStreamAddCallback, (cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                         unsigned flags));
CUDA_CALL(cudaEventCreate, (cudaEvent_t *event));
CUDA_CALL(cudaEventCreateWithFlags, (cudaEvent_t *event, unsigned flags));
CUDA_CALL(cudaEventDestroy, (cudaEvent_t event));
CUDA_STREAM_CALL(cudaEventRecord, (cudaEvent_t event, CUDA_STREAM));
CUDA_STREAM_CALL(cudaEventRecordWithFlags, (cudaEvent_t event, CUDA_STREAM, unsigned flags SIMTLAB_DEFAULT(0)));
CUDA_CALL(cudaEventQuery, (cudaEvent_t event));
CUDA_CALL(cudaEventSynchronize, (cudaEvent_t event));
CUDA_CALL(cudaEventElapsedTime, (float *milliseconds, cudaEvent_t start, cudaEvent_t end));

/* Graphs */
CUDA_STREAM_CALL(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode));
CUDA_STREAM_CALL(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph));
CUDA_STREAM_CALL(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *state));
CUDA_NEWER_CALL(cudaStreamGetCaptureInfo, _v3, SIMTLAB_PTSZ, (cudaStream_t stream, enum cudaStreamCaptureStatus *state,
                unsigned long long *id SIMTLAB_DEFAULT(0), cudaGraph_t *graph SIMTLAB_DEFAULT(0),
                const cudaGraphNode_t **tips SIMTLAB_DEFAULT(0), const cudaGraphEdgeData **edges SIMTLAB_DEFAULT(0),
                size_t *count SIMTLAB_DEFAULT(0)));
CUDA_CALL(cudaThreadExchangeStreamCaptureMode, (enum cudaStreamCaptureMode *mode));
CUDA_CALL(cudaGraphCreate, (cudaGraph_t *graph, unsigned flags));
CUDA_CALL(cudaGraphDestroy, (cudaGraph_t graph));
CUDA_CALL(cudaGraphClone, (cudaGraph_t *clone, cudaGraph_t graph));
#define CUDA_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
CUDA_CALL(cudaGraphAddEmptyNode, (CUDA_NEW_NODE));
CUDA_CALL(cudaGraphAddKernelNode, (CUDA_NEW_NODE, const struct cudaKernelNodeParams *params));
CUDA_CALL(cudaGraphAddMemcpyNode, (CUDA_NEW_NODE, const struct cudaMemcpy3DParms *params));
CUDA_CALL(cudaGraphAddMemcpyNode1D, (CUDA_NEW_NODE, void *to, const void *from, size_t size, enum cudaMemcpyKind kind));
CUDA_CALL(cudaGraphAddMemsetNode, (CUDA_NEW_NODE, const struct cudaMemsetParams *params));
CUDA_CALL(cudaGraphAddHostNode, (CUDA_NEW_NODE, const struct cudaHostNodeParams *params));
CUDA_CALL(cudaGraphAddChildGraphNode, (CUDA_NEW_NODE, cudaGraph_t child));
CUDA_CALL(cudaGraphAddEventRecordNode, (CUDA_NEW_NODE, cudaEvent_t event));
CUDA_CALL(cudaGraphAddEventWaitNode, (CUDA_NEW_NODE, cudaEvent_t event));
CUDA_CALL(cudaGraphAddMemAllocNode, (CUDA_NEW_NODE, struct cudaMemAllocNodeParams *params));
CUDA_CALL(cudaGraphAddMemFreeNode, (CUDA_NEW_NODE, void *pointer));
CUDA_NEWER_CALL(cudaGraphAddDependencies, _v2, "", (cudaGraph_t graph, const cudaGraphNode_t *from,
                const cudaGraphNode_t *to, const cudaGraphEdgeData *edges, size_t count));
CUDA_NEWER_CALL(cudaGraphRemoveDependencies, _v2, "", (cudaGraph_t graph, const cudaGraphNode_t *from,
                const cudaGraphNode_t *to, const cudaGraphEdgeData *edges, size_t count));
CUDA_CALL(cudaGraphDestroyNode, (cudaGraphNode_t node));
CUDA_CALL(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count));
CUDA_CALL(cudaGraphGetRootNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count));
CUDA_NEWER_CALL(cudaGraphGetEdges, _v2, "", (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                cudaGraphEdgeData *edges, size_t *count));
CUDA_CALL(cudaGraphNodeGetType, (cudaGraphNode_t node, enum cudaGraphNodeType *type));
CUDA_NEWER_CALL(cudaGraphNodeGetDependencies, _v2, "", (cudaGraphNode_t node, cudaGraphNode_t *nodes,
                cudaGraphEdgeData *edges, size_t *count));
CUDA_CALL(cudaGraphKernelNodeGetParams, (cudaGraphNode_t node, struct cudaKernelNodeParams *params));
CUDA_CALL(cudaGraphKernelNodeSetParams, (cudaGraphNode_t node, const struct cudaKernelNodeParams *params));
CUDA_CALL(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t node, const struct cudaMemcpy3DParms *params));
CUDA_CALL(cudaGraphMemsetNodeSetParams, (cudaGraphNode_t node, const struct cudaMemsetParams *params));
CUDA_CALL(cudaGraphHostNodeSetParams, (cudaGraphNode_t node, const struct cudaHostNodeParams *params));
CUDA_CALL(cudaGraphInstantiate, (cudaGraphExec_t *exec, cudaGraph_t graph,
                                 unsigned long long flags SIMTLAB_DEFAULT(0)));
CUDA_CALL(cudaGraphInstantiateWithFlags, (cudaGraphExec_t *exec, cudaGraph_t graph,
                                          unsigned long long flags SIMTLAB_DEFAULT(0)));
CUDA_CALL(cudaGraphExecDestroy, (cudaGraphExec_t exec));
CUDA_CALL(cudaGraphExecUpdate, (cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *outcome));
#define CUDA_EXEC_NODE cudaGraphExec_t exec, cudaGraphNode_t node
CUDA_CALL(cudaGraphExecKernelNodeSetParams, (CUDA_EXEC_NODE, const struct cudaKernelNodeParams *params));
CUDA_CALL(cudaGraphExecMemcpyNodeSetParams, (CUDA_EXEC_NODE, const struct cudaMemcpy3DParms *params));
CUDA_CALL(cudaGraphExecMemsetNodeSetParams, (CUDA_EXEC_NODE, const struct cudaMemsetParams *params));
CUDA_CALL(cudaGraphExecHostNodeSetParams, (CUDA_EXEC_NODE, const struct cudaHostNodeParams *params));
CUDA_STREAM_CALL(cudaGraphLaunch, (cudaGraphExec_t exec, cudaStream_t stream));
CUDA_STREAM_CALL(cudaGraphUpload, (cudaGraphExec_t exec, cudaStream_t stream));

// clang-format on

#include "cuda_runtime_textures.h"
SIMTLAB_END_C

#endif
