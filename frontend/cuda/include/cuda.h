/* cuda.h: the CUDA driver API as simtlab's libcuda.so.1 has it. Names, values and layouts are fixed by that ABI. */
#ifndef SIMTLAB_CUDA_H
#define SIMTLAB_CUDA_H

#include "cuda_driver_types.h"

#define CUDA_VERSION 13000

/* `version` is the suffix of the symbol that CUDA 13 gives the call. */
#define CU_CALL(name, version, parameters) CUresult name parameters SIMTLAB_SYMBOL(#name #version)
#define CU_STREAM_CALL(name, version, parameters) CUresult name parameters SIMTLAB_SYMBOL(#name #version SIMTLAB_PTSZ)
#define CU_SYNC_CALL(name, version, parameters) CUresult name parameters SIMTLAB_SYMBOL(#name #version SIMTLAB_PTDS)

SIMTLAB_BEGIN_C
// clang-format off

CU_CALL(cuInit, , (unsigned flags));
CU_CALL(cuDriverGetVersion, , (int *version));
CU_CALL(cuGetErrorName, , (CUresult result, const char **name));
CU_CALL(cuGetErrorString, , (CUresult result, const char **text));
CU_CALL(cuGetProcAddress, _v2, (const char *name, void **function, int version, cuuint64_t flags,
                                CUdriverProcAddressQueryResult *status));
CU_CALL(cuGetExportTable, , (const void **table, const CUuuid *id));
CU_CALL(cuProfilerStart, , (void));
CU_CALL(cuProfilerStop, , (void));

/* Devices */
CU_CALL(cuDeviceGet, , (CUdevice *device, int ordinal));
CU_CALL(cuDeviceGetCount, , (int *count));
CU_CALL(cuDeviceGetName, , (char *name, int length, CUdevice device));
CU_CALL(cuDeviceGetUuid, _v2, (CUuuid *uuid, CUdevice device));
CU_CALL(cuDeviceGetPCIBusId, , (char *id, int length, CUdevice device));
CU_CALL(cuDeviceTotalMem, _v2, (size_t *bytes, CUdevice device));
CU_CALL(cuDeviceGetAttribute, , (int *value, CUdevice_attribute attribute, CUdevice device));
CU_CALL(cuDeviceComputeCapability, , (int *major, int *minor, CUdevice device));
CU_CALL(cuDeviceCanAccessPeer, , (int *can, CUdevice device, CUdevice peer));

/* Contexts */
CU_CALL(cuDevicePrimaryCtxRetain, , (CUcontext *context, CUdevice device));
CU_CALL(cuDevicePrimaryCtxRelease, _v2, (CUdevice device));
CU_CALL(cuDevicePrimaryCtxReset, _v2, (CUdevice device));
CU_CALL(cuDevicePrimaryCtxSetFlags, _v2, (CUdevice device, unsigned flags));
CU_CALL(cuDevicePrimaryCtxGetState, , (CUdevice device, unsigned *flags, int *active));
CU_CALL(cuCtxCreate, _v4, (CUcontext *context, CUctxCreateParams *params, unsigned flags, CUdevice device));
CU_CALL(cuCtxDestroy, _v2, (CUcontext context));
CU_CALL(cuCtxPushCurrent, _v2, (CUcontext context));
CU_CALL(cuCtxPopCurrent, _v2, (CUcontext *context));
CU_CALL(cuCtxSetCurrent, , (CUcontext context));
CU_CALL(cuCtxGetCurrent, , (CUcontext *context));
CU_CALL(cuCtxGetDevice, , (CUdevice *device));
CU_CALL(cuCtxGetFlags, , (unsigned *flags));
CU_CALL(cuCtxGetId, , (CUcontext context, unsigned long long *id));
CU_CALL(cuCtxGetApiVersion, , (CUcontext context, unsigned *version));
CU_CALL(cuCtxSynchronize, , (void));
CU_CALL(cuCtxSetLimit, , (CUlimit limit, size_t value));
CU_CALL(cuCtxGetLimit, , (size_t *value, CUlimit limit));
CU_CALL(cuCtxSetCacheConfig, , (CUfunc_cache preference));
CU_CALL(cuCtxGetCacheConfig, , (CUfunc_cache *preference));
CU_CALL(cuCtxGetStreamPriorityRange, , (int *least, int *greatest));
CU_CALL(cuCtxResetPersistingL2Cache, , (void));
CU_CALL(cuCtxEnablePeerAccess, , (CUcontext peer, unsigned flags));
CU_CALL(cuCtxDisablePeerAccess, , (CUcontext peer));

