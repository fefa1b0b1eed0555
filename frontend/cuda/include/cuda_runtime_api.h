/* cuda_runtime_api.h: the CUDA runtime's C API as simtlab's libcudart has it. Names and layouts are fixed by that ABI.
 */
#ifndef SIMTLAB_CUDA_RUNTIME_API_H
#define SIMTLAB_CUDA_RUNTIME_API_H

#include "driver_types.h"

#define CUDA_DECL(name, parameters) cudaError_t name parameters SIMTLAB_SYMBOL(#name)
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
CUDA_DECL(cudaGetLastError, (void));
CUDA_DECL(cudaPeekAtLastError, (void));
const char *cudaGetErrorName(cudaError_t error) SIMTLAB_SYMBOL("cudaGetErrorName");
const char *cudaGetErrorString(cudaError_t error) SIMTLAB_SYMBOL("cudaGetErrorString");
CUDA_DECL(cudaDriverGetVersion, (int *version));
CUDA_DECL(cudaRuntimeGetVersion, (int *version));
CUDA_STREAM_CALL(cudaGetDriverEntryPointByVersion, (const char *name, void **function, unsigned version,
                 unsigned long long flags, enum cudaDriverEntryPointQueryResult *found SIMTLAB_DEFAULT(0)));
CUDA_DECL(cudaProfilerStart, (void));
CUDA_DECL(cudaProfilerStop, (void));

/* Devices */
CUDA_DECL(cudaGetDeviceCount, (int *count));
CUDA_DECL(cudaSetDevice, (int device));
CUDA_DECL(cudaGetDevice, (int *device));
CUDA_DECL(cudaChooseDevice, (int *device, const struct cudaDeviceProp *wanted));
CUDA_NEWER_CALL(cudaGetDeviceProperties, _v2, "", (struct cudaDeviceProp *properties, int device));
CUDA_DECL(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device));
CUDA_DECL(cudaDeviceGetPCIBusId, (char *id, int length, int device));
CUDA_DECL(cudaSetDeviceFlags, (unsigned flags));
CUDA_DECL(cudaGetDeviceFlags, (unsigned *flags));
CUDA_DECL(cudaDeviceSynchronize, (void));
CUDA_DECL(cudaDeviceReset, (void));
CUDA_DECL(cudaThreadSynchronize, (void));
CUDA_DECL(cudaThreadExit, (void));
CUDA_DECL(cudaDeviceSetLimit, (enum cudaLimit limit, size_t value));
CUDA_DECL(cudaDeviceGetLimit, (size_t *value, enum cudaLimit limit));
CUDA_DECL(cudaDeviceSetCacheConfig, (enum cudaFuncCache preference));
CUDA_DECL(cudaDeviceGetCacheConfig, (enum cudaFuncCache *preference));
CUDA_DECL(cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig preference));
CUDA_DECL(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest));
CUDA_DECL(cudaCtxResetPersistingL2Cache, (void));
CUDA_DECL(cudaDeviceCanAccessPeer, (int *can, int device, int peer));
CUDA_DECL(cudaDeviceEnablePeerAccess, (int peer, unsigned flags));
CUDA_DECL(cudaDeviceDisablePeerAccess, (int peer));

/* Functions and launches */
CUDA_DECL(cudaFuncGetAttributes, (struct cudaFuncAttributes *attributes, const void *kernel));
CUDA_DECL(cudaFuncSetAttribute, (const void *kernel, enum cudaFuncAttribute attribute, int value));
CUDA_DECL(cudaFuncSetCacheConfig, (const void *kernel, enum cudaFuncCache preference));
CUDA_DECL(cudaFuncGetName, (const char **name, const void *kernel));
CUDA_DECL(cudaGetKernel, (cudaKernel_t *handle, const void *kernel));
CUDA_DECL(cudaGetFuncBySymbol, (cudaFunction_t *function, const void *kernel));
CUDA_DECL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, const void *kernel, int threads, size_t shared));
CUDA_DECL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, (int *blocks, const void *kernel, int threads,
                                                                   size_t shared, unsigned flags));
