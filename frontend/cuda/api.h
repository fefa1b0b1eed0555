/* api.h: the part of the CUDA driver API that our libcuda.so.1 exports. Names, values and layouts are fixed by that
 * ABI. A call that is not here is not exported, so a program that needs it fails to find it. */
#ifndef FRONTEND_CUDA_API_H
#define FRONTEND_CUDA_API_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
#define RESULT(name, value, meaning) name = value,
#include "frontend/cuda/results.def"
#undef RESULT
} CUresult;

typedef enum {
    CU_JIT_WALL_TIME = 2,
    CU_JIT_INFO_LOG_BUFFER = 3,
    CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES = 4,
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6
} CUjit_option;

enum { CU_LAUNCH_PARAM_END, CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE };
enum { CU_STREAM_LEGACY = 1, CU_STREAM_PER_THREAD = 2 };

typedef int32_t CUdevice;
typedef uint64_t CUdeviceptr;
typedef struct runner *CUcontext;
typedef struct driver_module *CUmodule;
typedef struct kernel *CUfunction;
typedef struct driver_stream *CUstream;

#pragma GCC visibility push(default)

CUresult cuGetErrorName(CUresult result, const char **name);
CUresult cuGetErrorString(CUresult result, const char **meaning);

CUresult cuInit(uint32_t flags);
CUresult cuDeviceGet(CUdevice *device, int32_t ordinal);
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device);
CUresult cuCtxSetCurrent(CUcontext context);
CUresult cuCtxSynchronize(void);

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size);
CUresult cuMemFree_v2(CUdeviceptr address);
CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size);
CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size);

CUresult cuModuleLoadData(CUmodule *module, const void *image);
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, uint32_t option_count, const CUjit_option *options,
                            void **values);
CUresult cuModuleUnload(CUmodule module);
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name);

CUresult cuLaunchKernel(CUfunction function, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z, uint32_t block_x,
                        uint32_t block_y, uint32_t block_z, uint32_t shared_bytes, CUstream stream, void **args,
                        void **extra);

#pragma GCC visibility pop

#endif