/* Modules and linking */
CU_CALL(cuModuleLoad, , (CUmodule *module, const char *path));
CU_CALL(cuModuleLoadData, , (CUmodule *module, const void *image));
CU_CALL(cuModuleLoadDataEx, , (CUmodule *module, const void *image, unsigned option_count, CUjit_option *options,
                               void **values));
CU_CALL(cuModuleLoadFatBinary, , (CUmodule *module, const void *image));
CU_CALL(cuModuleUnload, , (CUmodule module));
CU_CALL(cuModuleGetFunction, , (CUfunction *function, CUmodule module, const char *name));
CU_CALL(cuModuleGetGlobal, _v2, (CUdeviceptr *address, size_t *size, CUmodule module, const char *name));
CU_CALL(cuLibraryLoadData, , (CUlibrary *library, const void *image, CUjit_option *options, void **values,
                              unsigned option_count, CUlibraryOption *library_options, void **library_values,
                              unsigned library_option_count));
CU_CALL(cuLibraryUnload, , (CUlibrary library));
CU_CALL(cuLibraryGetKernel, , (CUkernel *kernel, CUlibrary library, const char *name));
CU_CALL(cuLibraryGetModule, , (CUmodule *module, CUlibrary library));
CU_CALL(cuLibraryGetGlobal, , (CUdeviceptr *address, size_t *size, CUlibrary library, const char *name));
CU_CALL(cuKernelGetFunction, , (CUfunction *function, CUkernel kernel));
CU_CALL(cuKernelGetAttribute, , (int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device));
CU_CALL(cuKernelSetAttribute, , (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device));
CU_CALL(cuKernelGetName, , (const char **name, CUkernel kernel));
CU_CALL(cuKernelGetParamInfo, , (CUkernel kernel, size_t index, size_t *offset, size_t *size));
CU_CALL(cuLinkCreate, _v2, (unsigned option_count, CUjit_option *options, void **values, CUlinkState *state));
CU_CALL(cuLinkAddData, _v2, (CUlinkState state, CUjitInputType type, void *data, size_t size, const char *name,
                             unsigned option_count, CUjit_option *options, void **values));
CU_CALL(cuLinkAddFile, _v2, (CUlinkState state, CUjitInputType type, const char *path, unsigned option_count,
                             CUjit_option *options, void **values));
CU_CALL(cuLinkComplete, , (CUlinkState state, void **image, size_t *size));
CU_CALL(cuLinkDestroy, , (CUlinkState state));

/* Functions and launches */
CU_CALL(cuFuncGetAttribute, , (int *value, CUfunction_attribute attribute, CUfunction function));
CU_CALL(cuFuncSetAttribute, , (CUfunction function, CUfunction_attribute attribute, int value));
CU_CALL(cuFuncSetCacheConfig, , (CUfunction function, CUfunc_cache preference));
CU_CALL(cuFuncGetName, , (const char **name, CUfunction function));
CU_CALL(cuFuncGetParamInfo, , (CUfunction function, size_t index, size_t *offset, size_t *size));
CU_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, , (int *blocks, CUfunction function, int threads, size_t shared));
CU_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, , (int *blocks, CUfunction function, int threads,
                                                                 size_t shared, unsigned flags));
CU_CALL(cuOccupancyMaxPotentialBlockSize, , (int *blocks, int *threads, CUfunction function,
                                             CUoccupancyB2DSize shared_for, size_t shared, int most_threads));
CU_CALL(cuOccupancyMaxPotentialBlockSizeWithFlags, , (int *blocks, int *threads, CUfunction function,
                                                      CUoccupancyB2DSize shared_for, size_t shared, int most_threads,
                                                      unsigned flags));
CU_CALL(cuOccupancyAvailableDynamicSMemPerBlock, , (size_t *shared, CUfunction function, int blocks, int threads));
CU_STREAM_CALL(cuLaunchKernel, , (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                  CUstream stream, void **args, void **extra));
CU_STREAM_CALL(cuLaunchCooperativeKernel, , (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                             CUstream stream, void **args));
CU_STREAM_CALL(cuLaunchKernelEx, , (const CUlaunchConfig *config, CUfunction function, void **args, void **extra));
CU_STREAM_CALL(cuLaunchHostFunc, , (CUstream stream, CUhostFn function, void *data));