CUDA_DECL(cudaOccupancyAvailableDynamicSMemPerBlock, (size_t *shared, const void *kernel, int blocks, int threads));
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
CUDA_DECL(cudaMemGetInfo, (size_t *available, size_t *total));
CUDA_DECL(cudaMalloc, (void **pointer, size_t size));
CUDA_DECL(cudaMallocPitch, (void **pointer, size_t *pitch, size_t width, size_t height));
CUDA_DECL(cudaMalloc3D, (struct cudaPitchedPtr *pointer, struct cudaExtent extent));
CUDA_DECL(cudaMallocManaged, (void **pointer, size_t size, unsigned flags SIMTLAB_DEFAULT(cudaMemAttachGlobal)));
CUDA_DECL(cudaFree, (void *pointer));
CUDA_DECL(cudaMallocHost, (void **pointer, size_t size));
CUDA_DECL(cudaHostAlloc, (void **pointer, size_t size, unsigned flags));
CUDA_DECL(cudaFreeHost, (void *pointer));
CUDA_DECL(cudaHostRegister, (void *pointer, size_t size, unsigned flags));
CUDA_DECL(cudaHostUnregister, (void *pointer));
CUDA_DECL(cudaHostGetDevicePointer, (void **device, void *pointer, unsigned flags));
CUDA_DECL(cudaHostGetFlags, (unsigned *flags, void *pointer));
CUDA_DECL(cudaPointerGetAttributes, (struct cudaPointerAttributes *attributes, const void *pointer));
CUDA_DECL(cudaGetSymbolAddress, (void **pointer, const void *symbol));
CUDA_DECL(cudaGetSymbolSize, (size_t *size, const void *symbol));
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
CUDA_DECL(cudaDeviceGetDefaultMemPool, (cudaMemPool_t *pool, int device));
CUDA_DECL(cudaDeviceGetMemPool, (cudaMemPool_t *pool, int device));
CUDA_DECL(cudaMemPoolCreate, (cudaMemPool_t *pool, const struct cudaMemPoolProps *properties));
CUDA_DECL(cudaMemPoolDestroy, (cudaMemPool_t pool));
CUDA_DECL(cudaMemPoolTrimTo, (cudaMemPool_t pool, size_t kept));
CUDA_DECL(cudaMemPoolSetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value));
CUDA_DECL(cudaMemPoolGetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value));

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
CUDA_DECL(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t size));
CUDA_DECL(cudaMemcpyPeerAsync, (void *to, int to_device, const void *from, int from_device, size_t size, CUDA_STREAM));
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
CUDA_DECL(cudaStreamCreate, (cudaStream_t *stream));
CUDA_DECL(cudaStreamCreateWithFlags, (cudaStream_t *stream, unsigned flags));
CUDA_DECL(cudaStreamCreateWithPriority, (cudaStream_t *stream, unsigned flags, int priority));
CUDA_DECL(cudaStreamDestroy, (cudaStream_t stream));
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
CUDA_DECL(cudaEventCreate, (cudaEvent_t *event));
CUDA_DECL(cudaEventCreateWithFlags, (cudaEvent_t *event, unsigned flags));
CUDA_DECL(cudaEventDestroy, (cudaEvent_t event));
CUDA_STREAM_CALL(cudaEventRecord, (cudaEvent_t event, CUDA_STREAM));
CUDA_STREAM_CALL(cudaEventRecordWithFlags, (cudaEvent_t event, CUDA_STREAM, unsigned flags SIMTLAB_DEFAULT(0)));
CUDA_DECL(cudaEventQuery, (cudaEvent_t event));
CUDA_DECL(cudaEventSynchronize, (cudaEvent_t event));
CUDA_DECL(cudaEventElapsedTime, (float *milliseconds, cudaEvent_t start, cudaEvent_t end));

/* Graphs */
CUDA_STREAM_CALL(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode));
CUDA_STREAM_CALL(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph));
CUDA_STREAM_CALL(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *state));
CUDA_NEWER_CALL(cudaStreamGetCaptureInfo, _v3, SIMTLAB_PTSZ, (cudaStream_t stream, enum cudaStreamCaptureStatus *state,
                unsigned long long *id SIMTLAB_DEFAULT(0), cudaGraph_t *graph SIMTLAB_DEFAULT(0),
                const cudaGraphNode_t **tips SIMTLAB_DEFAULT(0), const cudaGraphEdgeData **edges SIMTLAB_DEFAULT(0),
                size_t *count SIMTLAB_DEFAULT(0)));
