/* The many spellings of a copy and a fill. */
#include "frontend/cuda/driver/ordered/ordered.h"

static CUresult copy_line(CUmemorytype to_type, CUdeviceptr to, CUmemorytype from_type, CUdeviceptr from, size_t size,
                          CUstream stream, bool waits)
{
    const CUDA_MEMCPY3D copy = {.srcMemoryType = from_type,
                                .srcDevice = from,
                                .dstMemoryType = to_type,
                                .dstDevice = to,
                                .WidthInBytes = size,
                                .Height = 1,
                                .Depth = 1};
    return copy_in_stream(or_default(stream), &copy, waits);
}

#define LINE_CALLS(name, To, TO_TYPE, From, FROM_TYPE)                                                             \
    CUresult name(To to, From from, size_t size)                                                                   \
    {                                                                                                              \
        return copy_line(CU_MEMORYTYPE_##TO_TYPE, (uintptr_t)to, CU_MEMORYTYPE_##FROM_TYPE, (uintptr_t)from, size, \
                         NULL, true);                                                                              \
    }                                                                                                              \
    CUresult name##Async(To to, From from, size_t size, CUstream stream)                                           \
    {                                                                                                              \
        return copy_line(CU_MEMORYTYPE_##TO_TYPE, (uintptr_t)to, CU_MEMORYTYPE_##FROM_TYPE, (uintptr_t)from, size, \
                         stream, false);                                                                           \
    }
LINE_CALLS(cuMemcpy, CUdeviceptr, UNIFIED, CUdeviceptr, UNIFIED)
LINE_CALLS(cuMemcpyHtoD, CUdeviceptr, DEVICE, const void *, UNIFIED)
LINE_CALLS(cuMemcpyDtoH, void *, UNIFIED, CUdeviceptr, DEVICE)
LINE_CALLS(cuMemcpyDtoD, CUdeviceptr, DEVICE, CUdeviceptr, DEVICE)

static CUresult copy_plane(const CUDA_MEMCPY2D *plane, CUstream stream, bool waits)
{
    REQUIRE(plane, CUDA_ERROR_INVALID_VALUE);
#define END(side)                                                                                                    \
    .side##XInBytes = plane->side##XInBytes, .side##Y = plane->side##Y, .side##MemoryType = plane->side##MemoryType, \
    .side##Host = plane->side##Host, .side##Device = plane->side##Device, .side##Array = plane->side##Array,         \
    .side##Pitch = plane->side##Pitch
    const CUDA_MEMCPY3D copy = {END(src), END(dst), .WidthInBytes = plane->WidthInBytes, .Height = plane->Height,
                                .Depth = 1};
    return copy_in_stream(or_default(stream), &copy, waits);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy)
{
    return copy_plane(copy, NULL, true);
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy)
{
    return copy_plane(copy, NULL, true);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    return copy_plane(copy, stream, false);
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *copy)
{
    return copy_in_stream(or_default(NULL), copy, true);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    return copy_in_stream(or_default(stream), copy, false);
}

#define FILL_CALLS(bits)                                                                                               \
    CUresult cuMemsetD2D##bits(CUdeviceptr to, size_t pitch, uint##bits##_t value, size_t width, size_t height)        \
    {                                                                                                                  \
        return fill_in_stream(or_default(NULL),                                                                        \
                              &(CUDA_MEMSET_NODE_PARAMS){to, pitch, value, sizeof value, width, height}, true);        \
    }                                                                                                                  \
    CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, uint##bits##_t value, size_t width, size_t height, \
                                      CUstream stream)                                                                 \
    {                                                                                                                  \
        return fill_in_stream(or_default(stream),                                                                      \
                              &(CUDA_MEMSET_NODE_PARAMS){to, pitch, value, sizeof value, width, height}, false);       \
    }                                                                                                                  \
    CUresult cuMemsetD##bits(CUdeviceptr to, uint##bits##_t value, size_t count)                                       \
    {                                                                                                                  \
        return cuMemsetD2D##bits(to, 0, value, count, 1);                                                              \
    }                                                                                                                  \
    CUresult cuMemsetD##bits##Async(CUdeviceptr to, uint##bits##_t value, size_t count, CUstream stream)               \
    {                                                                                                                  \
        return cuMemsetD2D##bits##Async(to, 0, value, count, 1, stream);                                               \
    }
FILL_CALLS(8)
FILL_CALLS(16)
FILL_CALLS(32)
