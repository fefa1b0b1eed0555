/* Copies and fills of up to three dimensions. */
#include <stdlib.h>
#include <string.h>

#include "frontend/cuda/driver/arrays.h"

enum { MAX_KEPT_BYTES = 64 << 10 };

static bool is_empty(struct transfer_shape shape)
{
    return !shape.width || !shape.height || !shape.depth;
}

static uint64_t volume(struct transfer_shape shape)
{
    return shape.width * shape.height * shape.depth;
}

/* One end of a copy, as CUDA_MEMCPY3D gives it. */
struct copy_end {
    CUmemorytype type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    uint64_t x, y, z, pitch, height;
};

static CUresult locate(struct driver *driver, struct copy_end end, struct transfer_shape shape, struct region *region)
{
    enum { NULL_PAGE = 4096 };
    if (end.type == CU_MEMORYTYPE_ARRAY)
        return array_locate(driver, end.array, end.x, end.y, end.z, shape, region);
    REQUIRE(end.type >= CU_MEMORYTYPE_HOST && end.type <= CU_MEMORYTYPE_UNIFIED, CUDA_ERROR_INVALID_VALUE);
    REQUIRE((shape.height == 1 && shape.depth == 1 && !end.pitch) ||
                (end.pitch >= shape.width && end.pitch <= INT32_MAX),
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(shape.depth == 1 || (end.height >= shape.height && end.height <= UINT32_MAX), CUDA_ERROR_INVALID_VALUE);
    *region = (struct region){.pitch = end.pitch, .slice_pitch = end.pitch * end.height};
    region->address = (end.type == CU_MEMORYTYPE_HOST ? (uintptr_t)end.host : end.device) + end.x + end.y * end.pitch +
                      end.z * region->slice_pitch;
    uint128 span =
        (uint128)(shape.depth - 1) * region->slice_pitch + (uint128)(shape.height - 1) * end.pitch + shape.width;
    REQUIRE(span <= INT64_MAX, CUDA_ERROR_INVALID_VALUE);
    struct allocation allocation = device_find(driver->runner.device, region->address);
    bool may_be_host =
        end.type != CU_MEMORYTYPE_DEVICE && !is_device_address(region->address) && region->address >= NULL_PAGE;
    /* Part of a host buffer may have been registered. */
    region->is_pageable = may_be_host && (!allocation.size || allocation.is_host_visible) &&
                          region->address + span > allocation.address + allocation.size;
    region->is_on_host = region->is_pageable || allocation.is_host_visible;
    if (region->is_pageable || device_map(driver->runner.device, region->address, (uint64_t)span, &driver->diag))
        return CUDA_SUCCESS;
    return report_failure(&driver->diag, CUDA_ERROR_INVALID_VALUE);
}

CUresult plan_copy(struct driver *driver, const CUDA_MEMCPY3D *params, struct operation *operation)
{
    *operation = (struct operation){.type = CU_GRAPH_NODE_TYPE_MEMCPY};
    REQUIRE(params, CUDA_ERROR_INVALID_VALUE);
    struct transfer_shape shape = {params->WidthInBytes, params->Height, params->Depth};
    if (is_empty(shape))
        return CUDA_SUCCESS;
    operation->transfer.shape = shape;
    TRY(locate(driver,
               (struct copy_end){params->srcMemoryType, params->srcHost, params->srcDevice, params->srcArray,
                                 params->srcXInBytes, params->srcY, params->srcZ, params->srcPitch, params->srcHeight},
               shape, &operation->transfer.from));
    return locate(driver,
                  (struct copy_end){params->dstMemoryType, params->dstHost, params->dstDevice, params->dstArray,
                                    params->dstXInBytes, params->dstY, params->dstZ, params->dstPitch,
                                    params->dstHeight},
                  shape, &operation->transfer.to);
}

CUresult plan_fill(struct driver *driver, const CUDA_MEMSET_NODE_PARAMS *params, struct operation *operation)
{
    *operation = (struct operation){.type = CU_GRAPH_NODE_TYPE_MEMSET};
    REQUIRE(params && params->elementSize <= 4 && is_power_of_two(params->elementSize) &&
                params->dst % params->elementSize == 0 && params->width <= INT64_MAX / 4,
            CUDA_ERROR_INVALID_VALUE);
    struct transfer_shape shape = {params->width * params->elementSize, params->height, 1};
    if (is_empty(shape))
        return CUDA_SUCCESS;
    operation->transfer.shape = shape;
    operation->transfer.pattern = params->value;
    operation->transfer.pattern_bytes = params->elementSize;
    return locate(driver,
                  (struct copy_end){.type = CU_MEMORYTYPE_DEVICE, .device = params->dst, .pitch = params->pitch}, shape,
                  &operation->transfer.to);
}

static bool move_row(struct device *device, const struct operation *operation, uint64_t to, uint64_t from,
                     struct diag *diag)
{
    uint64_t width = operation->transfer.shape.width;
    bool to_pageable = operation->transfer.to.is_pageable;
    if (operation->type == CU_GRAPH_NODE_TYPE_MEMSET)
        return device_fill(device, to, width, &operation->transfer.pattern, operation->transfer.pattern_bytes, diag);
    if (!operation->transfer.from.is_pageable)
        return to_pageable ? device_read(device, host_pointer(to), from, width, diag)
                           : device_copy(device, to, from, width, diag);
    return to_pageable ? memmove(host_pointer(to), host_pointer(from), width) != NULL
                       : device_write(device, to, host_pointer(from), width, diag);
}

static uint64_t row_address(struct region region, struct transfer_shape shape, uint64_t row)
{
    return region.address + row / shape.height * region.slice_pitch + row % shape.height * region.pitch;
}

static enum transfer classify(const struct operation *operation)
{
    bool to_host = operation->transfer.to.is_on_host;
    if (operation->type == CU_GRAPH_NODE_TYPE_MEMSET)
        return TRANSFER_FILL;
    if (operation->transfer.from.is_on_host)
        return to_host ? TRANSFER_ON_HOST : TRANSFER_UPLOAD;
    return to_host ? TRANSFER_DOWNLOAD : TRANSFER_ON_DEVICE;
}

bool run_transfer(struct device *device, const struct operation *operation, struct task_cost *cost, struct diag *diag)
{
    struct transfer_shape shape = operation->transfer.shape;
    struct region from = operation->transfer.from;
    if (operation->bytes)
        from = (struct region){
            .address = (uintptr_t)operation->bytes, .pitch = shape.width, .slice_pitch = shape.width * shape.height};
    *cost = transfer_cost(device_config(device), classify(operation), volume(shape));
    for (uint64_t row = 0; row < shape.height * shape.depth; row++)
        if (!move_row(device, operation, row_address(operation->transfer.to, shape, row), row_address(from, shape, row),
                      diag))
            return false;
    return true;
}

/* The program may reuse pageable memory as soon as the call returns. */
static CUresult keep_source(struct operation *operation)
{
    struct transfer_shape shape = operation->transfer.shape;
    char *bytes = operation->bytes = malloc(operation->byte_count = volume(shape));
    REQUIRE(bytes, CUDA_ERROR_OUT_OF_MEMORY);
    for (uint64_t row = 0; row < shape.height * shape.depth; row++)
        memcpy(bytes + row * shape.width, host_pointer(row_address(operation->transfer.from, shape, row)), shape.width);
    return CUDA_SUCCESS;
}

/* No call waits for work that stays on the device, and every call waits for a copy to pageable memory or a large one
 * from it. */
static CUresult enqueue(struct driver *driver, CUstream handle, struct operation *operation, bool waits)
{
    const struct region *to = &operation->transfer.to, *from = &operation->transfer.from;
    CUstream stream;
    TRY(stream_find(driver, handle, &stream));
    if (is_empty(operation->transfer.shape))
        return CUDA_SUCCESS;
    if (waits)
        TRY(capture_forbid_waiting(stream));
    if (stream->capture)
        return stream_enqueue(driver, stream, operation);
    waits = to->is_pageable || (from->is_pageable && volume(operation->transfer.shape) > MAX_KEPT_BYTES) ||
            (waits && (to->is_on_host || from->is_on_host));
    if (from->is_pageable && !waits)
        TRY(keep_source(operation));
    TRY(stream_enqueue(driver, stream, operation));
    return waits ? driver_wait(driver, stream->last) : CUDA_SUCCESS;
}

CUresult copy_in_stream(CUstream handle, const CUDA_MEMCPY3D *params, bool waits)
{
    ENTER(NEED_HEALTH);
    struct operation operation;
    TRY(plan_copy(driver, params, &operation));
    CUresult result = enqueue(driver, handle, &operation, waits);
    free(operation.bytes);
    return result;
}

CUresult fill_in_stream(CUstream handle, const CUDA_MEMSET_NODE_PARAMS *params, bool waits)
{
    ENTER(NEED_HEALTH);
    struct operation operation;
    TRY(plan_fill(driver, params, &operation));
    return enqueue(driver, handle, &operation, waits);
}
