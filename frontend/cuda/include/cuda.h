/* cuda.h: the CUDA driver API as simtlab's libcuda.so.1 has it. Names, values and layouts are fixed by that ABI. */
#ifndef SIMTLAB_CUDA_H
#define SIMTLAB_CUDA_H

#include "cuda_driver_types.h"

#define CUDA_VERSION 13000

/* `version` is the suffix of the symbol that CUDA 13 gives the call. */
#define CU_DECL(name, version, parameters) CUresult name parameters SIMTLAB_SYMBOL(#name #version)
#define CU_STREAM_CALL(name, version, parameters) CUresult name parameters SIMTLAB_SYMBOL(#name #version SIMTLAB_PTSZ)
#define CU_SYNC_CALL(name, version, parameters) CUresult name parameters SIMTLAB_SYMBOL(#name #version SIMTLAB_PTDS)

SIMTLAB_BEGIN_C
// clang-format off

CU_DECL(cuInit, , (unsigned flags));
CU_DECL(cuDriverGetVersion, , (int *version));
CU_DECL(cuGetErrorName, , (CUresult result, const char **name));
CU_DECL(cuGetErrorString, , (CUresult result, const char **text));
CU_DECL(cuGetProcAddress, _v2, (const char *name, void **function, int version, cuuint64_t flags,
                                CUdriverProcAddressQueryResult *status));
CU_DECL(cuGetExportTable, , (const void **table, const CUuuid *id));
CU_DECL(cuProfilerStart, , (void));
CU_DECL(cuProfilerStop, , (void));

/* Devices */
CU_DECL(cuDeviceGet, , (CUdevice *device, int ordinal));
CU_DECL(cuDeviceGetCount, , (int *count));
CU_DECL(cuDeviceGetName, , (char *name, int length, CUdevice device));
CU_DECL(cuDeviceGetUuid, _v2, (CUuuid *uuid, CUdevice device));
CU_DECL(cuDeviceGetPCIBusId, , (char *id, int length, CUdevice device));
CU_DECL(cuDeviceTotalMem, _v2, (size_t *bytes, CUdevice device));
CU_DECL(cuDeviceGetAttribute, , (int *value, CUdevice_attribute attribute, CUdevice device));
CU_DECL(cuDeviceComputeCapability, , (int *major, int *minor, CUdevice device));
CU_DECL(cuDeviceCanAccessPeer, , (int *can, CUdevice device, CUdevice peer));

/* Contexts */
CU_DECL(cuDevicePrimaryCtxRetain, , (CUcontext *context, CUdevice device));
CU_DECL(cuDevicePrimaryCtxRelease, _v2, (CUdevice device));
CU_DECL(cuDevicePrimaryCtxReset, _v2, (CUdevice device));
CU_DECL(cuDevicePrimaryCtxSetFlags, _v2, (CUdevice device, unsigned flags));
CU_DECL(cuDevicePrimaryCtxGetState, , (CUdevice device, unsigned *flags, int *active));
CU_DECL(cuCtxCreate, _v4, (CUcontext *context, CUctxCreateParams *params, unsigned flags, CUdevice device));
CU_DECL(cuCtxDestroy, _v2, (CUcontext context));
CU_DECL(cuCtxPushCurrent, _v2, (CUcontext context));
CU_DECL(cuCtxPopCurrent, _v2, (CUcontext *context));
CU_DECL(cuCtxSetCurrent, , (CUcontext context));
CU_DECL(cuCtxGetCurrent, , (CUcontext *context));
CU_DECL(cuCtxGetDevice, , (CUdevice *device));
CU_DECL(cuCtxGetFlags, , (unsigned *flags));
CU_DECL(cuCtxGetId, , (CUcontext context, unsigned long long *id));
CU_DECL(cuCtxGetApiVersion, , (CUcontext context, unsigned *version));
CU_DECL(cuCtxSynchronize, , (void));
CU_DECL(cuCtxSetLimit, , (CUlimit limit, size_t value));
CU_DECL(cuCtxGetLimit, , (size_t *value, CUlimit limit));
CU_DECL(cuCtxSetCacheConfig, , (CUfunc_cache preference));
CU_DECL(cuCtxGetCacheConfig, , (CUfunc_cache *preference));
CU_DECL(cuCtxGetStreamPriorityRange, , (int *least, int *greatest));
CU_DECL(cuCtxResetPersistingL2Cache, , (void));
CU_DECL(cuCtxEnablePeerAccess, , (CUcontext peer, unsigned flags));
CU_DECL(cuCtxDisablePeerAccess, , (CUcontext peer));