/* Memory */
CU_CALL(cuMemGetInfo, _v2, (size_t *available, size_t *total));
CU_CALL(cuMemAlloc, _v2, (CUdeviceptr *address, size_t size));
CU_CALL(cuMemAllocPitch, _v2, (CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned element));
CU_CALL(cuMemAllocManaged, , (CUdeviceptr *address, size_t size, unsigned flags));
CU_CALL(cuMemFree, _v2, (CUdeviceptr address));
CU_CALL(cuMemAllocHost, _v2, (void **pointer, size_t size));
CU_CALL(cuMemHostAlloc, , (void **pointer, size_t size, unsigned flags));
CU_CALL(cuMemFreeHost, , (void *pointer));
CU_CALL(cuMemHostRegister, _v2, (void *pointer, size_t size, unsigned flags));
CU_CALL(cuMemHostUnregister, , (void *pointer));
CU_CALL(cuMemHostGetDevicePointer, _v2, (CUdeviceptr *address, void *pointer, unsigned flags));
CU_CALL(cuMemHostGetFlags, , (unsigned *flags, void *pointer));
CU_CALL(cuMemGetAddressRange, _v2, (CUdeviceptr *base, size_t *size, CUdeviceptr address));
CU_CALL(cuPointerGetAttribute, , (void *value, CUpointer_attribute attribute, CUdeviceptr address));
CU_CALL(cuPointerGetAttributes, , (unsigned count, CUpointer_attribute *attributes, void **values,
                                   CUdeviceptr address));
CU_CALL(cuMemAdvise, _v2, (CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location));
CU_STREAM_CALL(cuMemPrefetchAsync, _v2, (CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags,
                                         CUstream stream));
CU_STREAM_CALL(cuStreamAttachMemAsync, , (CUstream stream, CUdeviceptr address, size_t size, unsigned flags));

/* Pools */
CU_STREAM_CALL(cuMemAllocAsync, , (CUdeviceptr *address, size_t size, CUstream stream));
CU_STREAM_CALL(cuMemAllocFromPoolAsync, , (CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream));
CU_STREAM_CALL(cuMemFreeAsync, , (CUdeviceptr address, CUstream stream));
CU_CALL(cuDeviceGetDefaultMemPool, , (CUmemoryPool *pool, CUdevice device));
CU_CALL(cuDeviceGetMemPool, , (CUmemoryPool *pool, CUdevice device));
CU_CALL(cuMemPoolCreate, , (CUmemoryPool *pool, const CUmemPoolProps *properties));
CU_CALL(cuMemPoolDestroy, , (CUmemoryPool pool));
CU_CALL(cuMemPoolTrimTo, , (CUmemoryPool pool, size_t kept));
CU_CALL(cuMemPoolSetAttribute, , (CUmemoryPool pool, CUmemPool_attribute attribute, void *value));
CU_CALL(cuMemPoolGetAttribute, , (CUmemoryPool pool, CUmemPool_attribute attribute, void *value));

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
CU_CALL(cuStreamCreate, , (CUstream *stream, unsigned flags));
CU_CALL(cuStreamCreateWithPriority, , (CUstream *stream, unsigned flags, int priority));
CU_CALL(cuStreamDestroy, _v2, (CUstream stream));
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
CU_CALL(cuEventCreate, , (CUevent *event, unsigned flags));
CU_CALL(cuEventDestroy, _v2, (CUevent event));
CU_STREAM_CALL(cuEventRecord, , (CUevent event, CUstream stream));
CU_STREAM_CALL(cuEventRecordWithFlags, , (CUevent event, CUstream stream, unsigned flags));
CU_CALL(cuEventQuery, , (CUevent event));
CU_CALL(cuEventSynchronize, , (CUevent event));
CU_CALL(cuEventElapsedTime, _v2, (float *milliseconds, CUevent start, CUevent end));