CUDA_DECL(cudaThreadExchangeStreamCaptureMode, (enum cudaStreamCaptureMode *mode));
CUDA_DECL(cudaGraphCreate, (cudaGraph_t *graph, unsigned flags));
CUDA_DECL(cudaGraphDestroy, (cudaGraph_t graph));
CUDA_DECL(cudaGraphClone, (cudaGraph_t *clone, cudaGraph_t graph));
#define CUDA_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
CUDA_DECL(cudaGraphAddEmptyNode, (CUDA_NEW_NODE));
CUDA_DECL(cudaGraphAddKernelNode, (CUDA_NEW_NODE, const struct cudaKernelNodeParams *params));
CUDA_DECL(cudaGraphAddMemcpyNode, (CUDA_NEW_NODE, const struct cudaMemcpy3DParms *params));
CUDA_DECL(cudaGraphAddMemcpyNode1D, (CUDA_NEW_NODE, void *to, const void *from, size_t size, enum cudaMemcpyKind kind));
CUDA_DECL(cudaGraphAddMemsetNode, (CUDA_NEW_NODE, const struct cudaMemsetParams *params));
CUDA_DECL(cudaGraphAddHostNode, (CUDA_NEW_NODE, const struct cudaHostNodeParams *params));
CUDA_DECL(cudaGraphAddChildGraphNode, (CUDA_NEW_NODE, cudaGraph_t child));
CUDA_DECL(cudaGraphAddEventRecordNode, (CUDA_NEW_NODE, cudaEvent_t event));
CUDA_DECL(cudaGraphAddEventWaitNode, (CUDA_NEW_NODE, cudaEvent_t event));
CUDA_DECL(cudaGraphAddMemAllocNode, (CUDA_NEW_NODE, struct cudaMemAllocNodeParams *params));
CUDA_DECL(cudaGraphAddMemFreeNode, (CUDA_NEW_NODE, void *pointer));
CUDA_NEWER_CALL(cudaGraphAddDependencies, _v2, "", (cudaGraph_t graph, const cudaGraphNode_t *from,
                const cudaGraphNode_t *to, const cudaGraphEdgeData *edges, size_t count));
CUDA_NEWER_CALL(cudaGraphRemoveDependencies, _v2, "", (cudaGraph_t graph, const cudaGraphNode_t *from,
                const cudaGraphNode_t *to, const cudaGraphEdgeData *edges, size_t count));
CUDA_DECL(cudaGraphDestroyNode, (cudaGraphNode_t node));
CUDA_DECL(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count));
CUDA_DECL(cudaGraphGetRootNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count));
CUDA_NEWER_CALL(cudaGraphGetEdges, _v2, "", (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                cudaGraphEdgeData *edges, size_t *count));
CUDA_DECL(cudaGraphNodeGetType, (cudaGraphNode_t node, enum cudaGraphNodeType *type));
CUDA_NEWER_CALL(cudaGraphNodeGetDependencies, _v2, "", (cudaGraphNode_t node, cudaGraphNode_t *nodes,
                cudaGraphEdgeData *edges, size_t *count));
CUDA_DECL(cudaGraphKernelNodeGetParams, (cudaGraphNode_t node, struct cudaKernelNodeParams *params));
CUDA_DECL(cudaGraphKernelNodeSetParams, (cudaGraphNode_t node, const struct cudaKernelNodeParams *params));
CUDA_DECL(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t node, const struct cudaMemcpy3DParms *params));
CUDA_DECL(cudaGraphMemsetNodeSetParams, (cudaGraphNode_t node, const struct cudaMemsetParams *params));
CUDA_DECL(cudaGraphHostNodeSetParams, (cudaGraphNode_t node, const struct cudaHostNodeParams *params));
CUDA_DECL(cudaGraphInstantiate, (cudaGraphExec_t *exec, cudaGraph_t graph,
                                 unsigned long long flags SIMTLAB_DEFAULT(0)));
CUDA_DECL(cudaGraphInstantiateWithFlags, (cudaGraphExec_t *exec, cudaGraph_t graph,
                                          unsigned long long flags SIMTLAB_DEFAULT(0)));
CUDA_DECL(cudaGraphExecDestroy, (cudaGraphExec_t exec));
CUDA_DECL(cudaGraphExecUpdate, (cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *outcome));
#define CUDA_EXEC_NODE cudaGraphExec_t exec, cudaGraphNode_t node
CUDA_DECL(cudaGraphExecKernelNodeSetParams, (CUDA_EXEC_NODE, const struct cudaKernelNodeParams *params));
CUDA_DECL(cudaGraphExecMemcpyNodeSetParams, (CUDA_EXEC_NODE, const struct cudaMemcpy3DParms *params));
CUDA_DECL(cudaGraphExecMemsetNodeSetParams, (CUDA_EXEC_NODE, const struct cudaMemsetParams *params));
CUDA_DECL(cudaGraphExecHostNodeSetParams, (CUDA_EXEC_NODE, const struct cudaHostNodeParams *params));
CUDA_STREAM_CALL(cudaGraphLaunch, (cudaGraphExec_t exec, cudaStream_t stream));
CUDA_STREAM_CALL(cudaGraphUpload, (cudaGraphExec_t exec, cudaStream_t stream));

// clang-format on

#include "cuda_runtime_textures.h"
SIMTLAB_END_C

#endif