/* Modules and linking */
CU_DECL(cuModuleLoad, , (CUmodule *module, const char *path));
CU_DECL(cuModuleLoadData, , (CUmodule *module, const void *image));
CU_DECL(cuModuleLoadDataEx, , (CUmodule *module, const void *image, unsigned option_count, CUjit_option *options,
                               void **values));
CU_DECL(cuModuleLoadFatBinary, , (CUmodule *module, const void *image));
CU_DECL(cuModuleUnload, , (CUmodule module));
CU_DECL(cuModuleGetFunction, , (CUfunction *function, CUmodule module, const char *name));
CU_DECL(cuModuleGetGlobal, _v2, (CUdeviceptr *address, size_t *size, CUmodule module, const char *name));
CU_DECL(cuLibraryLoadData, , (CUlibrary *library, const void *image, CUjit_option *options, void **values,
                              unsigned option_count, CUlibraryOption *library_options, void **library_values,
                              unsigned library_option_count));
CU_DECL(cuLibraryUnload, , (CUlibrary library));
CU_DECL(cuLibraryGetKernel, , (CUkernel *kernel, CUlibrary library, const char *name));
CU_DECL(cuLibraryGetModule, , (CUmodule *module, CUlibrary library));
CU_DECL(cuLibraryGetGlobal, , (CUdeviceptr *address, size_t *size, CUlibrary library, const char *name));
CU_DECL(cuKernelGetFunction, , (CUfunction *function, CUkernel kernel));
CU_DECL(cuKernelGetAttribute, , (int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device));
CU_DECL(cuKernelSetAttribute, , (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device));
CU_DECL(cuKernelGetName, , (const char **name, CUkernel kernel));
CU_DECL(cuKernelGetParamInfo, , (CUkernel kernel, size_t index, size_t *offset, size_t *size));
CU_DECL(cuLinkCreate, _v2, (unsigned option_count, CUjit_option *options, void **values, CUlinkState *state));
CU_DECL(cuLinkAddData, _v2, (CUlinkState state, CUjitInputType type, void *data, size_t size, const char *name,
                             unsigned option_count, CUjit_option *options, void **values));
CU_DECL(cuLinkAddFile, _v2, (CUlinkState state, CUjitInputType type, const char *path, unsigned option_count,
                             CUjit_option *options, void **values));
CU_DECL(cuLinkComplete, , (CUlinkState state, void **image, size_t *size));
CU_DECL(cuLinkDestroy, , (CUlinkState state));

/* Functions and launches */
CU_DECL(cuFuncGetAttribute, , (int *value, CUfunction_attribute attribute, CUfunction function));
CU_DECL(cuFuncSetAttribute, , (CUfunction function, CUfunction_attribute attribute, int value));
CU_DECL(cuFuncSetCacheConfig, , (CUfunction function, CUfunc_cache preference));
CU_DECL(cuFuncGetName, , (const char **name, CUfunction function));
CU_DECL(cuFuncGetParamInfo, , (CUfunction function, size_t index, size_t *offset, size_t *size));
CU_DECL(cuOccupancyMaxActiveBlocksPerMultiprocessor, , (int *blocks, CUfunction function, int threads, size_t shared));
CU_DECL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, , (int *blocks, CUfunction function, int threads,
                                                                 size_t shared, unsigned flags));
CU_DECL(cuOccupancyMaxPotentialBlockSize, , (int *blocks, int *threads, CUfunction function,
                                             CUoccupancyB2DSize shared_for, size_t shared, int most_threads));
CU_DECL(cuOccupancyMaxPotentialBlockSizeWithFlags, , (int *blocks, int *threads, CUfunction function,
                                                      CUoccupancyB2DSize shared_for, size_t shared, int most_threads,
                                                      unsigned flags));
