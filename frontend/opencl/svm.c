/* Shared virtual memory: host memory that the device knows by the same address. Coarse or fine, it is coherent. */
#include <stdlib.h>
#include <string.h>

#include "frontend/opencl/memory.h"

enum { MAX_ALIGNMENT = 1 << 20 };

bool is_svm(const void *pointer, uint64_t size)
{
    struct allocation allocation = device_find(driver.runner.device, (uintptr_t)pointer);
    return allocation.is_host_visible && size <= allocation.size - ((uintptr_t)pointer - allocation.address);
}

static bool are_valid(cl_svm_mem_flags flags)
{
    return !(flags & ~(DEVICE_ACCESS | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)) &&
           at_most_one_of(flags, DEVICE_ACCESS) &&
           (!(flags & CL_MEM_SVM_ATOMICS) || (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER));
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    if (!object_is(context, OBJECT_CONTEXT) || !are_valid(flags) || !size || size > max_allocation_bytes() ||
        (alignment & (alignment - 1)) || alignment > MAX_ALIGNMENT)
        return NULL;
    /* What follows belongs to no allocation, so that an overrun faults. */
    void *pointer = NULL;
    if (posix_memalign(&pointer, max_u64(alignment, BUFFER_ALIGNMENT), size + BUFFER_ALIGNMENT) != 0)
        return NULL;
    memset(pointer, 0, size);
    struct diag diag;
    uint64_t address;
    device_enter(false);
    bool is_shared = device_share(driver.runner.device, "clSVMAlloc", pointer, size, &address, &diag);
    device_leave(false);
    if (is_shared)
        return pointer;
    report_error(context, &diag, CL_OUT_OF_RESOURCES);
    free(pointer);
    return NULL;
}

void clSVMFree(cl_context context, void *pointer)
{
    if (!pointer || !object_is(context, OBJECT_CONTEXT))
        return;
    struct allocation allocation = device_find(driver.runner.device, (uintptr_t)pointer);
    if (allocation.is_host_visible && allocation.host == pointer) {
        free_on_device(allocation.address);
        free(pointer);
        return;
    }
    struct diag diag;
    diag_fail(&diag, DIAG_BAD_INPUT, "clSVMFree of %p, which clSVMAlloc did not return or which is already free",
              pointer);
    report_error(context, &diag, CL_INVALID_VALUE);
}

struct freeing {
    cl_command_queue queue;
    void(CL_CALLBACK *free)(cl_command_queue queue, cl_uint count, void **pointers, void *user_data);
    void *user_data;
    cl_uint count;
    void *pointers[];
};

static struct outcome run_free(cl_context context, void *data)
{
    struct freeing *freeing = data;
    if (freeing->free)
        freeing->free(freeing->queue, freeing->count, freeing->pointers, freeing->user_data);
    for (cl_uint i = 0; !freeing->free && i < freeing->count; i++)
        clSVMFree(context, freeing->pointers[i]);
    return (struct outcome){.status = CL_COMPLETE};
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **pointers,
                        void(CL_CALLBACK *own_free)(cl_command_queue, cl_uint, void **, void *), void *user_data,
                        cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_SVM_FREE, wait_count, waits, event, false};
    cl_int code = check_submission(&submission);
    if (code || !count != !pointers)
        return code ? code : CL_INVALID_VALUE;
    size_t size = sizeof(struct freeing) + count * sizeof *pointers;
    struct freeing *freeing = malloc(size);
    if (!freeing)
        return CL_OUT_OF_HOST_MEMORY;
    *freeing = (struct freeing){queue, own_free, user_data, count};
    if (count)
        memcpy(freeing->pointers, pointers, count * sizeof *pointers);
    code = submit(&submission, &(struct work){run_free, freeing, size, .on_host = own_free});
    free(freeing);
    return code;
}

static struct place place_of(const void *pointer)
{
    return is_svm(pointer, 1) ? (struct place){.address = (uintptr_t)pointer} : (struct place){.host = (char *)pointer};
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                          cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_SVM_MEMCPY, wait_count, waits, event, blocks};
    cl_int code = check_submission(&submission);
    if (code || !to || !from)
        return code ? code : CL_INVALID_VALUE;
    struct copy copy = {place_of(to), place_of(from), {size, 1, 1}, TRANSFER_ON_HOST};
    if ((copy.to.address && !is_svm(to, size)) || (copy.from.address && !is_svm(from, size)))
        return CL_INVALID_VALUE;
    if (copy.to.address)
        copy.transfer = copy.from.address ? TRANSFER_ON_DEVICE : TRANSFER_UPLOAD;
    else if (copy.from.address)
        copy.transfer = TRANSFER_DOWNLOAD;
    return copy_overlaps(&copy) ? CL_MEM_COPY_OVERLAP : submit_copy(&submission, copy, NULL, NULL);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size,
                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_SVM_MEMFILL, wait_count, waits, event, false};
    struct fill fill = {.to.address = (uintptr_t)to};
    cl_int code = check_submission(&submission);
    if (code || !is_svm(to, size) || !fill_with_pattern(&fill, pattern, pattern_size, fill.to.address, size))
        return code ? code : CL_INVALID_VALUE;
    return submit_fill(&submission, &fill, NULL);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *pointer, size_t size,
                       cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_SVM_MAP, wait_count, waits, event, blocks};
    cl_int code = check_submission(&submission);
    if (code || !size || !is_svm(pointer, size))
        return code ? code : CL_INVALID_VALUE;
    return submit_map(&submission, &queue->object.context->svm_mappings, NULL, flags, place_of(pointer),
                      (struct extent){size, 1, 1}, pointer);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count, const cl_event *waits,
                         cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_SVM_UNMAP, wait_count, waits, event, false};
    cl_int code = check_submission(&submission);
    return code ? code : submit_unmap(&submission, &queue->object.context->svm_mappings, NULL, pointer);
}
