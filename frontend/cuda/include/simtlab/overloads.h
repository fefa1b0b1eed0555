/* overloads.h: the runtime's calls as C++ has them, taking typed pointers, kernels and variables. */

template <class _T> inline cudaError_t cudaMalloc(_T **pointer, size_t size)
{
    return cudaMalloc((void **)pointer, size);
}

template <class _T>
inline cudaError_t cudaMallocManaged(_T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal)
{
    return cudaMallocManaged((void **)pointer, size, flags);
}

template <class _T> inline cudaError_t cudaMallocPitch(_T **pointer, size_t *pitch, size_t width, size_t height)
{
    return cudaMallocPitch((void **)pointer, pitch, width, height);
}

template <class _T> inline cudaError_t cudaHostAlloc(_T **pointer, size_t size, unsigned flags)
{
    return cudaHostAlloc((void **)pointer, size, flags);
}

template <class _T> inline cudaError_t cudaMallocHost(_T **pointer, size_t size, unsigned flags = 0)
{
    return cudaHostAlloc((void **)pointer, size, flags);
}

template <class _T> inline cudaError_t cudaHostGetDevicePointer(_T **device, void *pointer, unsigned flags)
{
    return cudaHostGetDevicePointer((void **)device, pointer, flags);
}

template <class _T> inline cudaError_t cudaMallocAsync(_T **pointer, size_t size, cudaStream_t stream)
{
    return cudaMallocAsync((void **)pointer, size, stream);
}

template <class _T>
inline cudaError_t cudaMallocFromPoolAsync(_T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream)
{
    return cudaMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

template <class _T>
inline cudaError_t cudaMallocAsync(_T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream)
{
    return cudaMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

template <class _T>
inline cudaError_t cudaMemcpyToSymbol(const _T &symbol, const void *from, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return cudaMemcpyToSymbol((const void *)&symbol, from, size, offset, kind);
}

template <class _T>
inline cudaError_t cudaMemcpyToSymbolAsync(const _T &symbol, const void *from, size_t size, size_t offset = 0,
                                           cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0)
{
    return cudaMemcpyToSymbolAsync((const void *)&symbol, from, size, offset, kind, stream);
}

template <class _T>
inline cudaError_t cudaMemcpyFromSymbol(void *to, const _T &symbol, size_t size, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return cudaMemcpyFromSymbol(to, (const void *)&symbol, size, offset, kind);
}

template <class _T>
inline cudaError_t cudaMemcpyFromSymbolAsync(void *to, const _T &symbol, size_t size, size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0)
{
    return cudaMemcpyFromSymbolAsync(to, (const void *)&symbol, size, offset, kind, stream);
}

template <class _T> inline cudaError_t cudaGetSymbolAddress(void **pointer, const _T &symbol)
{
    return cudaGetSymbolAddress(pointer, (const void *)&symbol);
}

template <class _T> inline cudaError_t cudaGetSymbolSize(size_t *size, const _T &symbol)
{
    return cudaGetSymbolSize(size, (const void *)&symbol);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
    return cudaEventCreateWithFlags(event, flags);
}

/* These three are as before CUDA 13, which is how textbooks have them. */
inline cudaMemLocation __simtlab_location(int device)
{
    return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device < 0 ? 0 : device};
}

inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t stream = 0)
{
    return cudaMemPrefetchAsync(pointer, size, __simtlab_location(device), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice, int device)
{
    return cudaMemAdvise(pointer, size, advice, __simtlab_location(device));
}

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph, cudaGraphNode_t *, char *, size_t)
{
    return cudaGraphInstantiate(exec, graph, 0);
}

template <class _Kernel> inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, _Kernel *kernel)
{
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}

template <class _Kernel>
inline cudaError_t cudaFuncSetAttribute(_Kernel *kernel, cudaFuncAttribute attribute, int value)
{
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

template <class _Kernel> inline cudaError_t cudaFuncSetCacheConfig(_Kernel *kernel, cudaFuncCache preference)
{
    return cudaFuncSetCacheConfig((const void *)kernel, preference);
}

template <class _Kernel>
inline cudaError_t cudaLaunchKernel(_Kernel *kernel, dim3 grid, dim3 block, void **args, size_t shared = 0,
                                    cudaStream_t stream = 0)
{
    return cudaLaunchKernel((const void *)kernel, grid, block, args, shared, stream);
}

template <class _Kernel>
inline cudaError_t cudaLaunchCooperativeKernel(_Kernel *kernel, dim3 grid, dim3 block, void **args, size_t shared = 0,
                                               cudaStream_t stream = 0)
{
    return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, args, shared, stream);
}

template <class... _Parameters, class... _Given>
inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(_Parameters...), _Given... given)
{
    return [&](_Parameters... converted) {
        void *args[] = {(void *)&converted..., nullptr};
        return cudaLaunchKernelExC(config, (const void *)kernel, args);
    }(given...);
}

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, _Kernel *kernel, int threads,
                                                                 size_t shared)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared);
}

/* The largest of the block sizes that put most threads on an SM, and the grid that then fills the chip. */
template <class _Kernel, class _SharedBytes>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, _Kernel *kernel,
                                                                  _SharedBytes shared_for, int limit = 0)
{
    cudaFuncAttributes attributes;
    int device = 0, sms = 0, warp = 0, best_blocks = 0;
    cudaError_t error = cudaSuccess;
    if ((error = cudaGetDevice(&device)) || (error = cudaFuncGetAttributes(&attributes, kernel)) ||
        (error = cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device)) ||
        (error = cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device)))
        return error;
    *block = 0;
    int threads = limit > 0 && limit < attributes.maxThreadsPerBlock ? limit : attributes.maxThreadsPerBlock;
    for (int blocks = 0; threads > 0 && !error; threads = (threads - 1) / warp * warp) {
        error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_for(threads));
        if (blocks * threads > best_blocks * *block) {
            best_blocks = blocks;
            *block = threads;
        }
    }
    *grid = best_blocks * sms;
    return error;
}

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, _Kernel *kernel, size_t shared = 0,
                                                      int limit = 0)
{
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        grid, block, kernel, [=](int) { return shared; }, limit);
}