CU_DECL(cuOccupancyAvailableDynamicSMemPerBlock, , (size_t *shared, CUfunction function, int blocks, int threads));
CU_STREAM_CALL(cuLaunchKernel, , (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                  CUstream stream, void **args, void **extra));
CU_STREAM_CALL(cuLaunchCooperativeKernel, , (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                             CUstream stream, void **args));
CU_STREAM_CALL(cuLaunchKernelEx, , (const CUlaunchConfig *config, CUfunction function, void **args, void **extra));
CU_STREAM_CALL(cuLaunchHostFunc, , (CUstream stream, CUhostFn function, void *data));

/* Memory */
CU_DECL(cuMemGetInfo, _v2, (size_t *available, size_t *total));
CU_DECL(cuMemAlloc, _v2, (CUdeviceptr *address, size_t size));
CU_DECL(cuMemAllocPitch, _v2, (CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned element));
CU_DECL(cuMemAllocManaged, , (CUdeviceptr *address, size_t size, unsigned flags));
CU_DECL(cuMemFree, _v2, (CUdeviceptr address));
CU_DECL(cuMemAllocHost, _v2, (void **pointer, size_t size));
CU_DECL(cuMemHostAlloc, , (void **pointer, size_t size, unsigned flags));
CU_DECL(cuMemFreeHost, , (void *pointer));
CU_DECL(cuMemHostRegister, _v2, (void *pointer, size_t size, unsigned flags));
CU_DECL(cuMemHostUnregister, , (void *pointer));
CU_DECL(cuMemHostGetDevicePointer, _v2, (CUdeviceptr *address, void *pointer, unsigned flags));
CU_DECL(cuMemHostGetFlags, , (unsigned *flags, void *pointer));
CU_DECL(cuMemGetAddressRange, _v2, (CUdeviceptr *base, size_t *size, CUdeviceptr address));
CU_DECL(cuPointerGetAttribute, , (void *value, CUpointer_attribute attribute, CUdeviceptr address));
CU_DECL(cuPointerGetAttributes, , (unsigned count, CUpointer_attribute *attributes, void **values,
                                   CUdeviceptr address));
CU_DECL(cuMemAdvise, _v2, (CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location));
CU_STREAM_CALL(cuMemPrefetchAsync, _v2, (CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags,
                                         CUstream stream));
CU_STREAM_CALL(cuStreamAttachMemAsync, , (CUstream stream, CUdeviceptr address, size_t size, unsigned flags));

/* Pools */
CU_STREAM_CALL(cuMemAllocAsync, , (CUdeviceptr *address, size_t size, CUstream stream));
CU_STREAM_CALL(cuMemAllocFromPoolAsync, , (CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream));
CU_STREAM_CALL(cuMemFreeAsync, , (CUdeviceptr address, CUstream stream));
CU_DECL(cuDeviceGetDefaultMemPool, , (CUmemoryPool *pool, CUdevice device));
CU_DECL(cuDeviceGetMemPool, , (CUmemoryPool *pool, CUdevice device));
CU_DECL(cuMemPoolCreate, , (CUmemoryPool *pool, const CUmemPoolProps *properties));
CU_DECL(cuMemPoolDestroy, , (CUmemoryPool pool));
CU_DECL(cuMemPoolTrimTo, , (CUmemoryPool pool, size_t kept));
CU_DECL(cuMemPoolSetAttribute, , (CUmemoryPool pool, CUmemPool_attribute attribute, void *value));
CU_DECL(cuMemPoolGetAttribute, , (CUmemoryPool pool, CUmemPool_attribute attribute, void *value));

