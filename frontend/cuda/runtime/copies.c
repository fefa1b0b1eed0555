/* From the runtime's description of a copy to the driver's. */
#include "frontend/cuda/runtime/arrays.h"

struct cudaMemcpy3DParms plane_copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                    size_t height, enum cudaMemcpyKind kind)
{
    return (struct cudaMemcpy3DParms){.srcPtr = {(void *)from, from_pitch, width, height},
                                      .dstPtr = {to, to_pitch, width, height},
                                      .extent = {width, height, 1},
                                      .kind = kind};
}

static bool rows_fit(struct cudaPitchedPtr pointer, struct cudaExtent extent)
{
    return pointer.pitch >= extent.width || (extent.height <= 1 && extent.depth <= 1);
}

/* What a kind calls the host's may be any memory, since addresses are unified. */
status describe_copy(const struct cudaMemcpy3DParms *copy, CUDA_MEMCPY3D *described)
{
    REQUIRE(copy, cudaErrorInvalidValue);
    if (copy->srcArray || copy->dstArray)
        return describe_array_copy(copy, described);
    enum cudaMemcpyKind kind = copy->kind;
    REQUIRE((uint32_t)kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    REQUIRE(rows_fit(copy->srcPtr, copy->extent) && rows_fit(copy->dstPtr, copy->extent), cudaErrorInvalidPitchValue);
#define END(side, kind_on_device)                                                                                  \
    .side##XInBytes = copy->side##Pos.x, .side##Y = copy->side##Pos.y, .side##Z = copy->side##Pos.z,               \
    .side##MemoryType =                                                                                            \
        kind == kind_on_device || kind == cudaMemcpyDeviceToDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED, \
    .side##Device = as_address(copy->side##Ptr.ptr), .side##Pitch = copy->side##Ptr.pitch,                         \
    .side##Height = copy->side##Ptr.ysize
    *described =
        (CUDA_MEMCPY3D){END(src, cudaMemcpyDeviceToHost), END(dst, cudaMemcpyHostToDevice),
                        .WidthInBytes = copy->extent.width, .Height = copy->extent.height, .Depth = copy->extent.depth};
    return cudaSuccess;
}
