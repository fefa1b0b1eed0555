/* What all memory objects share, and the making of buffers and pipes. */
#include "frontend/opencl/memory.h"

#include <inttypes.h>
#include <stdlib.h>

struct destructor {
    struct destructor *next;
    void(CL_CALLBACK *notify)(cl_mem memory, void *user_data);
    void *user_data;
};

bool is_buffer(cl_mem memory)
{
    return object_is(memory, OBJECT_MEMORY) && memory->type == CL_MEM_OBJECT_BUFFER;
}

bool is_image(cl_mem memory)
{
    return object_is(memory, OBJECT_MEMORY) && memory->type != CL_MEM_OBJECT_BUFFER &&
           memory->type != CL_MEM_OBJECT_PIPE;
}

static bool inherit_flags(cl_mem_flags *flags, cl_mem_flags parent)
{
    cl_mem_flags device = *flags & DEVICE_ACCESS, host = *flags & HOST_ACCESS;
    if ((*flags & HOST_POINTER_USE) || (device && (parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) & ~device)) ||
        (host && host != CL_MEM_HOST_NO_ACCESS && (parent & HOST_ACCESS & ~host)))
        return false;
    *flags |= parent & (HOST_POINTER_USE | (device ? 0 : DEVICE_ACCESS) | (host ? 0 : HOST_ACCESS));
    return true;
}