/* Copies and fills */
CU_SYNC_CALL(cuMemcpy, , (CUdeviceptr to, CUdeviceptr from, size_t size));
CU_SYNC_CALL(cuMemcpyHtoD, _v2, (CUdeviceptr to, const void *from, size_t size));
CU_SYNC_CALL(cuMemcpyDtoH, _v2, (void *to, CUdeviceptr from, size_t size));
CU_SYNC_CALL(cuMemcpyDtoD, _v2, (CUdeviceptr to, CUdeviceptr from, size_t size));
CU_SYNC_CALL(cuMemcpy2D, _v2, (const CUDA_MEMCPY2D *copy));
CU_SYNC_CALL(cuMemcpy2DUnaligned, _v2, (const CUDA_MEMCPY2D *copy));
CU_SYNC_CALL(cuMemcpy3D, _v2, (const CUDA_MEMCPY3D *copy));
CU_STREAM_CALL(cuMemcpyAsync, , (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream));
CU_STREAM_CALL(cuMemcpyHtoDAsync, _v2, (CUdeviceptr to, const void *from, size_t size, CUstream stream));
CU_STREAM_CALL(cuMemcpyDtoHAsync, _v2, (void *to, CUdeviceptr from, size_t size, CUstream stream));
CU_STREAM_CALL(cuMemcpyDtoDAsync, _v2, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream));
CU_STREAM_CALL(cuMemcpy2DAsync, _v2, (const CUDA_MEMCPY2D *copy, CUstream stream));
CU_STREAM_CALL(cuMemcpy3DAsync, _v2, (const CUDA_MEMCPY3D *copy, CUstream stream));
#define CU_FILL_CALLS(bits)                                                                                            \
    CU_SYNC_CALL(cuMemsetD##bits, _v2, (CUdeviceptr to, uint##bits##_t value, size_t count));                          \
    CU_SYNC_CALL(cuMemsetD2D##bits, _v2, (CUdeviceptr to, size_t pitch, uint##bits##_t value, size_t width,            \
                                          size_t height));                                                             \
    CU_STREAM_CALL(cuMemsetD##bits##Async, , (CUdeviceptr to, uint##bits##_t value, size_t count, CUstream stream));   \
    CU_STREAM_CALL(cuMemsetD2D##bits##Async, , (CUdeviceptr to, size_t pitch, uint##bits##_t value, size_t width,      \
                                                size_t height, CUstream stream))
CU_FILL_CALLS(8);
CU_FILL_CALLS(16);
CU_FILL_CALLS(32);

/* Streams and events */
CU_DECL(cuStreamCreate, , (CUstream *stream, unsigned flags));
CU_DECL(cuStreamCreateWithPriority, , (CUstream *stream, unsigned flags, int priority));
CU_DECL(cuStreamDestroy, _v2, (CUstream stream));
CU_STREAM_CALL(cuStreamGetFlags, , (CUstream stream, unsigned *flags));
CU_STREAM_CALL(cuStreamGetPriority, , (CUstream stream, int *priority));
CU_STREAM_CALL(cuStreamGetId, , (CUstream stream, unsigned long long *id));
CU_STREAM_CALL(cuStreamGetDevice, , (CUstream stream, CUdevice *device));
CU_STREAM_CALL(cuStreamGetCtx, , (CUstream stream, CUcontext *context));
CU_STREAM_CALL(cuStreamSetAttribute, , (CUstream stream, CUstreamAttrID attribute, const CUstreamAttrValue *value));
CU_STREAM_CALL(cuStreamGetAttribute, , (CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue *value));
CU_STREAM_CALL(cuStreamQuery, , (CUstream stream));
CU_STREAM_CALL(cuStreamSynchronize, , (CUstream stream));
CU_STREAM_CALL(cuStreamWaitEvent, , (CUstream stream, CUevent event, unsigned flags));
CU_STREAM_CALL(cuStreamAddCallback, , (CUstream stream, CUstreamCallback callback, void *data, unsigned flags));
CU_DECL(cuEventCreate, , (CUevent *event, unsigned flags));
CU_DECL(cuEventDestroy, _v2, (CUevent event));
CU_STREAM_CALL(cuEventRecord, , (CUevent event, CUstream stream));
CU_STREAM_CALL(cuEventRecordWithFlags, , (CUevent event, CUstream stream, unsigned flags));
CU_DECL(cuEventQuery, , (CUevent event));
CU_DECL(cuEventSynchronize, , (CUevent event));
CU_DECL(cuEventElapsedTime, _v2, (float *milliseconds, CUevent start, CUevent end));

/* Graphs */
CU_STREAM_CALL(cuStreamBeginCapture, _v2, (CUstream stream, CUstreamCaptureMode mode));
CU_STREAM_CALL(cuStreamEndCapture, , (CUstream stream, CUgraph *graph));
CU_STREAM_CALL(cuStreamIsCapturing, , (CUstream stream, CUstreamCaptureStatus *status));
CU_STREAM_CALL(cuStreamGetCaptureInfo, _v3, (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                             CUgraph *graph, const CUgraphNode **tips, const CUgraphEdgeData **edges,
                                             size_t *count));
