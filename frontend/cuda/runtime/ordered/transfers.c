/* Copies and fills. Each has a form that waits and one that takes a stream. */
#include "frontend/cuda/runtime/runtime.h"

struct order {
    bool waits;
    cudaStream_t stream;
};

static status copy_line(void *to, const void *from, size_t size, enum cudaMemcpyKind kind, struct order order)
{
    CUdeviceptr target = as_address(to), source = as_address(from);
    switch (kind) {
    case cudaMemcpyHostToDevice:
        return order.waits ? cuMemcpyHtoD(target, from, size) : cuMemcpyHtoDAsync(target, from, size, order.stream);
    case cudaMemcpyDeviceToHost:
        return order.waits ? cuMemcpyDtoH(to, source, size) : cuMemcpyDtoHAsync(to, source, size, order.stream);
    case cudaMemcpyDeviceToDevice:
        return order.waits ? cuMemcpyDtoD(target, source, size) : cuMemcpyDtoDAsync(target, source, size, order.stream);
    case cudaMemcpyHostToHost:
    case cudaMemcpyDefault:
        return order.waits ? cuMemcpy(target, source, size) : cuMemcpyAsync(target, source, size, order.stream);
    }
    return cudaErrorInvalidMemcpyDirection;
}

static status copy_volume(const struct cudaMemcpy3DParms *copy, struct order order)
{
    CUDA_MEMCPY3D described;
    TRY(describe_copy(copy, &described));
    return order.waits ? cuMemcpy3D(&described) : cuMemcpy3DAsync(&described, order.stream);
}

static status copy_plane(struct cudaMemcpy3DParms copy, struct order order)
{
    return copy_volume(&copy, order);
}

/* `natural` is the kind that has the variable on the right side. */
static status copy_variable(const void *symbol, size_t offset, void *other, size_t size, enum cudaMemcpyKind kind,
                            enum cudaMemcpyKind natural, struct order order)
{
    char *start;
    size_t bytes;
    if (!size)
        return cudaSuccess;
    TRY(find_variable(symbol, (CUdeviceptr *)&start, &bytes));
    REQUIRE(offset <= bytes && size <= bytes - offset, cudaErrorInvalidValue);
    REQUIRE(kind == natural || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    return natural == cudaMemcpyHostToDevice ? copy_line(start + offset, other, size, kind, order)
                                             : copy_line(other, start + offset, size, kind, order);
}

static status fill(struct cudaPitchedPtr to, int32_t value, struct cudaExtent extent, struct order order)
{
    for (size_t z = 0; z < extent.depth && extent.width && extent.height; z++) {
        CUdeviceptr slice = as_address(to.ptr) + z * to.pitch * to.ysize;
        if (extent.height == 1)
            TRY(order.waits ? cuMemsetD8(slice, (uint8_t)value, extent.width)
                            : cuMemsetD8Async(slice, (uint8_t)value, extent.width, order.stream));
        else
            TRY(order.waits
                    ? cuMemsetD2D8(slice, to.pitch, (uint8_t)value, extent.width, extent.height)
                    : cuMemsetD2D8Async(slice, to.pitch, (uint8_t)value, extent.width, extent.height, order.stream));
    }
    return cudaSuccess;
}

#define UNWRAP(...) __VA_ARGS__
#define DEFINE_BOTH(name, parameters, function, ...)                                 \
    DEFINE_CALL(name, parameters, function(__VA_ARGS__, (struct order){true, NULL})) \
    DEFINE_CALL(name##Async, (UNWRAP parameters, cudaStream_t stream),               \
                function(__VA_ARGS__, (struct order){false, stream}))

// clang-format off
DEFINE_BOTH(cudaMemcpy, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
            copy_line, to, from, size, kind)
DEFINE_BOTH(cudaMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                           enum cudaMemcpyKind kind),
            copy_plane, plane_copy(to, to_pitch, from, from_pitch, width, height, kind))
DEFINE_BOTH(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), copy_volume, copy)
DEFINE_BOTH(cudaMemcpyToSymbol,
            (const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind),
            copy_variable, symbol, offset, (void *)from, size, kind, cudaMemcpyHostToDevice)
DEFINE_BOTH(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind),
            copy_variable, symbol, offset, to, size, kind, cudaMemcpyDeviceToHost)
DEFINE_BOTH(cudaMemset, (void *to, int32_t value, size_t size),
            fill, (struct cudaPitchedPtr){.ptr = to}, value, (struct cudaExtent){size, 1, 1})
DEFINE_BOTH(cudaMemset2D, (void *to, size_t pitch, int32_t value, size_t width, size_t height),
            fill, (struct cudaPitchedPtr){to, pitch, width, height}, value, (struct cudaExtent){width, height, 1})
DEFINE_BOTH(cudaMemset3D, (struct cudaPitchedPtr to, int32_t value, struct cudaExtent extent), fill, to, value, extent)
// clang-format on