/* Graphs */
CU_STREAM_CALL(cuStreamBeginCapture, _v2, (CUstream stream, CUstreamCaptureMode mode));
CU_STREAM_CALL(cuStreamEndCapture, , (CUstream stream, CUgraph *graph));
CU_STREAM_CALL(cuStreamIsCapturing, , (CUstream stream, CUstreamCaptureStatus *status));
CU_STREAM_CALL(cuStreamGetCaptureInfo, _v3, (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                             CUgraph *graph, const CUgraphNode **tips, const CUgraphEdgeData **edges,
                                             size_t *count));
CU_CALL(cuThreadExchangeStreamCaptureMode, , (CUstreamCaptureMode *mode));
CU_CALL(cuGraphCreate, , (CUgraph *graph, unsigned flags));
CU_CALL(cuGraphDestroy, , (CUgraph graph));
CU_CALL(cuGraphClone, , (CUgraph *clone, CUgraph graph));
#define CU_NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count
CU_CALL(cuGraphAddEmptyNode, , (CU_NEW_NODE));
CU_CALL(cuGraphAddKernelNode, _v2, (CU_NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *params));
CU_CALL(cuGraphAddMemcpyNode, , (CU_NEW_NODE, const CUDA_MEMCPY3D *params, CUcontext context));
CU_CALL(cuGraphAddMemsetNode, , (CU_NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *params, CUcontext context));
CU_CALL(cuGraphAddHostNode, , (CU_NEW_NODE, const CUDA_HOST_NODE_PARAMS *params));
CU_CALL(cuGraphAddChildGraphNode, , (CU_NEW_NODE, CUgraph child));
CU_CALL(cuGraphAddEventRecordNode, , (CU_NEW_NODE, CUevent event));
CU_CALL(cuGraphAddEventWaitNode, , (CU_NEW_NODE, CUevent event));
CU_CALL(cuGraphAddMemAllocNode, , (CU_NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS *params));
CU_CALL(cuGraphAddMemFreeNode, , (CU_NEW_NODE, CUdeviceptr address));
CU_CALL(cuGraphAddDependencies, _v2, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                      const CUgraphEdgeData *edges, size_t count));
CU_CALL(cuGraphRemoveDependencies, _v2, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                         const CUgraphEdgeData *edges, size_t count));
CU_CALL(cuGraphDestroyNode, , (CUgraphNode node));
CU_CALL(cuGraphGetNodes, , (CUgraph graph, CUgraphNode *nodes, size_t *count));
CU_CALL(cuGraphGetRootNodes, , (CUgraph graph, CUgraphNode *nodes, size_t *count));
CU_CALL(cuGraphGetEdges, _v2, (CUgraph graph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edges,
                               size_t *count));
CU_CALL(cuGraphNodeGetType, , (CUgraphNode node, CUgraphNodeType *type));
CU_CALL(cuGraphNodeGetDependencies, _v2, (CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count));
CU_CALL(cuGraphKernelNodeGetParams, _v2, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *params));
CU_CALL(cuGraphKernelNodeSetParams, _v2, (CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params));
CU_CALL(cuGraphMemcpyNodeSetParams, , (CUgraphNode node, const CUDA_MEMCPY3D *params));
CU_CALL(cuGraphMemsetNodeSetParams, , (CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *params));
CU_CALL(cuGraphHostNodeSetParams, , (CUgraphNode node, const CUDA_HOST_NODE_PARAMS *params));
CU_CALL(cuGraphInstantiate, WithFlags, (CUgraphExec *exec, CUgraph graph, unsigned long long flags));
CU_CALL(cuGraphExecDestroy, , (CUgraphExec exec));
CU_CALL(cuGraphExecUpdate, _v2, (CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *outcome));
CU_CALL(cuGraphExecKernelNodeSetParams, _v2, (CUgraphExec exec, CUgraphNode node,
                                              const CUDA_KERNEL_NODE_PARAMS *params));
CU_CALL(cuGraphExecMemcpyNodeSetParams, , (CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *params,
                                           CUcontext context));
CU_CALL(cuGraphExecMemsetNodeSetParams, , (CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *params,
                                           CUcontext context));
CU_CALL(cuGraphExecHostNodeSetParams, , (CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *params));
CU_STREAM_CALL(cuGraphLaunch, , (CUgraphExec exec, CUstream stream));
CU_STREAM_CALL(cuGraphUpload, , (CUgraphExec exec, CUstream stream));

// clang-format on

#include "cuda_textures.h"
SIMTLAB_END_C

#endif