CU_DECL(cuThreadExchangeStreamCaptureMode, , (CUstreamCaptureMode *mode));
CU_DECL(cuGraphCreate, , (CUgraph *graph, unsigned flags));
CU_DECL(cuGraphDestroy, , (CUgraph graph));
CU_DECL(cuGraphClone, , (CUgraph *clone, CUgraph graph));
#define CU_NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count
CU_DECL(cuGraphAddEmptyNode, , (CU_NEW_NODE));
CU_DECL(cuGraphAddKernelNode, _v2, (CU_NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *params));
CU_DECL(cuGraphAddMemcpyNode, , (CU_NEW_NODE, const CUDA_MEMCPY3D *params, CUcontext context));
CU_DECL(cuGraphAddMemsetNode, , (CU_NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *params, CUcontext context));
CU_DECL(cuGraphAddHostNode, , (CU_NEW_NODE, const CUDA_HOST_NODE_PARAMS *params));
CU_DECL(cuGraphAddChildGraphNode, , (CU_NEW_NODE, CUgraph child));
CU_DECL(cuGraphAddEventRecordNode, , (CU_NEW_NODE, CUevent event));
CU_DECL(cuGraphAddEventWaitNode, , (CU_NEW_NODE, CUevent event));
CU_DECL(cuGraphAddMemAllocNode, , (CU_NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS *params));
CU_DECL(cuGraphAddMemFreeNode, , (CU_NEW_NODE, CUdeviceptr address));
CU_DECL(cuGraphAddDependencies, _v2, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                      const CUgraphEdgeData *edges, size_t count));
CU_DECL(cuGraphRemoveDependencies, _v2, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                         const CUgraphEdgeData *edges, size_t count));
CU_DECL(cuGraphDestroyNode, , (CUgraphNode node));
CU_DECL(cuGraphGetNodes, , (CUgraph graph, CUgraphNode *nodes, size_t *count));
CU_DECL(cuGraphGetRootNodes, , (CUgraph graph, CUgraphNode *nodes, size_t *count));
CU_DECL(cuGraphGetEdges, _v2, (CUgraph graph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edges,
                               size_t *count));
CU_DECL(cuGraphNodeGetType, , (CUgraphNode node, CUgraphNodeType *type));
CU_DECL(cuGraphNodeGetDependencies, _v2, (CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count));
CU_DECL(cuGraphKernelNodeGetParams, _v2, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *params));
CU_DECL(cuGraphKernelNodeSetParams, _v2, (CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params));
CU_DECL(cuGraphMemcpyNodeSetParams, , (CUgraphNode node, const CUDA_MEMCPY3D *params));
CU_DECL(cuGraphMemsetNodeSetParams, , (CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *params));
CU_DECL(cuGraphHostNodeSetParams, , (CUgraphNode node, const CUDA_HOST_NODE_PARAMS *params));
CU_DECL(cuGraphInstantiate, WithFlags, (CUgraphExec *exec, CUgraph graph, unsigned long long flags));
CU_DECL(cuGraphExecDestroy, , (CUgraphExec exec));
CU_DECL(cuGraphExecUpdate, _v2, (CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *outcome));
CU_DECL(cuGraphExecKernelNodeSetParams, _v2, (CUgraphExec exec, CUgraphNode node,
                                              const CUDA_KERNEL_NODE_PARAMS *params));
CU_DECL(cuGraphExecMemcpyNodeSetParams, , (CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *params,
                                           CUcontext context));
CU_DECL(cuGraphExecMemsetNodeSetParams, , (CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *params,
                                           CUcontext context));
CU_DECL(cuGraphExecHostNodeSetParams, , (CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *params));
CU_STREAM_CALL(cuGraphLaunch, , (CUgraphExec exec, CUstream stream));
CU_STREAM_CALL(cuGraphUpload, , (CUgraphExec exec, CUstream stream));

// clang-format on

#include "cuda_textures.h"
SIMTLAB_END_C

#endif
