/* Mapping. A pointer leads to the program's own memory if the object was made from that, and otherwise straight to the
 * simulator's storage. Either way a map and an unmap are charged as the copies that a card would make. */
#include <stdlib.h>

#include "frontend/opencl/memory.h"

#define WRITING (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)

struct mapping {
    struct mapping *next;
    struct copy back; /* from the pointer to the device */
    bool writes;
};

static void link_mapping(struct mapping **list, struct mapping *mapping)
{
    pthread_mutex_lock(&driver.lock);
    mapping->next = *list;
    *list = mapping;
    pthread_mutex_unlock(&driver.lock);
}

cl_int submit_map(const struct submission *submission, struct mapping **list, cl_mem memory, cl_map_flags flags,
                  struct place device, struct extent extent, void *pointer)
{
    bool discards = flags & CL_MAP_WRITE_INVALIDATE_REGION;
    if ((flags & ~(CL_MAP_READ | WRITING)) || (discards && (flags & (CL_MAP_READ | CL_MAP_WRITE))))
        return CL_INVALID_VALUE;
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return CL_OUT_OF_HOST_MEMORY;
    const struct place host = {pointer, 0, device.row_pitch, device.slice_pitch};
    *mapping = (struct mapping){NULL, {device, host, extent, TRANSFER_UPLOAD}, flags != CL_MAP_READ};
    cl_int code = discards
                      ? submit(submission, &(struct work){0})
                      : submit_copy(submission, (struct copy){host, device, extent, TRANSFER_DOWNLOAD}, memory, NULL);
    if (code)
        free(mapping);
    else
        link_mapping(list, mapping);
    return code;
}

cl_int submit_unmap(const struct submission *submission, struct mapping **list, cl_mem memory, void *pointer)
{
    pthread_mutex_lock(&driver.lock);
    while (*list && (*list)->back.from.host != pointer)
        list = &(*list)->next;
    struct mapping *mapping = *list;
    if (mapping)
        *list = mapping->next;
    pthread_mutex_unlock(&driver.lock);
    if (!mapping)
        return CL_INVALID_VALUE;
    cl_int code =
        mapping->writes ? submit_copy(submission, mapping->back, memory, NULL) : submit(submission, &(struct work){0});
    free(mapping);
    return code;
}

void *map_memory(const struct submission *submission, cl_mem memory, cl_map_flags flags, struct place device,
                 struct extent extent, cl_int *code_out)
{
    struct diag diag;
    void *pointer = memory->host ? memory->host + (device.address - memory->address)
                                 : device_map(driver.runner.device, device.address, span_of(device, extent), &diag);
    cl_int code = check_host_access(memory, flags & CL_MAP_READ, flags & WRITING);
    if (!code)
        code = pointer ? submit_map(submission, &memory->mappings, memory, flags, device, extent, pointer)
                       : CL_MAP_FAILURE;
    if (code_out)
        *code_out = code;
    return code ? NULL : pointer;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_UNMAP_MEM_OBJECT, wait_count, waits, event, false};
    cl_int code = check_operand(&submission, memory, is_image(memory));
    return code ? code : submit_unmap(&submission, &memory->mappings, memory, pointer);
}

cl_uint mappings_count(struct mapping *const *list)
{
    cl_uint count = 0;
    pthread_mutex_lock(&driver.lock);
    for (const struct mapping *mapping = *list; mapping; mapping = mapping->next)
        count++;
    pthread_mutex_unlock(&driver.lock);
    return count;
}

void mappings_free(struct mapping *list)
{
    for (struct mapping *next; list; list = next) {
        next = list->next;
        free(list);
    }
}
