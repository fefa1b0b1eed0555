/* Copies to and from the first row of an array. */
#include "frontend/cuda/driver/ordered/ordered.h"

#define AT_ARRAY(side, array, offset) \
    .side##MemoryType = CU_MEMORYTYPE_ARRAY, .side##Array = (array), .side##XInBytes = (offset)
#define AT_HOST(side, pointer) .side##MemoryType = CU_MEMORYTYPE_HOST, .side##Host = (pointer)
#define AT_DEVICE(side, address) .side##MemoryType = CU_MEMORYTYPE_DEVICE, .side##Device = (address)

static CUresult copy_row(CUDA_MEMCPY3D copy, size_t size, CUstream stream, bool waits)
{
    copy.WidthInBytes = size;
    copy.Height = copy.Depth = 1;
    return copy_in_stream(or_default(stream), &copy, waits);
}

CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void *from, size_t size)
{
    return copy_row((CUDA_MEMCPY3D){AT_ARRAY(dst, to, offset), AT_HOST(src, from)}, size, NULL, true);
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void *from, size_t size, CUstream stream)
{
    return copy_row((CUDA_MEMCPY3D){AT_ARRAY(dst, to, offset), AT_HOST(src, from)}, size, stream, false);
}

CUresult cuMemcpyAtoH(void *to, CUarray from, size_t offset, size_t size)
{
    return copy_row((CUDA_MEMCPY3D){AT_HOST(dst, to), AT_ARRAY(src, from, offset)}, size, NULL, true);
}

CUresult cuMemcpyAtoHAsync(void *to, CUarray from, size_t offset, size_t size, CUstream stream)
{
    return copy_row((CUDA_MEMCPY3D){AT_HOST(dst, to), AT_ARRAY(src, from, offset)}, size, stream, false);
}

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t size)
{
    return copy_row((CUDA_MEMCPY3D){AT_ARRAY(dst, to, offset), AT_DEVICE(src, from)}, size, NULL, true);
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t size)
{
    return copy_row((CUDA_MEMCPY3D){AT_DEVICE(dst, to), AT_ARRAY(src, from, offset)}, size, NULL, true);
}

CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size)
{
    return copy_row((CUDA_MEMCPY3D){AT_ARRAY(dst, to, to_offset), AT_ARRAY(src, from, from_offset)}, size, NULL, true);
}