cl_int settle_flags(cl_mem_flags *flags, const void *host, cl_mem parent)
{
    if ((*flags & ~(DEVICE_ACCESS | HOST_ACCESS | HOST_POINTER_USE)) || !at_most_one_of(*flags, DEVICE_ACCESS) ||
        !at_most_one_of(*flags, HOST_ACCESS) ||
        ((*flags & CL_MEM_USE_HOST_PTR) && !at_most_one_of(*flags, HOST_POINTER_USE)))
        return CL_INVALID_VALUE;
    if (!host != !(*flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return CL_INVALID_HOST_PTR;
    if (parent && !inherit_flags(flags, parent->flags))
        return CL_INVALID_VALUE;
    if (!*flags)
        *flags = CL_MEM_READ_WRITE;
    return CL_SUCCESS;
}

static void destroy_memory(void *object)
{
    cl_mem memory = object;
    for (struct destructor *destructor; (destructor = memory->destructors); free(destructor)) {
        memory->destructors = destructor->next;
        destructor->notify(memory, destructor->user_data);
    }
    mappings_free(memory->mappings);
    free_on_device(memory->owns_address ? memory->address : 0);
    free_on_device(memory->descriptor);
    object_drop(memory->parent);
}

cl_mem memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, uint64_t size)
{
    cl_mem memory = object_create(OBJECT_MEMORY, sizeof *memory, context, destroy_memory);
    if (memory) {
        memory->type = type;
        memory->flags = flags;
        memory->size = size;
    }
    return memory;
}

cl_int memory_allocate(cl_mem memory, const void *contents)
{
    char name[sizeof "cl_mem 18446744073709551615"];
    snprintf(name, sizeof name, "cl_mem %" PRIu64, memory->object.number);
    memory->owns_address = true;
    return allocate_on_device(memory->object.context, name, memory->size, contents, &memory->address);
}

void memory_borrow(cl_mem memory, cl_mem parent, size_t offset)
{
    memory->parent = object_hold(parent);
    memory->offset = offset;
    memory->address = parent->address + offset;
    memory->host = parent->host ? parent->host + offset : NULL;
    memory->is_in_svm = parent->is_in_svm;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code_out)
{
    cl_int code = object_is(context, OBJECT_CONTEXT) ? settle_flags(&flags, host, NULL) : CL_INVALID_CONTEXT;
    if (code)
        return refuse(code, code_out);
    bool is_in_svm = (flags & CL_MEM_USE_HOST_PTR) && is_svm(host, 1);
    if (!size || size > max_allocation_bytes() || (is_in_svm && !is_svm(host, size)))
        return refuse(CL_INVALID_BUFFER_SIZE, code_out);
    cl_mem buffer = memory_create(context, CL_MEM_OBJECT_BUFFER, flags, size);
    if (!buffer)
        return refuse(CL_OUT_OF_HOST_MEMORY, code_out);
    buffer->host = flags & CL_MEM_USE_HOST_PTR ? host : NULL;
    buffer->is_in_svm = is_in_svm;
    buffer->address = is_in_svm ? (uintptr_t)host : 0;
    return conclude(buffer, is_in_svm ? CL_SUCCESS : memory_allocate(buffer, host), code_out);
}

static cl_int check_region(cl_mem parent, cl_buffer_create_type type, const cl_buffer_region *region)
{
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region || region->origin > parent->size ||
        region->size > parent->size - region->origin)
        return CL_INVALID_VALUE;
    if (!region->size)
        return CL_INVALID_BUFFER_SIZE;
    return region->origin % BUFFER_ALIGNMENT ? CL_MISALIGNED_SUB_BUFFER_OFFSET : CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                         cl_int *code_out)
{
    const cl_buffer_region *region = info;
    if (!is_buffer(parent) || parent->parent)
        return refuse(CL_INVALID_MEM_OBJECT, code_out);
    cl_int code = settle_flags(&flags, NULL, parent) ? CL_INVALID_VALUE : check_region(parent, type, region);
    if (code)
        return refuse(code, code_out);
    cl_mem buffer = memory_create(parent->object.context, CL_MEM_OBJECT_BUFFER, flags, region->size);
    if (buffer)
        memory_borrow(buffer, parent, region->origin);
    return conclude(buffer, CL_SUCCESS, code_out);
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                    const cl_pipe_properties *properties, cl_int *code_out)
{
    const cl_mem_flags allowed = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    uint64_t size = PIPE_PACKETS_OFFSET + (uint64_t)packet_size * packet_count;
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, code_out);
    if ((flags & ~allowed) || (properties && *properties))
        return refuse(CL_INVALID_VALUE, code_out);
    if (!packet_size || !packet_count || packet_size > MAX_PACKET_BYTES || size > max_allocation_bytes())
        return refuse(CL_INVALID_PIPE_SIZE, code_out);
    struct pipe_header *contents = calloc(1, size);
    cl_mem pipe = contents ? memory_create(context, CL_MEM_OBJECT_PIPE, flags ? flags : allowed, size) : NULL;
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (pipe) {
        pipe->packet_size = packet_size;
        contents->capacity = pipe->packet_count = packet_count;
        code = memory_allocate(pipe, contents);
    }
    free(contents);
    return conclude(pipe, code, code_out);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!object_is(pipe, OBJECT_MEMORY) || pipe->type != CL_MEM_OBJECT_PIPE)
        return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_PIPE_PACKET_SIZE: return ANSWER(query, cl_uint, pipe->packet_size);
    case CL_PIPE_MAX_PACKETS: return ANSWER(query, cl_uint, pipe->packet_count);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clRetainMemObject(cl_mem memory)
{
    return object_retain(memory, OBJECT_MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    return object_release(memory, OBJECT_MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *notify)(cl_mem, void *), void *user_data)
{
    if (!object_is(memory, OBJECT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    if (!notify)
        return CL_INVALID_VALUE;
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return CL_OUT_OF_HOST_MEMORY;
    pthread_mutex_lock(&driver.lock);
    *destructor = (struct destructor){memory->destructors, notify, user_data};
    memory->destructors = destructor;
    pthread_mutex_unlock(&driver.lock);
    return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!object_is(memory, OBJECT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_MEM_TYPE: return ANSWER(query, cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS: return ANSWER(query, cl_mem_flags, memory->flags);
    case CL_MEM_SIZE: return ANSWER(query, size_t, memory->size);
    case CL_MEM_HOST_PTR: return ANSWER(query, void *, memory->host);
    case CL_MEM_MAP_COUNT: return ANSWER(query, cl_uint, mappings_count(&memory->mappings));
    case CL_MEM_REFERENCE_COUNT: return ANSWER(query, cl_uint, object_references(&memory->object));
    case CL_MEM_CONTEXT: return ANSWER(query, cl_context, memory->object.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(query, cl_mem, memory->parent);
    case CL_MEM_OFFSET: return ANSWER(query, size_t, memory->offset);
    case CL_MEM_USES_SVM_POINTER: return ANSWER(query, cl_bool, memory->is_in_svm);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int check_context(const struct submission *submission, cl_mem memory)
{
    return memory->object.context == submission->queue->object.context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int check_operand(const struct submission *submission, cl_mem memory, bool as_image)
{
    cl_int code = check_submission(submission);
    if (code)
        return code;
    return (as_image ? is_image(memory) : is_buffer(memory)) ? check_context(submission, memory)
                                                             : CL_INVALID_MEM_OBJECT;
}

cl_int check_host_access(cl_mem memory, bool reads, bool writes)
{
    cl_mem_flags barring =
        CL_MEM_HOST_NO_ACCESS | (reads ? CL_MEM_HOST_WRITE_ONLY : 0) | (writes ? CL_MEM_HOST_READ_ONLY : 0);
    return memory->flags & barring ? CL_INVALID_OPERATION : CL_SUCCESS;
}

/* There is one device, and every object is always on it. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, wait_count, waits, event, false};
    cl_int code = check_submission(&submission);
    if (!code &&
        (!count || !objects || (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))))
        code = CL_INVALID_VALUE;
    for (cl_uint i = 0; !code && i < count; i++)
        code = object_is(objects[i], OBJECT_MEMORY) ? check_context(&submission, objects[i]) : CL_INVALID_MEM_OBJECT;
    return code ? code : submit(&submission, &(struct work){0});
}
