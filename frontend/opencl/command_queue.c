/* Command queues, on the host and on the device. */
#include <stdlib.h>

#include "frontend/opencl/command.h"

#define HOST_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

cl_int provide_services(cl_context context)
{
    if (__atomic_load_n(&context->services, __ATOMIC_ACQUIRE))
        return CL_SUCCESS;
    struct device_services *services = calloc(1, sizeof *services);
    if (!services)
        return CL_OUT_OF_HOST_MEMORY;
    services->max_work_group_size = chip()->max_block_threads;
    services->max_local_bytes = config_block_shared_limit(chip());
    device_enter(false);
    cl_int code = context->services
                      ? CL_SUCCESS
                      : allocate_on_device(context, "device events", sizeof *services, services, &context->services);
    device_leave(false);
    free(services);
    return code;
}

static void set_default_queue(cl_context context, cl_command_queue queue)
{
    struct diag ignored;
    uint64_t address = queue ? queue->address : 0;
    __atomic_store_n(&context->default_device_queue, queue, __ATOMIC_RELEASE);
    device_write(driver.runner.device, context->services + offsetof(struct device_services, default_queue), &address,
                 sizeof address, &ignored);
}

static cl_command_queue *find_slot(cl_context context, cl_command_queue occupant)
{
    for (size_t i = 0; i < MAX_DEVICE_QUEUES; i++)
        if (context->device_queues[i] == occupant)
            return &context->device_queues[i];
    return NULL;
}

static void destroy_queue(void *object)
{
    cl_command_queue queue = object;
    cl_context context = queue->object.context;
    task_release(queue->everything);
    task_release(queue->barrier);
    if (!queue->address)
        return;
    device_enter(false);
    *find_slot(context, queue) = NULL;
    if (context->default_device_queue == queue)
        set_default_queue(context, NULL);
    free_on_device(queue->address);
    device_leave(false);
}

/* With the device. */
static cl_int place_on_device(cl_command_queue queue)
{
    cl_context context = queue->object.context;
    cl_command_queue *slot = find_slot(context, NULL);
    struct device_queue_header *header = calloc(1, sizeof *header + queue->size);
    cl_int code = !header ? CL_OUT_OF_HOST_MEMORY : !slot ? CL_OUT_OF_RESOURCES : provide_services(context);
    if (!code) {
        header->capacity = queue->size;
        code = allocate_on_device(context, "device queue", sizeof *header + queue->size, header, &queue->address);
    }
    free(header);
    if (code)
        return code;
    *slot = queue;
    if (queue->properties & CL_QUEUE_ON_DEVICE_DEFAULT)
        set_default_queue(context, queue);
    return CL_SUCCESS;
}

static cl_command_queue create_queue(cl_context context, cl_command_queue_properties properties)
{
    cl_command_queue queue = object_create(OBJECT_QUEUE, sizeof *queue, context, destroy_queue);
    if (queue)
        queue->properties = properties;
    return queue;
}

/* A context has one default queue, however often it is asked for. */
static cl_command_queue create_device_queue(cl_context context, cl_command_queue_properties properties, cl_uint size,
                                            cl_int *code_out)
{
    cl_int code = CL_SUCCESS;
    device_enter(false);
    cl_command_queue queue =
        properties & CL_QUEUE_ON_DEVICE_DEFAULT ? object_hold_if_alive(context->default_device_queue) : NULL;
    if (queue) {
        clRetainCommandQueue(queue);
        object_drop(queue);
    } else if ((queue = create_queue(context, properties))) {
        queue->size = size;
        code = place_on_device(queue);
    }
    device_leave(false);
    return conclude(queue, code, code_out);
}

static bool are_valid(cl_command_queue_properties properties, cl_ulong size)
{
    if (!(properties & CL_QUEUE_ON_DEVICE))
        return !(properties & ~HOST_PROPERTIES) && !size;
    return !(properties & ~(HOST_PROPERTIES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)) &&
           (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) && size <= MAX_DEVICE_QUEUE_BYTES;
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *list, cl_int *code_out)
{
    static const cl_ulong names[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE};
    cl_ulong values[] = {0, 0};
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, code_out);
    if (device != &driver.device)
        return refuse(CL_INVALID_DEVICE, code_out);
    if (!read_properties(list, names, values, COUNT_OF(names)) || !are_valid(values[0], values[1]))
        return refuse(CL_INVALID_VALUE, code_out);
    if (values[0] & CL_QUEUE_ON_DEVICE)
        return create_device_queue(context, values[0], values[1] ? values[1] : USUAL_DEVICE_QUEUE_BYTES, code_out);
    return conclude(create_queue(context, values[0]), CL_SUCCESS, code_out);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *code_out)
{
    if (properties & ~HOST_PROPERTIES)
        return refuse(CL_INVALID_VALUE, code_out);
    return clCreateCommandQueueWithProperties(context, device,
                                              (cl_queue_properties[]){CL_QUEUE_PROPERTIES, properties, 0}, code_out);
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    return object_retain(queue, OBJECT_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    return object_release(queue, OBJECT_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!object_is(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    switch (name) {
    case CL_QUEUE_CONTEXT: return ANSWER(query, cl_context, queue->object.context);
    case CL_QUEUE_DEVICE: return ANSWER(query, cl_device_id, &driver.device);
    case CL_QUEUE_REFERENCE_COUNT: return ANSWER(query, cl_uint, object_references(&queue->object));
    case CL_QUEUE_PROPERTIES: return ANSWER(query, cl_command_queue_properties, queue->properties);
    case CL_QUEUE_SIZE: return queue->address ? ANSWER(query, cl_uint, queue->size) : CL_INVALID_COMMAND_QUEUE;
    default: return CL_INVALID_VALUE;
    }
}

/* Commands are on their way as soon as they are enqueued. */
cl_int clFlush(cl_command_queue queue)
{
    return check_submission(&(struct submission){.queue = queue});
}

cl_int queue_take_failure(cl_command_queue queue)
{
    return __atomic_exchange_n(&queue->failure, CL_SUCCESS, __ATOMIC_RELAXED);
}

cl_int clFinish(cl_command_queue queue)
{
    cl_int code = clFlush(queue);
    if (code)
        return code;
    pthread_mutex_lock(&driver.lock);
    struct task *everything = task_retain(queue->everything);
    pthread_mutex_unlock(&driver.lock);
    queue_wait(driver.queue, everything);
    task_release(everything);
    return queue_take_failure(queue);
}
