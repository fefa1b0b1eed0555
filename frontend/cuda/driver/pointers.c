/* What an address points to. */
#include <string.h>

#include "frontend/cuda/driver/memory.h"

struct pointee {
    uint64_t start, size; /* the size is 0 for memory that the device does not know */
    enum buffer_kind kind;
    uint32_t flags;
};

/* What has no buffer is a module's variable, or the driver's own. */
static struct pointee find_pointee(struct driver *driver, uint64_t address)
{
    struct allocation allocation = device_find(driver->runner.device, address);
    const struct buffer *buffer = buffer_at(driver, allocation.address);
    enum buffer_kind kind = buffer ? buffer->kind : allocation.is_host_visible ? BUFFER_MANAGED : BUFFER_DEVICE;
    return (struct pointee){allocation.address, allocation.size, kind, buffer ? buffer->flags : 0};
}

bool is_managed(struct driver *driver, uint64_t address, uint64_t size)
{
    struct pointee pointee = find_pointee(driver, address);
    return pointee.kind == BUFFER_MANAGED && size <= pointee.start + pointee.size - address;
}

static CUresult get_attribute(struct driver *driver, void *value, CUpointer_attribute attribute, uint64_t address)
{
    enum { NO_DEVICE = -2 };
    struct pointee pointee = find_pointee(driver, address);
    bool known = pointee.size;
    uint64_t answer;
    size_t bytes = sizeof(uint64_t);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        answer = known ? (uintptr_t)(driver->context ? driver->context : driver->primary) : 0;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: answer = known ? address : 0; break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: answer = known && pointee.kind == BUFFER_DEVICE ? 0 : address; break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: answer = pointee.start; break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: answer = pointee.size; break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        answer = !known ? 0 : pointee.kind >= BUFFER_PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        bytes = sizeof(uint32_t);
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: answer = pointee.kind == BUFFER_MANAGED, bytes = sizeof(uint32_t); break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: answer = known ? 0 : (uint64_t)NO_DEVICE, bytes = sizeof(uint32_t); break;
    case CU_POINTER_ATTRIBUTE_MAPPED: answer = known, bytes = sizeof(bool); break;
    default: return REFUSE(driver, DIAG_UNSUPPORTED, "cuPointerGetAttribute: attribute %d is not supported", attribute);
    }
    REQUIRE(value, CUDA_ERROR_INVALID_VALUE);
    memcpy(value, &answer, bytes);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    ENTER(NEED_INIT);
    struct pointee pointee = find_pointee(driver, address);
    REQUIRE(pointee.size && (attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || pointee.kind != BUFFER_DEVICE),
            CUDA_ERROR_INVALID_VALUE);
    return get_attribute(driver, value, attribute, address);
}

CUresult cuPointerGetAttributes(uint32_t count, CUpointer_attribute *attributes, void **values, CUdeviceptr address)
{
    ENTER(NEED_INIT);
    REQUIRE(attributes && values, CUDA_ERROR_INVALID_VALUE);
    for (uint32_t i = 0; i < count; i++)
        TRY(get_attribute(driver, values[i], attributes[i], address));
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr address)
{
    ENTER(NEED_HEALTH);
    struct pointee pointee = find_pointee(driver, address);
    REQUIRE(pointee.size, CUDA_ERROR_NOT_FOUND);
    if (base)
        *base = pointee.start;
    if (size)
        *size = pointee.size;
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, uint32_t flags)
{
    ENTER(NEED_HEALTH);
    REQUIRE(!flags && find_pointee(driver, (uintptr_t)pointer).kind != BUFFER_DEVICE, CUDA_ERROR_INVALID_VALUE);
    return GIVE(address, (uintptr_t)pointer);
}

CUresult cuMemHostGetFlags(uint32_t *flags, void *pointer)
{
    ENTER(NEED_HEALTH);
    struct pointee pointee = find_pointee(driver, (uintptr_t)pointer);
    REQUIRE(pointee.kind >= BUFFER_PINNED, CUDA_ERROR_INVALID_VALUE);
    return GIVE(flags, pointee.flags | CU_MEMHOSTALLOC_DEVICEMAP);
}

/* Managed memory never moves, so advice has nothing to change. */
CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location)
{
    ENTER(NEED_HEALTH);
    REQUIRE(size && is_managed(driver, address, size) && advice >= CU_MEM_ADVISE_SET_READ_MOSTLY &&
                advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(location.type != CU_MEM_LOCATION_TYPE_DEVICE || location.id == 0, CUDA_ERROR_INVALID_DEVICE);
    return CUDA_SUCCESS;
}
